/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A host is how people name an initiator; an ACL is how the driver does.
 *
 * targetcli cannot list an ACL unless its name is a port ID.  So a GUID or an
 * address gets a name of that form, and attributes that say what it means.
 */
#ifndef CONFIGFS_MODEL_HOST_H
#define CONFIGFS_MODEL_HOST_H

#include "model/ident.h"
#include "model/model.h"

enum host_kind {
	HOST_PORT_ID,			/* exactly this initiator port ID */
	HOST_GUID,			/* this GUID, with any extension */
	HOST_SUBNET,			/* any initiator at these addresses */
};

struct host {
	enum host_kind kind;
	struct id128 id;		/* the name of its ACL */
	struct srpt_source subnet;	/* for HOST_SUBNET */
};

#define HOST_EXPECTED \
	"a port GUID (16 hex digits), a GID or port ID (32), a host's IP address or a subnet"

bool host_parse(const char *text, struct host *host);
char *host_format(const struct host *host);
/* Whether a login with the port ID @initiator, from the address @peer, comes from this host. */
bool host_covers(const struct host *host, const char *initiator, const char *peer);

/* Makes the host's ACL, or returns NULL if its name is taken. */
struct acl *acl_add_host(struct target *target, const struct host *host);
/* Finds the ACL with the name that acl_add_host() would give this host. */
struct acl *acl_find_host(const struct target *target, const struct host *host);
/* The reverse of acl_add_host(); false if no one host describes the ACL. */
bool acl_to_host(const struct acl *acl, struct host *host);
/* The host's canonical spelling, or else the ACL's ID. */
char *acl_host_text(const struct acl *acl);
/* Returns the ACL's label, or else acl_host_text(). */
char *acl_title(const struct acl *acl);

#endif
