/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One SRP channel. It sends whatever it is given, and dies if the target breaks
 * a rule: in a REP, an RSP or its credits, or by sending any other request than
 * T_LOGOUT.
 */
#ifndef INITIATOR_CHANNEL_H
#define INITIATOR_CHANNEL_H

#include "iu.h"
#include "login.h"

/* For what must happen. Only a failing test waits this long. */
#define PATIENCE_MS	60000

struct channel {
	struct login login;
	struct rawrc_event answer;	/* the REP or REJ */
	int fd;
	bool delayed;			/* an MRA came first */

	/* From the LOGIN_RSP, or for @reason the LOGIN_REJ. */
	int granted;
	u32 max_it_iu;
	u32 max_ti_iu;
	u8 flags;
	u32 reason;

	u8 *memory;
	u64 address;
	u32 rkey;

	int credits;
	u64 last_tag;
	int logout;			/* the reason in a T_LOGOUT, or -1 */
	bool disconnected;
	bool qp_failed;
};

void channel_request(struct channel *ch, const struct login *login);
/* Returns RAWRC_REP, RAWRC_REJ, RAWRC_CM_ERROR or RAWRC_NOTHING. */
enum rawrc_event_type channel_answer(struct channel *ch, unsigned int timeout_ms);
/* Returns false if the adapter will not take the REP's terms. */
bool channel_accept(struct channel *ch, bool send_rtu);
/* One of the RAWRC_ requests that have no result. */
void channel_control(struct channel *ch, unsigned long request, unsigned long argument);
void channel_close(struct channel *ch);

struct desc channel_desc(const struct channel *ch, u32 offset, u32 len);
void channel_send(struct channel *ch, const struct iu *iu);
/* Returns false if the time runs out or the channel has been disconnected. */
bool channel_receive(struct channel *ch, struct rsp *rsp, unsigned int timeout_ms);

#endif
