/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_QUOTA_H
#define SRPT_QUOTA_H

#include "login/session.h"

/* All of these are called under srpt_mutex. */
enum srpt_cause srpt_quota_check(struct srpt_request *request, const struct srpt_target *target,
				 const struct srpt_session *replaced);
struct srpt_quota *srpt_quota_charge(const struct srpt_request *request,
				     struct srpt_target *target);
void srpt_quota_channel_closed(struct srpt_quota *quota);
void srpt_quota_uncharge(struct srpt_quota *quota);

#endif /* SRPT_QUOTA_H */
