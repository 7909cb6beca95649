// SPDX-License-Identifier: GPL-2.0
/* Checks the disks that other machines serve too, or may. */
#include "doctor.h"
#include "model/sharing.h"
#include "output.h"
#include "plan/suspect.h"

static bool relies_on_one_machine(const struct backstore *b)
{
	attr_for_each(def, backstore_attrs)
		if (def->flags & ATTR_ONE_MACHINE && !str_eq(backstore_setting(b, def), "0"))
			return true;
	return false;
}

static void ask_about(const struct machine *machine, const struct backstore *b)
{
	__autofree char *device = suspect_device(&b->storage);
	const char *group = suspect_group(&machine->live, b);
	__autofree char *name = shell_word(b->name);
	struct finding *finding;

	if (!device && !group)
		return;
	finding = report_add(machine->report, LEVEL_WARNING, "sharing-unknown",
			     "does another machine serve disk %s too?", b->name);
	if (device)
		say_evidence(finding, "It is on %s, which other machines can reach.", device);
	if (group)
		say_evidence(finding, "No LUN here is in its ALUA group %s.", group);
	say_certain(finding, "Its reservations and its COMPARE AND WRITE hold only among this machine's commands. A host that is fenced here could still write through another gateway.");
	say_next(finding, "If one does, run 'srptctl backstore set %s sharing=uncoordinated --save' on each. If not, run it with sharing=none.",
		 name);
}

void check_shared_disks(const struct machine *machine)
{
	vec_for_each(b, &machine->live.backstores)
		if (backstore_is_ours(b) && b->storage.dev && !sharing_of(b) &&
		    relies_on_one_machine(b))
			ask_about(machine, b);
}
