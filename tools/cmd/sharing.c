// SPDX-License-Identifier: GPL-2.0
/* Gives a disk that may be shared a safe "sharing", unless the user has chosen one. */
#include "cmd/lookup.h"
#include "cmd/sharing.h"
#include "model/sharing.h"
#include "output.h"
#include "plan/suspect.h"

int check_sharing(const struct args *args, const struct backstore *b)
{
	vec_for_each(operand, &args->operands) {
		const char *equals = strchr(*operand, '=');
		__autofree char *key = equals ? xstrndup(*operand, equals - *operand) : NULL;
		__autofree char *why = key ? sharing_conflict(b, key) : NULL;

		if (why)
			return fail("backstore \"%s\": %s", b->name, why);
	}
	return EXIT_OK;
}

int choose_sharing(const struct args *args, struct backstore *b)
{
	const char *given = arg_value(args, "sharing");
	__autofree char *setting = given ? xasprintf("sharing=%s", given) : NULL;
	__autofree char *name = shell_word(b->name);
	__autofree char *device = NULL;

	if (setting)
		return parse_setting(args, setting, backstore_attrs, NULL, &b->attrs);
	/* A backstore that is running or saved has a folder or a line, and stays as it is. */
	if (!b->dir && !b->line && !sharing_of(b))
		device = suspect_device(&b->storage);
	if (device) {
		sharing_set(b, SHARING_UNCOORDINATED);
		tell("other machines may serve %s too, since it is on %s, so its sharing is \"uncoordinated\": reservations, COMPARE AND WRITE and EXTENDED COPY are off",
		     b->path, device);
		tell("if no other machine will ever serve it, use: srptctl backstore set %s sharing=none",
		     name);
	}
	return check_sharing(args, b);
}
