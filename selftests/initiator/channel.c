// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "channel.h"

void channel_control(struct channel *ch, unsigned long request, unsigned long argument)
{
	REQUIRE(!ioctl(ch->fd, request, argument), "/dev/rawrc, request %#lx: %m",
		_IOC_NR(request));
}

void channel_request(struct channel *ch, const struct login *login)
{
	struct rawrc_connect request;

	*ch = (struct channel){ .login = *login, .logout = -1 };
	ch->fd = open("/dev/rawrc", O_RDWR | O_CLOEXEC);
	REQUIRE(ch->fd >= 0, "/dev/rawrc: %m; load the module rawrc, in a guest");
	login_build(login, &request);
	channel_control(ch, RAWRC_CONNECT, (uintptr_t)&request);
}

static void channel_wait(struct channel *ch, struct rawrc_event *event, unsigned int timeout_ms)
{
	event->timeout_ms = timeout_ms;
	channel_control(ch, RAWRC_WAIT, (uintptr_t)event);
}

static void require_zeros(const struct rawrc_event *event, size_t from, size_t to)
{
	for (; from < to; from++)
		REQUIRE(!event->data[from], "byte %zu of the private data is not zero", from);
}

static void check_answer(const struct channel *ch, u8 opcode, size_t len, size_t used)
{
	const struct rawrc_event *answer = &ch->answer;

	REQUIRE(answer->len >= len && answer->data[0] == opcode,
		"%u bytes with opcode %#x, expected %#x", answer->len, answer->data[0], opcode);
	REQUIRE(get_be(answer->data, 8, 8) == ch->login.tag, "the login's tag is not echoed");
	REQUIRE(get_be(answer->data, 24, 2) == 0x0006, "the formats are not direct and indirect");
	require_zeros(answer, 1, 4);
	require_zeros(answer, used, answer->len);
}

static void read_rep(struct channel *ch)
{
	const struct rawrc_event *rep = &ch->answer;
	const struct login *login = &ch->login;
	u8 depth = rep->initiator_depth;

	check_answer(ch, 0xc0, 52, 27);
	ch->granted = get_be(rep->data, 4, 4);
	ch->credits = ch->granted;
	ch->max_it_iu = get_be(rep->data, 16, 4);
	ch->max_ti_iu = get_be(rep->data, 20, 4);
	ch->flags = rep->data[26];

	REQUIRE(depth && depth <= login->cm.responder_resources && !(depth & (depth - 1)),
		"REP initiator depth %u, with %u offered", depth, login->cm.responder_resources);
	REQUIRE(rep->responder_resources <= login->cm.initiator_depth,
		"REP responder resources %u, for a depth of %u", rep->responder_resources,
		login->cm.initiator_depth);
	REQUIRE(ch->granted >= 3, "only %d credits", ch->granted);
	REQUIRE(ch->max_it_iu >= login->iu_len && ch->max_ti_iu >= 132, "IU lengths %u and %u",
		ch->max_it_iu, ch->max_ti_iu);
	REQUIRE(!(ch->flags & ~(3 | (login->flags & LOGIN_IMMEDIATE))),
		"LOGIN_RSP flags %#x offer what was not asked, or solicited notification",
		ch->flags);
}

enum rawrc_event_type channel_answer(struct channel *ch, unsigned int timeout_ms)
{
	struct rawrc_event *answer = &ch->answer;

	do {
		channel_wait(ch, answer, timeout_ms);
		ch->delayed |= answer->type == RAWRC_MRA;
	} while (answer->type == RAWRC_MRA);

	if (answer->type == RAWRC_REP) {
		read_rep(ch);
	} else if (answer->type == RAWRC_REJ && answer->data[0]) {
		check_answer(ch, 0xc2, 32, 26);
		require_zeros(answer, 16, 24);
		ch->reason = get_be(answer->data, 4, 4);
	}
	return answer->type;
}

bool channel_accept(struct channel *ch, bool send_rtu)
{
	struct rawrc_accept accept = {
		.memory_bytes = ch->login.memory_bytes,
		.no_rtu = !send_rtu,
	};

	if (ioctl(ch->fd, RAWRC_ACCEPT, &accept)) {
		REQUIRE(errno == EINVAL, "accepting the REP: %m");
		return false;
	}
	ch->address = accept.address;
	ch->rkey = accept.rkey;
	ch->memory = mmap(NULL, accept.memory_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ch->fd, 0);
	REQUIRE(ch->memory != MAP_FAILED, "mmap: %m");
	return true;
}

void channel_close(struct channel *ch)
{
	if (ch->memory)
		munmap(ch->memory, ch->login.memory_bytes);
	if (ch->fd >= 0)
		close(ch->fd);
	ch->memory = NULL;
	ch->fd = -1;
}

struct desc channel_desc(const struct channel *ch, u32 offset, u32 len)
{
	return (struct desc){ ch->address + offset, ch->rkey, len };
}

/* Some adapters refuse a send on a failed QP, which the next receive will show. */
void channel_send(struct channel *ch, const struct iu *iu)
{
	ch->credits -= iu->len && (iu->bytes[0] == OP_CMD || iu->bytes[0] == OP_TSK_MGMT);
	REQUIRE(write(ch->fd, iu->bytes, iu->len) >= 0 || errno == EINVAL || errno == ENOTCONN,
		"sending: %m");
}

static bool read_message(struct channel *ch, const struct rawrc_event *event, struct rsp *rsp)
{
	REQUIRE(event->len >= 16 && event->len <= ch->max_ti_iu, "an IU of %u bytes", event->len);
	REQUIRE(ch->logout < 0, "an IU follows the T_LOGOUT");
	if (event->data[0] == 0x80) {
		REQUIRE(event->len == 16 && !event->data[1], "a malformed T_LOGOUT");
		ch->logout = get_be(event->data, 4, 4);
		return false;
	}
	REQUIRE(event->data[0] == 0xc1, "the target sent opcode %#x", event->data[0]);
	rsp_parse(rsp, event->data, event->len);
	ch->credits += rsp->delta;
	REQUIRE(ch->credits <= ch->granted, "%d credits, of %d granted", ch->credits, ch->granted);
	return true;
}

bool channel_receive(struct channel *ch, struct rsp *rsp, unsigned int timeout_ms)
{
	struct rawrc_event event;

	do {
		channel_wait(ch, &event, timeout_ms);
		if (event.type == RAWRC_MESSAGE && read_message(ch, &event, rsp))
			return true;
		ch->qp_failed |= event.type == RAWRC_QP_ERROR;
		/* A CM that has seen no RTU ends a connection with a REJ. */
		ch->disconnected |= event.type == RAWRC_DISCONNECTED || event.type == RAWRC_REJ;
	} while (event.type != RAWRC_NOTHING && !ch->disconnected);
	return false;
}
