/* SPDX-License-Identifier: GPL-2.0 */
/* Who is logged in: the driver's list, joined with a live model. */
#ifndef CONFIGFS_KERNEL_SESSION_H
#define CONFIGFS_KERNEL_SESSION_H

#include "model/model.h"
#include "util/record.h"

struct session {
	const struct record *record;
	const struct target *target;	/* NULL if it came or went meanwhile */
	const struct acl *acl;		/* NULL too under open access */
};

struct sessions {
	VEC(struct session) list;
	struct records records;
};

/* Reads the sessions, which point into @live. The list is empty without our driver. */
void sessions_read(struct sessions *sessions, const struct model *live);
void sessions_free(struct sessions *sessions);

/* Returns the title of its ACL, or else the initiator port ID. */
char *session_host(const struct session *session);
bool session_uses(const struct session *session, const char *backstore);
/* Returns 0 or a negative errno. */
int session_close(const struct session *session);

#endif
