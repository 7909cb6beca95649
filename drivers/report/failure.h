/* SPDX-License-Identifier: GPL-2.0 */
/* A refused login, a failed login or a lost channel, as it is reported. */
#ifndef SRPT_FAILURE_H
#define SRPT_FAILURE_H

#include "srpt.h"
#include "srpt_wire.h"
#include "target/origin.h"

#define SRPT_TPG_NAME_BYTES	64
#define SRPT_NO_NUMBER		(-1LL)

/* The two ends of a connection. Unused bytes are zero, so that memcmp() can compare two. */
struct srpt_endpoints {
	struct srpt_port_id initiator;
	struct srpt_port_id target_id;
	char peer[SRPT_ADDR_BYTES];
	char port[SRPT_PORT_NAME_BYTES];
	/* These are empty until the login has found a target, and an ACL in it. */
	char target[SRPT_ID_BYTES];
	char tpg[SRPT_TPG_NAME_BYTES];
	char acl[SRPT_ADDR_BYTES];
};

/* What went wrong. The fields fill the gaps in the text of the cause. */
struct srpt_failure {
	enum srpt_cause cause;
	int error;		/* a negative errno */
	s64 got;		/* the offending number, or SRPT_NO_NUMBER */
	s64 expected;		/* the limit that it broke, or SRPT_NO_NUMBER */
	char detail[192];
};

/* Each of these fills @failure afresh, and returns the cause. */
enum srpt_cause srpt_fail(struct srpt_failure *failure, enum srpt_cause cause);
enum srpt_cause srpt_fail_limit(struct srpt_failure *failure, enum srpt_cause cause, s64 got,
				s64 expected);
enum srpt_cause srpt_fail_errno(struct srpt_failure *failure, int error);

__printf(2, 3) void srpt_failure_add_detail(struct srpt_failure *failure, const char *fmt, ...);
void srpt_failure_describe(const struct srpt_failure *failure, const struct srpt_endpoints *ends,
			   char *buf, size_t size);

#endif /* SRPT_FAILURE_H */
