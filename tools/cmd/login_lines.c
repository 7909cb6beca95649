// SPDX-License-Identifier: GPL-2.0
/* Chooses the commands with which each allowed host can log in. */
#include <inttypes.h>

#include "cmd/login_lines.h"
#include "cmd/show.h"

struct advice {
	struct strings logins;		/* for add_target */
	bool discoverable;
};

static void add_login(struct advice *advice, const char *info, uint64_t extension)
{
	__autofree char *login = extension ?
		xasprintf("%s,initiator_ext=%016" PRIx64, info, extension) : xstrdup(info);

	if (!strings_has(&advice->logins, login))
		strings_add(&advice->logins, login);
}

static void advise_host(struct advice *advice, const struct target *target, const struct host *host)
{
	/* A host that is allowed by port ID has to log in with that ID's extension. */
	bool exact = host->kind == HOST_PORT_ID;
	bool has_portal = false;

	vec_for_each(info, &target->login_info)
		has_portal |= !!strstr(*info, ",dest=");
	vec_for_each(info, &target->login_info) {
		/*
		 * If the target has a portal, print only that, since an ACL by
		 * address matches no other login.
		 */
		if (strstr(*info, ",dest=") || (exact && !has_portal))
			add_login(advice, *info, exact ? host->id.high : 0);
		else if (!has_portal)
			advice->discoverable = true;
	}
}

static void advise(struct advice *advice, const struct target *target, const char *backstore)
{
	const struct lun *lun = backstore ? lun_find_backstore(target, backstore) : NULL;
	const struct host anyone = { .kind = HOST_GUID };
	__autofree char *title = target_title(target);
	struct host host;

	if (!str_eq(target_state(target), "online"))
		print_line("Target %s is %s.", title, target_state(target));
	vec_for_each(acl, &target->acls)
		if (!lun || mapping_find_lun(acl, lun->number))
			advise_host(advice, target, acl_to_host(acl, &host) ? &host : &anyone);
	if (!target->acls.count)
		advise_host(advice, target, &anyone);
}

void print_login(const struct targets *targets, const char *backstore)
{
	struct advice advice = {};

	vec_for_each(target, targets)
		advise(&advice, *target, backstore);
	if (!advice.discoverable && !advice.logins.count) {
		print_line("Once a target is online, 'srptctl target login' prints what to type on the initiator.");
		return;
	}
	print_line("On the initiator, run:");
	print_line("  modprobe ib_srp");
	if (advice.discoverable)
		print_line("  srp_daemon -e -o -n    # on its first port; choose another with -i ADAPTER -p PORT");
	/* Only the adapter that has a path to the target accepts the line. */
	vec_for_each(login, &advice.logins) {
		__autofree char *word = shell_word(*login);

		print_line("  for f in /sys/class/infiniband_srp/*/add_target; do echo %s > $f && break; done",
			   word);
	}
	strings_free(&advice.logins);
}
