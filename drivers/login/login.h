/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_LOGIN_H
#define SRPT_LOGIN_H

#include "login/channel.h"

/* What a refusal is explained with. Each cause reads only the fields that it needs. */
struct srpt_refusal {
	enum srpt_cause cause;
	s64 got;
	s64 expected;
	int error;
	char acl[SRPT_ADDR_BYTES];
};

static inline struct srpt_refusal srpt_refusal(enum srpt_cause cause, s64 got, s64 expected)
{
	return (struct srpt_refusal){ .cause = cause, .got = got, .expected = expected };
}

struct srpt_refusal srpt_login_read(struct srpt_channel *channel,
				    const struct srpt_cm_request *request);
struct srpt_refusal srpt_login_authorise(struct srpt_channel *channel);
struct srpt_refusal srpt_login_accept(struct srpt_channel *channel);
void srpt_login_recheck(struct srpt_target *target, bool access_changed);

/* refusal.c */
void srpt_login_refuse(struct srpt_channel *channel, const struct srpt_refusal *refusal);
void srpt_login_report_rejected(const struct srpt_channel *channel);
void srpt_login_report_timeout(const struct srpt_channel *channel);

#endif /* SRPT_LOGIN_H */
