/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver tells a host in place of running its command, since LIO has no way to. */
#ifndef SRPT_NOTICE_H
#define SRPT_NOTICE_H

#include "engine/command.h"

static inline bool srpt_notices_pending(const struct srpt_engine_group *group)
{
	return READ_ONCE(*group->drained) || !xa_empty(&group->resized_luns);
}

bool srpt_notice_deliver(struct srpt_cmd *cmd);

#endif /* SRPT_NOTICE_H */
