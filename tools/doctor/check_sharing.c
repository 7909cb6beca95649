// SPDX-License-Identifier: GPL-2.0
/* Checks the disks that other machines serve too, or may. */
#include <dirent.h>
#include <sys/sysmacros.h>

#include "doctor.h"
#include "kernel/storage.h"
#include "model/sharing.h"
#include "output.h"
#include "plan/suspect.h"
#include "util/sys.h"

#define RBD_FEATURE_EXCLUSIVE_LOCK	0x4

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

static void check_rbd(const struct machine *machine, const struct backstore *b, dev_t dev)
{
	__autofree char *options = device_read(dev, "device/config_info");
	__autofree char *features = device_read(dev, "device/features");
	const char *timeout = options ? strstr(options, "osd_request_timeout=") : NULL;
	struct finding *finding;

	if (timeout && strtoul(strchr(timeout, '=') + 1, NULL, 10)) {
		finding = report_add(machine->report, LEVEL_ERROR, "rbd-timeout",
				     "a failed write to disk %s can still land", b->name);
		say_evidence(finding, "Its RBD image is mapped with osd_request_timeout, which fails a request that an OSD may still apply.");
		say_next(finding, "Map the image again without that option.");
	}
	if (features && strtoull(features, NULL, 16) & RBD_FEATURE_EXCLUSIVE_LOCK &&
	    !str_eq(sharing_of(b), SHARING_FAILOVER)) {
		finding = report_add(machine->report, LEVEL_WARNING, "rbd-exclusive-lock",
				     "the gateways of disk %s take turns to own its image",
				     b->name);
		say_evidence(finding, "Its RBD image has the feature exclusive-lock, so each write through another gateway moves the lock.");
		say_next(finding, "Run 'rbd feature disable IMAGE object-map fast-diff exclusive-lock'.");
	}
}

/* DRBD 8 has a line such as "0: cs:Connected ro:Primary/Primary ds:UpToDate/UpToDate C r---". */
static void check_drbd(const struct machine *machine, const struct backstore *b, dev_t dev)
{
	__autofree char *start = xasprintf("%u: cs:", minor(dev));
	__autofree char *text = sys_read("/proc/drbd");
	struct strings lines = {};
	struct finding *finding;

	strings_split(&lines, text ?: "", "\n");
	vec_for_each(line, &lines) {
		if (!str_after(*line + strspn(*line, " "), start) ||
		    (!strstr(*line, " A ") && !strstr(*line, " B ")))
			continue;
		finding = report_add(machine->report, LEVEL_ERROR, "drbd-protocol",
				     "a failover can lose acknowledged writes of disk %s", b->name);
		say_evidence(finding, "/proc/drbd has: %s", *line);
		say_next(finding, "Give its DRBD resource protocol C.");
	}
	strings_free(&lines);
}

static bool mentions_stonith(const char *dir, const char *name)
{
	__autofree char *text = sys_read("%s/%s", dir, name);

	return text && strstr(text, "resource-and-stonith");
}

/* The kernel does not show DRBD's policy, so this finds only that no file has the right one. */
static void check_drbd_fencing(const struct machine *machine, const struct backstore *b)
{
	bool found = mentions_stonith("/etc", "drbd.conf");
	struct strings files = {};
	struct finding *finding;

	sys_list(&files, DT_UNKNOWN, "/etc/drbd.d");
	vec_for_each(file, &files)
		found |= mentions_stonith("/etc/drbd.d", *file);
	strings_free(&files);
	if (found)
		return;
	finding = report_add(machine->report, LEVEL_ERROR, "drbd-fencing",
			     "the two copies of disk %s can both be written after a cut", b->name);
	say_evidence(finding, "Neither /etc/drbd.conf nor a file in /etc/drbd.d has \"fencing resource-and-stonith\".");
	say_next(finding, "Give its DRBD resource that policy, and the handler crm-fence-peer.sh.");
}

static void check_lower_device(const struct machine *machine, const struct backstore *b)
{
	dev_t dev = suspect_layer(&b->storage);
	__autofree char *path = dev ? device_kernel_path(dev) : NULL;

	if (!path)
		return;
	if (str_after(path, "/dev/rbd")) {
		check_rbd(machine, b, dev);
		return;
	}
	check_drbd(machine, b, dev);
	if (sharing_has_gate(b))
		check_drbd_fencing(machine, b);
}

void check_shared_disks(const struct machine *machine)
{
	vec_for_each(b, &machine->live.backstores) {
		if (!backstore_is_ours(b) || !b->storage.dev || str_eq(sharing_of(b), "none"))
			continue;
		if (!sharing_of(b) && relies_on_one_machine(b))
			ask_about(machine, b);
		else
			check_lower_device(machine, b);
	}
}
