// SPDX-License-Identifier: GPL-2.0
/*
 * The habits of four initiators, as Documentation/initiators.rst lists them, and
 * what has broken initiators elsewhere. Needs the IB CM, and an initiator adapter
 * that serves at most 4 RDMA READs.
 */
#include <sys/stat.h>

#include "cases.h"

#define TABLE		(512 * KIB)
#define NODE_GUID	0x0011223344550b00

/* How a profile describes its memory from 0 to @len. */
typedef void describe_fn(struct channel *ch, struct iu *iu, enum direction direction, u32 len);

static void as_direct(struct channel *ch, struct iu *iu, enum direction direction, u32 len)
{
	iu_direct(iu, direction, channel_desc(ch, 0, len));
}

/* In pages, with as much of the table in the IU as the count byte says. */
static void as_pages(struct channel *ch, struct iu *iu, enum direction direction, u32 len)
{
	u32 entries = (len + 2 * KIB - 1) / (2 * KIB);
	struct desc descs[258];

	for (u32 i = 0; i < entries; i++) {
		descs[i] = channel_desc(ch, i * 2 * KIB, len < 2 * KIB ? len : 2 * KIB);
		desc_put(ch->memory + SCRATCH - 8 * KIB + 16 * i, descs[i]);
	}
	iu_indirect(iu, direction, channel_desc(ch, SCRATCH - 8 * KIB, 16 * entries), len, descs,
		    entries);
	/* Above 255 the count has wrapped, but all the entries are sent. */
	for (u32 i = entries % 256; i < entries; i++, iu->len += 16)
		desc_put(iu->bytes + iu->len, descs[i]);
}

static void as_linux(struct channel *ch, struct iu *iu, enum direction direction, u32 len)
{
	if (direction == OUT && len <= 8 * KIB && ch->flags & LOGIN_IMMEDIATE)
		iu_immediate(iu, 68, ch->memory, len);
	else if (len <= 2 * KIB)
		as_direct(ch, iu, direction, len);
	else
		as_pages(ch, iu, direction, len);
}

static void round_trip(struct __test_metadata *_metadata, struct channel *ch, describe_fn *describe,
		       u32 len)
{
	u32 seed = len + ch->last_tag;

	pattern_fill(ch->memory, len, seed);
	for (enum direction direction = OUT; direction <= IN; direction++) {
		struct iu *iu = command(ch, LUN_RAM, cdb_rw(direction, 64, len));

		describe(ch, iu, direction, len);
		ASSERT_LE(iu->len, ch->login.iu_len);
		expect_good(exchange(ch, iu));
		ASSERT_TRUE(pattern_is(ch->memory, len, seed));
		memset(ch->memory, POISON, len);
	}
}

/* What every initiator asks first, with room to spare: that must be UNDER, never OVER. */
static void scan(struct __test_metadata *_metadata, struct channel *ch, describe_fn *describe)
{
	static const struct cdb cdbs[] = {
		{ { 0xa0, [8] = 2 } }, { { 0x12, [3] = 2 } }, { { 0x9e, 0x10, [12] = 2 } },
	};

	for (size_t i = 0; i < COUNT(cdbs); i++) {
		struct iu *iu = command(ch, LUN_RAM, cdbs[i]);
		struct rsp rsp;

		describe(ch, iu, IN, BLOCK);
		rsp = exchange(ch, iu);
		ASSERT_EQ(rsp.status, GOOD);
		ASSERT_EQ(rsp.flags, DIUNDER);
	}
	ASSERT_EQ(get_be(ch->memory, 8, 4), BLOCK);
}

/* Fills the queue down to @reserve credits with I/O that hangs, and takes one back. */
static void recover(struct __test_metadata *_metadata, struct channel *ch, int reserve, u64 tmf_tag)
{
	u64 stuck = 0, count = 0;
	struct iu tmf;

	make_ready(ch, LUN_GATED);
	rig_gate(true);
	for (; ch->credits > reserve; count++)
		stuck = submit(ch, transfer(ch, LUN_GATED, IN, 0, 0, BLOCK));
	UNTIL(rig_at_gate() == count);
	iu_tsk_mgmt(&tmf, tmf_tag, LUN_GATED, ABORT_TASK, stuck);
	submit(ch, &tmf);
	UNTIL(rig_count("aborts"));
	rig_gate(false);
	while (count--) {
		struct rsp rsp = next_rsp(ch);

		ASSERT_NE(rsp.tag, stuck);
		ASSERT_EQ(rsp.status, GOOD);
		ASSERT_EQ(rsp.code, rsp.tag == tmf_tag ? 0 : -1);
	}
	expect_full_depth(ch);
}

TEST_F(rig, Linux_profile)
{
	struct channel *chs[2] = { rig_host(HOST_A) };
	struct iu reset, abort;

	chs[1] = rig_sibling(chs[0]);
	chs[1]->last_tag = 1 << 16;
	scan(_metadata, chs[0], as_linux);
	for (u32 len = BLOCK; len <= 256 * KIB; len *= 2)
		round_trip(_metadata, chs[len >> 10 & 1], as_linux, len);
	ASSERT_EQ(rig_count("immediate_writes"), 5);
	recover(_metadata, chs[1], 1, 1U << 31);

	/* The same tag for task management on both channels at once. */
	iu_tsk_mgmt(&reset, 1U << 31, LUN_RAM, LUN_RESET, 0);
	iu_tsk_mgmt(&abort, 1U << 31, LUN_RAM, ABORT_TASK, 5);
	submit(chs[0], &reset);
	expect_code(exchange(chs[1], &abort), 0);
	expect_code(await(chs[0], 1U << 31), 0);

	/* It keeps its first receive buffers across a reconnect. */
	ASSERT_EQ(rig_host(HOST_A)->max_ti_iu, chs[0]->max_ti_iu);
}

/* Everything but the addresses of the two ports comes from the capture. */
static struct login captured_login(struct __test_metadata *_metadata)
{
	struct login login = rig_login(HOST_A);
	char path[256], word[3];
	u8 mad[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s/selftests/fixtures/cm-req.hex", rig_env("SRPT_TOP"));
	file = fopen(path, "r");
	ASSERT_NE(file, NULL);
	for (size_t i = 0; i < sizeof(mad); i++) {
		ASSERT_EQ(fscanf(file, "%2s", word), 1);
		mad[i] = strtoul(word, NULL, 16);
	}
	fclose(file);

	login.cm.service_id = get_be(mad, 32, 8);
	login.cm.responder_resources = mad[59];
	login.cm.initiator_depth = mad[63];
	login.cm.cm_timeout = mad[67] >> 3;
	login.cm.retries = mad[71] & 7;
	login.cm.pkey = get_be(mad, 72, 2);
	login.cm.rnr_retries = mad[74] & 7;
	login.cm.cm_retries = mad[75] >> 4;
	login.cm.private_len = RAWRC_PRIVATE_BYTES;
	memcpy(login.cm.private_data, mad + 164, RAWRC_PRIVATE_BYTES);
	login.verbatim = true;
	/* For the checks on the answer. */
	login.tag = get_be(mad, 164 + 8, 8);
	login.iu_len = get_be(mad, 164 + 16, 4);
	login.flags = mad[164 + 26];
	return login;
}

/* Without this, the next case could pass on an adapter that takes anything. */
TEST_F(rig, the_adapter_of_the_OFED_profile_refuses_a_read_depth_above_4)
{
	struct login login = captured_login(_metadata);
	struct channel *ch;

	login.cm.responder_resources = 8;
	ch = rig_request(&login);
	ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REP);
	ASSERT_EQ(ch->answer.initiator_depth, 8);
	rig_log_misuse(false);
	ASSERT_FALSE(channel_accept(ch, true));
	rig_log_misuse(true);
}

TEST_F(rig, OFED_1_1_profile)
{
	struct login login = captured_login(_metadata);
	struct channel *ch = rig_connect(&login);

	ASSERT_EQ(ch->answer.initiator_depth, 4);
	ASSERT_EQ(ch->answer.responder_resources, 0);
	ASSERT_LT(ch->answer.ack_delay, 20);
	ASSERT_EQ(ch->flags, 0);
	/* Tags are slot numbers, from 0. */
	ch->last_tag = -1;
	scan(_metadata, ch, as_linux);
	round_trip(_metadata, ch, as_linux, BLOCK);
	round_trip(_metadata, ch, as_linux, 12 * 2 * KIB);
	/* It sends task management even with no credit left. */
	recover(_metadata, ch, 0, 0x80 + 0x7f00);
	expect_code(exchange(ch, management(ch, LUN_RAM, LUN_RESET, 0)), 0);
	round_trip(_metadata, ch, as_linux, 12 * 2 * KIB);
}

TEST_F(rig, iPXE_profile)
{
	struct login login = rig_login(HOST_A);
	struct channel *ch, *system;
	struct rsp rsp;

	login.tag = 0x6950584500000001;	/* "iPXE" */
	login.formats = 0x0200;
	login.iu_len = 80;
	login.flags = 0;
	login.imm_offset = 0;
	login.cm.responder_resources = 1;
	login.cm.initiator_depth = 1;
	ch = rig_connect(&login);
	ASSERT_EQ(ch->answer.initiator_depth, 1);
	ch->last_tag = login.tag;

	scan(_metadata, ch, as_direct);
	/* It never looks at credits, and sends many more commands than there are. */
	for (int i = 0; i < ch->granted; i++)
		round_trip(_metadata, ch, as_direct, BLOCK);
	round_trip(_metadata, ch, as_direct, 512 * KIB);
	/* Sense is not cut to the 80 bytes, and its stated length has arrived. */
	rsp = exchange(ch, transfer(ch, LUN_RAM, IN, 0x7fffffff, 0, BLOCK));
	expect_sense(rsp, 0x052100);
	ASSERT_GE(rsp.sense_len, 18);

	/* It hands over to the operating system without a word. */
	write_pattern(ch, LUN_RAM, 0, BLOCK, 1);
	rig_attrib("peer_timeout_secs", 3600);
	channel_control(ch, RAWRC_VANISH, 0);
	system = rig_host(HOST_A);
	ASSERT_EQ(system->flags & 3, 1);
	expect_pattern(system, LUN_RAM, 0, BLOCK, 1);
}

TEST_F(rig, WinOF_profile)
{
	struct login login = rig_login(HOST_A);
	struct channel *ch;

	login.initiator[0] = login.target[0];
	login.initiator[1] = NODE_GUID;
	login.iu_len = 4196;
	login.flags = 0;
	login.imm_offset = 0;
	login.cm.initiator_depth = 64;
	login.cm.retries = 1;
	login.cm.rnr_retries = 6;
	ch = rig_request(&login);
	ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REP);
	channel_control(ch, RAWRC_DELAY, 0);
	ASSERT_TRUE(channel_accept(ch, true));

	scan(_metadata, ch, as_pages);
	round_trip(_metadata, ch, as_pages, BLOCK);
	round_trip(_metadata, ch, as_pages, 255 * 2 * KIB);
	/* It sizes its lists by our answer, and that is too many for the count byte. */
	ASSERT_EQ((ch->max_it_iu - 68) / 16, 258);
	round_trip(_metadata, ch, as_pages, 258 * 2 * KIB);
	recover(_metadata, ch, 2, 0x10000);
}

/* The target probes it several times meanwhile, which must not show. */
TEST_F(rig, an_idle_initiator_holds_all_its_credits_and_is_sent_nothing)
{
	struct channel *ch = rig_host(HOST_A);
	u64 sent;

	expect_full_depth(ch);
	rig_attrib("peer_timeout_secs", 8);
	sent = rig_count("send_wrs");
	UNTIL(rig_count("send_wrs") >= sent + 2);
	expect_silence(ch, 100);
	expect_full_depth(ch);
}

TEST_F(rig, a_new_LUN_raises_a_unit_attention_and_no_AER_REQ)
{
	struct channel *ch = rig_host(HOST_B);
	char lun[256], mapping[256], link[300];
	u64 listed;

	snprintf(lun, sizeof(lun), "%s/lun/lun_40", rig_env("TPG"));
	snprintf(mapping, sizeof(mapping), "%s/acls/0x%016x%016lx/lun_40", rig_env("TPG"), HOST_B,
		 ch->login.initiator[1]);
	snprintf(link, sizeof(link), "%s/lun", mapping);
	exchange(ch, command_with(ch, LUN_RAM, CDB(0xa0, [8] = 2), IN, 0, BLOCK));
	listed = get_be(ch->memory, 0, 4);
	make_ready(ch, LUN_RAM);

	ASSERT_TRUE(!mkdir(mapping, 0755) && !symlink(lun, link));
	expect_silence(ch, 100);
	expect_sense(await(ch, submit(ch, command(ch, LUN_RAM, CDB(0)))), 0x063f0e);
	exchange(ch, command_with(ch, LUN_RAM, CDB(0xa0, [8] = 2), IN, 0, BLOCK));
	ASSERT_EQ(get_be(ch->memory, 0, 4), listed + 8);
	make_ready(ch, 40);
	ASSERT_TRUE(!unlink(link) && !rmdir(mapping));
}

/* Two targets with one disk, as multipath sees them. */
TEST_F(rig, two_paths_show_one_NAA_identifier_and_distinct_ports)
{
	struct login login = rig_login(HOST_A);
	const u8 *naa[2], *port[2];

	for (int i = 0; i < 2; i++) {
		struct channel *ch = rig_connect(&login);

		naa[i] = designator(ch, LUN_RAM, 0x03);
		port[i] = designator(ch, LUN_RAM, 0x18);
		login.target[0] = 0x200601045300030b;
		login.cm.service_id = login.target[0];
	}
	ASSERT_EQ(memcmp(naa[0], naa[1], 4U + naa[0][3]), 0);
	ASSERT_TRUE(memcmp(port[0], port[1], 4U + port[0][3]));
}

TEST_HARNESS_MAIN
