// SPDX-License-Identifier: GPL-2.0
/* One scripted login from the command line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "channel.h"

static const char usage[] =
	"Usage: srp_script [then=ACTION] [count=N] KEY=VALUE[,KEY=VALUE]...\n"
	"Sends one login and prints the answer as a line of KEY=VALUE. Of two equal keys\n"
	"the later wins, so a line of login_info can be followed by changes to it.\n"
	"With count=N (up to 512) it sends N, before it looks at any answer.\n"
	"\n"
	"  IB CM     device port dgid pkey service_id cm_timeout cm_retries unreliable\n"
	"  RDMA CM   dest src\n"
	"  REQ       responder_resources initiator_depth\n"
	"  the IU    id_ext ioc_guid initiator_ext initiator_guid (all hex)\n"
	"            opcode tag iu_len formats flags imm_offset cut_to\n"
	"\n"
	"What follows a REP:\n"
	"  then=accept   the RTU, and at once a disconnect (the default)\n"
	"  then=stay     the RTU; exit when the target disconnects\n"
	"  then=write    likewise, after sending a write of block 0 of LUN 0\n"
	"  then=reject   a REJ with reason 28\n"
	"  then=ignore   nothing; exit when the target gives up\n";

static void print_answer(const struct channel *ch)
{
	const struct rawrc_event *answer = &ch->answer;

	if (answer->type == RAWRC_REP)
		printf("answer=rep initiator_depth=%u responder_resources=%u credits=%d max_it_iu=%u max_ti_iu=%u flags=0x%02x",
		       answer->initiator_depth, answer->responder_resources, ch->granted,
		       ch->max_it_iu, ch->max_ti_iu, ch->flags);
	else if (answer->type == RAWRC_REJ)
		printf("answer=rej cm_reason=%d code=0x%08x", answer->status, ch->reason);
	else
		printf("answer=none error=%d", answer->status);
	printf(" mra=%d\n", ch->delayed);
	fflush(stdout);
}

static void send_write(struct channel *ch)
{
	struct rsp rsp;
	struct iu iu;

	/* These take any unit attentions. */
	do {
		iu_cmd(&iu, 1, 0, CDB(0));
		channel_send(ch, &iu);
		REQUIRE(channel_receive(ch, &rsp, PATIENCE_MS), "no answer to TEST UNIT READY");
	} while (rsp.sense >> 16 == 0x06);
	iu_cmd(&iu, 2, 0, cdb_rw(OUT, 0, BLOCK));
	iu_direct(&iu, OUT, channel_desc(ch, 0, BLOCK));
	channel_send(ch, &iu);
}

static void follow_rep(struct channel *ch, const char *action)
{
	struct rsp rsp;

	if (!strcmp(action, "reject")) {
		channel_control(ch, RAWRC_REJECT, 28);
		return;
	}
	if (strcmp(action, "ignore"))
		REQUIRE(channel_accept(ch, true), "the adapter refuses the REP's terms");
	if (!strcmp(action, "write"))
		send_write(ch);
	while (strcmp(action, "accept") && !ch->disconnected)
		channel_receive(ch, &rsp, PATIENCE_MS);
}

static bool is_action(const char *word)
{
	static const char *const actions[] = { "accept", "stay", "write", "reject", "ignore" };

	for (size_t i = 0; i < COUNT(actions); i++)
		if (!strcmp(word, actions[i]))
			return true;
	return false;
}

static bool finish(struct channel *ch, const char *action)
{
	enum rawrc_event_type answer = channel_answer(ch, 2 * PATIENCE_MS);

	print_answer(ch);
	if (answer == RAWRC_REP)
		follow_rep(ch, action);
	channel_close(ch);
	return answer == RAWRC_REP || answer == RAWRC_REJ;
}

int main(int argc, char **argv)
{
	static struct channel channels[512];
	const char *action = "accept";
	unsigned long count = 1;
	bool answered = true;
	struct login login;

	login_init(&login);
	login.memory_bytes = 4 * KIB;
	for (int i = 1; i < argc; i++) {
		if (!strncmp(argv[i], "then=", 5))
			action = argv[i] + 5;
		else if (!strncmp(argv[i], "count=", 6))
			count = strtoul(argv[i] + 6, NULL, 10);
		else if (argv[i][0] == '-')
			action = "";
		else
			login_parse(&login, argv[i]);
	}
	if (argc == 1 || !is_action(action) || !count || count > COUNT(channels)) {
		fputs(usage, stderr);
		return 2;
	}

	for (size_t i = 0; i < count; i++)
		channel_request(&channels[i], &login);
	for (size_t i = 0; i < count; i++)
		answered &= finish(&channels[i], action);
	return !answered;
}
