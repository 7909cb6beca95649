// SPDX-License-Identifier: GPL-2.0
/*
 * Looks for folders that scripts have made under names that targetcli cannot read.
 * One such name makes its library fail, and with it save and restore for every fabric.
 */
#include <dirent.h>

#include "doctor.h"
#include "util/sys.h"

static void say_rebuild(struct finding *finding)
{
	say_next(finding, "Make the scripts use 0x and 32 lower-case hex digits. This command makes the folders again under such names; it closes every session, and ramdisks lose their data.");
	say_command(finding, "srptctl save && srptctl clear --yes && srptctl apply");
}

static bool has_tpgs(const struct model *live, const char *name)
{
	vec_for_each(target, &live->targets) {
		const char *rest = str_after(target->dir, name);

		if (rest && *rest == '/')
			return true;
	}
	return false;
}

static bool is_same_port(const char *one, const char *other)
{
	__autofree char *a = target_id_parse(one);
	__autofree char *b = target_id_parse(other);

	return a && str_eq(a, b);
}

static void check_target_name(const struct machine *machine, const struct strings *names,
			      const char *name, bool has_targetcli)
{
	__autofree char *id = target_id_parse(name);
	__autofree char *spellings = NULL;
	struct finding *finding;
	size_t count = 0;

	if (!id || str_eq(id, name))
		return;
	vec_for_each(other, names)
		if (is_same_port(name, *other))
			str_append(&spellings, "%s%s", count++ ? ", " : "", *other);
	if (count == 1 && !has_targetcli)
		return;
	finding = report_add(machine->report, LEVEL_WARNING, "name-spelling",
			     "targetcli cannot read the target name %s", name);
	say_evidence(finding, "Target %s is spelled %s in " FABRIC_DIR ".", id, spellings);
	if (has_tpgs(&machine->live, name)) {
		say_rebuild(finding);
	} else {
		__autofree char *word = shell_word(name);

		say_next(finding, "It is empty, so remove it, and make the script use %s.", id);
		say_command(finding, "rmdir " FABRIC_DIR "/%s", word);
	}
}

static void check_acl_names(const struct machine *machine, const struct target *target)
{
	struct finding *finding;

	vec_for_each(acl, &target->acls) {
		if (str_eq(acl->dir, acl->id))
			continue;
		finding = report_add(machine->report, LEVEL_WARNING, "name-spelling",
				     "targetcli cannot read the ACL name %s", acl->dir);
		say_evidence(finding, "It is in " FABRIC_DIR "/%s/acls.", target->dir);
		say_rebuild(finding);
	}
}

void check_names(const struct machine *machine)
{
	/* targetcli has saved here, on Debian or elsewhere, if it is in use. */
	bool has_targetcli = sys_exists("/etc/rtslib-fb-target/saveconfig.json") ||
			     sys_exists("/etc/target/saveconfig.json");
	struct strings names = {};

	sys_list(&names, DT_DIR, FABRIC_DIR);
	vec_for_each(name, &names)
		check_target_name(machine, &names, *name, has_targetcli);
	strings_free(&names);
	if (has_targetcli)
		vec_for_each(target, &machine->live.targets)
			check_acl_names(machine, target);
}
