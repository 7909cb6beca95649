/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why a login was refused or failed, or a channel was lost. The module and
 * srptctl share this list and its table in drivers/wire/causes.c.
 */
#ifndef SRPT_CAUSES_H
#define SRPT_CAUSES_H

#include "srpt_types.h"

enum srpt_cause {
	SRPT_CAUSE_NONE,
	SRPT_CAUSE_SHORT_REQUEST,
	SRPT_CAUSE_BAD_OPCODE,
	SRPT_CAUSE_BAD_ACTION,
	SRPT_CAUSE_IU_TOO_SMALL,
	SRPT_CAUSE_IU_TOO_LARGE,
	SRPT_CAUSE_NO_READ_RESOURCES,
	SRPT_CAUSE_SUPERSEDED,
	SRPT_CAUSE_NO_RESOURCES,
	SRPT_CAUSE_TOO_MANY_LOGINS,
	SRPT_CAUSE_NOT_READY,
	SRPT_CAUSE_OLD_CHANNELS_BUSY,
	SRPT_CAUSE_HOST_CHANNEL_LIMIT,
	SRPT_CAUSE_CHANNEL_LIMIT,
	SRPT_CAUSE_UNKNOWN_TARGET,
	SRPT_CAUSE_WRONG_PORT,
	SRPT_CAUSE_WRONG_PARTITION,
	SRPT_CAUSE_DISABLED,
	SRPT_CAUSE_NO_ACL,
	SRPT_CAUSE_WRONG_SOURCE,
	SRPT_CAUSE_REP_REJECTED,
	SRPT_CAUSE_REP_TIMEOUT,
	SRPT_CAUSE_TRANSPORT_ERROR,
	SRPT_CAUSE_PROTOCOL_ERROR,
	SRPT_CAUSE_PEER_TIMEOUT,
	SRPT_NR_CAUSES
};

enum srpt_cause_class {
	SRPT_CLASS_REFUSED,	/* We refused the login. */
	SRPT_CLASS_FAILED,	/* We accepted it, and the initiator did not complete it. */
	SRPT_CLASS_LOST,	/* An open channel ended in an error. */
	SRPT_NR_CAUSE_CLASSES
};

struct srpt_cause_info {
	/* The journal's "cause". */
	const char *key;
	enum srpt_cause_class class;
	/* The reason in the SRP_LOGIN_REJ; 0 for a cause that is not a refusal. */
	u32 rej_code;
	/*
	 * How many of a target's checks the login had passed. When several
	 * targets refuse one login, the cause with the highest rank is reported.
	 */
	u8 rank;
	/*
	 * What happened and what to do about it. A word in braces stands for a
	 * value; srpt_describe_field() in drivers/report/failure.c lists them.
	 */
	const char *text;
};

struct srpt_class_info {
	/* The journal's "event". */
	const char *key;
	/* How the line in the kernel log begins. */
	const char *log_prefix;
};

extern const struct srpt_cause_info srpt_causes[SRPT_NR_CAUSES];
extern const struct srpt_class_info srpt_cause_classes[SRPT_NR_CAUSE_CLASSES];

#endif /* SRPT_CAUSES_H */
