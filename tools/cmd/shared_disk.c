// SPDX-License-Identifier: GPL-2.0
/* From a word on the command line to a shared disk's folder. */
#include <errno.h>

#include "cmd/shared_disk.h"
#include "kernel/cluster.h"
#include "output.h"
#include "srpt_record.h"

const char *shared_disk_name(const struct model *live, const char *serial)
{
	vec_for_each(b, &live->backstores)
		if (str_eq(b->serial, serial))
			return b->name;
	return serial;
}

char *shared_disk_find(const struct model *live, const char *word, const char **serial)
{
	const struct backstore *b = backstore_find(live, word);
	struct strings resources = {};
	char *found = NULL;

	*serial = b && b->serial ? b->serial : word;
	cluster_list_resources(&resources);
	vec_for_each(resource, &resources) {
		__autofree char *state = srpt_name_is_valid(*serial, SRPT_MAX_SHARED_SERIAL) ?
					 cluster_read(*resource, *serial, "state") : NULL;

		if (state)
			str_set(&found, *resource);
	}
	strings_free(&resources);
	if (!found && b)
		fail("disk %s has no sharing \"failover\" or \"cluster\", so LIO keeps its reservations; use sg_persist on a host",
		     word);
	else if (!found)
		fail("no shared disk \"%s\" is running here; 'srptctl cluster status' lists them",
		     word);
	return found;
}

int shared_disk_refused(const char *resource, const char *serial, int err)
{
	__autofree char *state = cluster_read(resource, serial, "state");

	if (err == -EBUSY)
		return fail("nothing was changed, since the disk stayed paused for 10 s; see 'srptctl cluster status' on each gateway");
	return fail("the change may not have been stored: %s",
		    err == -EIO && state ? state : strerror(-err));
}
