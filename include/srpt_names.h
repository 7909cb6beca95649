/* SPDX-License-Identifier: GPL-2.0 */
/* Why a login or a channel ended, and words for the numbers on the wire. */
#ifndef SRPT_NAMES_H
#define SRPT_NAMES_H

#include "srpt_types.h"

enum srpt_cause {
	SRPT_CAUSE_NONE,
	/* We refused the login. */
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
	/* Refusals by a target, in the order of how far the login got. */
	SRPT_CAUSE_UNKNOWN_TARGET,
	SRPT_CAUSE_WRONG_PORT,
	SRPT_CAUSE_WRONG_PARTITION,
	SRPT_CAUSE_DISABLED,
	SRPT_CAUSE_NO_ACL,
	SRPT_CAUSE_WRONG_SOURCE,
	/* We accepted, and the initiator did not follow. */
	SRPT_CAUSE_REP_REJECTED,
	SRPT_CAUSE_REP_TIMEOUT,
	/* An open channel was lost. */
	SRPT_CAUSE_TRANSPORT_ERROR,
	SRPT_CAUSE_PROTOCOL_ERROR,
	SRPT_CAUSE_PEER_TIMEOUT,
	SRPT_NR_CAUSES
};

/* The word that stands for @cause in the journal. */
const char *srpt_cause_key(enum srpt_cause cause);
/* The LOGIN_REJ reason that is sent for @cause, or 0 if it is no refusal. */
u32 srpt_cause_rej_code(enum srpt_cause cause);

/* Each of these returns "unknown" for a number that has no name. */
const char *srpt_rej_code_name(u32 code);
const char *srpt_cm_rej_name(u32 reason);
const char *srpt_logout_reason_name(u32 reason);
const char *srpt_opcode_name(u32 opcode);
const char *srpt_tmf_name(u32 function);

#endif /* SRPT_NAMES_H */
