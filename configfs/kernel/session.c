// SPDX-License-Identifier: GPL-2.0
/* Reads the driver's sessions, and finds the target and the ACL of each. */
#include <errno.h>

#include "kernel/session.h"
#include "model/host.h"
#include "util/sys.h"

static void join(struct session *session, const struct model *live)
{
	const char *name = record_get(session->record, "target");
	const char *tpg = record_get(session->record, "tpg");
	__autofree char *dir = name && tpg ? xasprintf("%s/%s", name, tpg) : NULL;

	vec_for_each(target, &live->targets)
		if (str_eq(target->dir, dir))
			session->target = target;
	if (!session->target || record_u64(session->record, "dynamic"))
		return;
	vec_for_each(acl, &session->target->acls)
		if (record_is(session->record, "acl", acl->dir))
			session->acl = acl;
}

void sessions_read(struct sessions *sessions, const struct model *live)
{
	*sessions = (struct sessions){};
	records_read(&sessions->records, "sessions");
	vec_for_each(record, &sessions->records) {
		struct session *session = vec_push(&sessions->list);

		session->record = record;
		join(session, live);
	}
}

void sessions_free(struct sessions *sessions)
{
	free(sessions->list.item);
	records_free(&sessions->records);
}

char *session_host(const struct session *session)
{
	const char *initiator = record_get(session->record, "initiator");

	return session->acl ? acl_title(session->acl) : xstrdup(initiator ? initiator : "-");
}

bool session_uses(const struct session *session, const char *backstore)
{
	if (!session->target)
		return false;
	vec_for_each(lun, &session->target->luns)
		if (str_eq(lun->backstore, backstore) &&
		    (!session->acl || mapping_find_lun(session->acl, lun->number)))
			return true;
	return false;
}

int session_close(const struct session *session)
{
	const char *number = record_get(session->record, "session");

	if (!session->target || !number)
		return -ENOENT;
	return sys_write(number, FABRIC_DIR "/%s/close_session", session->target->dir);
}
