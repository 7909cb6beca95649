/* SPDX-License-Identifier: GPL-2.0 */
/* What the input has shown so far, for conclusions that need several parts of it. */
#ifndef EXPLAIN_EVIDENCE_H
#define EXPLAIN_EVIDENCE_H

#include "finding.h"
#include "srpt_wire.h"

#define MAD_BYTES	256
#define MAX_EXCHANGES	64
#define MAX_PREFIXES	8

/* Bytes past @len are zero, but were not in the input. */
struct mad {
	u8 bytes[MAD_BYTES];
	size_t len;			/* 0: not seen */
	size_t line;
};

/* One attempt to connect. */
struct exchange {
	u32 comm_id;			/* of the side that sent the REQ */
	struct mad req, rep, rej;
};

struct prefix {
	u8 first_gid[16];
	size_t count;
	size_t line;
};

/* Something that needs no more than to have been seen; each holds its last line. */
enum sign {
	SIGN_RETRY_EXCEEDED,
	SIGN_ETHERNET,
	SIGN_LID_ZERO,
	SIGN_IPOIB,
	SIGN_ARP,
	SIGN_MEMBER,
	SIGN_RECORD_DUMP,
	SIGN_JOIN_REFUSED,
	SIGN_MAY_CREATE,		/* a join request whose state may create a group */
	SIGN_IPV6_GROUP,
	NR_SIGNS
};

struct evidence {
	struct report *report;
	struct exchange exchanges[MAX_EXCHANGES];	/* a ring */
	size_t nr_exchanges;
	struct prefix prefixes[MAX_PREFIXES];
	size_t nr_prefixes;
	size_t signs[NR_SIGNS];
	u8 scope_state;			/* of SIGN_MAY_CREATE */
};

static inline void evidence_mark(struct evidence *evidence, enum sign sign)
{
	evidence->signs[sign] = evidence->report->line;
}

/* fabric.c: faults of the network that look like faults of the target. */

void fabric_saw_gid(struct evidence *evidence, const u8 gid[16]);
void fabric_saw_mgid(struct evidence *evidence, const u8 mgid[16]);
void fabric_saw_join(struct evidence *evidence, u8 scope_state);
/* Such as "full member, scope 2". */
char *fabric_join_state(u8 scope_state);
void fabric_conclude(struct evidence *evidence);

/* mad.c, cm.c and iu.c: bytes in wire order. @form says how they were pasted. */

#define MAD_HEADER_BYTES 24

/* Whether these MAD_HEADER_BYTES start a MAD that mad_decode() knows. */
bool mad_recognise(const u8 *header);
void mad_decode(struct evidence *evidence, const struct mad *mad, const char *form);
/* Decodes an MCMemberRecord that came without its MAD, if that is what this is. */
bool member_record_decode(struct evidence *evidence, const u8 *bytes, size_t len, const char *form);

/* Returns NULL for an attribute that is no CM message. */
const char *cm_message_name(u16 attr);
void cm_decode(struct evidence *evidence, const struct mad *mad, struct finding *listing);
void cm_conclude(struct evidence *evidence);

/*
 * How long the IU that starts with these bytes must be, which may be more than
 * @len; or 0 if they do not look like one.
 */
size_t iu_expected_len(const u8 *bytes, size_t len);
void iu_decode(struct evidence *evidence, const u8 *bytes, size_t len, const char *form);
/* These list an IU that a CM message carries, and report what is wrong with it. */
void iu_login_req(struct report *report, struct finding *listing, const u8 *bytes, bool rdma_cm);
void iu_login_rsp(struct report *report, struct finding *listing, const u8 *bytes);
void iu_login_rej(struct report *report, struct finding *listing, const u8 *bytes);

#endif
