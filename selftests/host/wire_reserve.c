// SPDX-License-Identifier: GPL-2.0
/* The reservation state machine of shared disks, by the rules of SPC, and at random. */

#include "srpt_reserve.h"
#include "wire.h"

enum { REGISTER, RESERVE, RELEASE, CLEAR, PREEMPT, PREEMPT_AND_ABORT, REGISTER_ANYWAY, MOVE };
enum { A = 1, B, C, STRANGER };

#define GOOD		SRPT_STATUS_GOOD
#define CONFLICT	SRPT_STATUS_CONFLICT

static const u8 read10[16] = { 0x28 }, write10[16] = { 0x2a }, test_unit_ready[16];
static struct srpt_record record;
static u8 data[65536];

static struct srpt_nexus_id nexus(u32 host)
{
	return (struct srpt_nexus_id){ { host, 0x1122 }, 7, 1 + host % 2 };
}

static enum srpt_status send(const struct srpt_reserve_cmd *cmd)
{
	bool changes;
	enum srpt_status status = srpt_reserve_check(&record, cmd, &changes);

	if (changes) {
		srpt_reserve_apply(&record, cmd);
		record.sequence++;
	}
	return status;
}

static struct srpt_reserve_cmd pr_out(u32 host, u8 action, u8 type, u64 key, u64 other_key)
{
	struct srpt_reserve_cmd cmd = { nexus(host), { 0x5f, action, type }, {}, 24 };

	put_be(cmd.list, 0, 8, key);
	put_be(cmd.list, 8, 8, other_key);
	return cmd;
}

static enum srpt_status out(u32 host, u8 action, u8 type, u64 key, u64 other_key)
{
	struct srpt_reserve_cmd cmd = pr_out(host, action, type, key, other_key);

	return send(&cmd);
}

static enum srpt_status legacy(u32 host, u8 opcode)
{
	return send(&(struct srpt_reserve_cmd){ .nexus = nexus(host), .cdb = { opcode } });
}

static bool may(u32 host, const u8 *cdb)
{
	struct srpt_nexus_id id = nexus(host);

	return !srpt_reserve_conflicts(&record, &id, cdb);
}

static struct srpt_registrant entry(u32 host)
{
	struct srpt_nexus_id id = nexus(host);
	const struct srpt_registrant *found = srpt_record_find(&record, &id);

	return found ? *found : (struct srpt_registrant){};
}

/* Each host's key is its number. */
static void register_three(void)
{
	memset(&record, 0, sizeof(record));
	for (u32 host = A; host <= C; host++)
		out(host, REGISTER, 0, 0, host);
}

static u32 report(u8 action, u32 len)
{
	memset(data, 0xa5, sizeof(data));
	return srpt_report_reservations(&record, (u8[]){ 0x5e, action }, data, &len) ? 0 : len;
}

TEST(each_type_admits_whom_it_should)
{
	/* What the holder, another registrant and a stranger may do: 1 is read, 2 is write. */
	static const u8 access[][4] = {
		{ 1, 3, 1, 1 }, { 3, 3, 0, 0 }, { 5, 3, 3, 1 }, { 6, 3, 3, 0 }, { 7, 3, 3, 1 },
		{ 8, 3, 3, 0 },
	};
	static const u32 hosts[] = { A, B, STRANGER };

	for (size_t i = 0; i < ARRAY_SIZE(access); i++) {
		register_three();
		ASSERT_EQ(out(A, RESERVE, access[i][0], A, 0), GOOD);
		for (size_t j = 0; j < ARRAY_SIZE(hosts); j++) {
			EXPECT_EQ(may(hosts[j], read10) + 2 * may(hosts[j], write10),
				  access[i][j + 1]);
			EXPECT_TRUE(may(hosts[j], test_unit_ready));
		}
	}
}

TEST(a_claimed_port_id_is_not_the_registrant)
{
	struct srpt_nexus_id other_acl = nexus(A), other_port = nexus(A);

	register_three();
	out(A, RESERVE, 5, A, 0);
	other_acl.acl++;
	other_port.port++;
	EXPECT_TRUE(srpt_reserve_conflicts(&record, &other_acl, write10));
	EXPECT_TRUE(srpt_reserve_conflicts(&record, &other_port, write10));
}

TEST(preempting_the_holder_takes_over_and_tells_each_host)
{
	register_three();
	out(A, RESERVE, 5, A, 0);
	ASSERT_EQ(out(B, PREEMPT_AND_ABORT, 6, B, A), GOOD);
	EXPECT_EQ(record.type, 6);
	EXPECT_FALSE(may(A, read10));
	EXPECT_TRUE(entry(A).notices[SRPT_NOTICE_PREEMPTED]);
	EXPECT_TRUE(entry(A).notices[SRPT_NOTICE_ABORTED]);
	EXPECT_TRUE(entry(C).notices[SRPT_NOTICE_RELEASED]);
	EXPECT_FALSE(entry(C).notices[SRPT_NOTICE_ABORTED]);
	EXPECT_FALSE(entry(B).notices[SRPT_NOTICE_RELEASED]);
	EXPECT_EQ(out(A, PREEMPT, 6, A, B), CONFLICT);
	EXPECT_EQ(out(B, PREEMPT, 6, B, A), CONFLICT);
}

TEST(a_second_preemption_is_told_from_the_first)
{
	u32 first;

	register_three();
	out(B, PREEMPT, 5, B, A);
	first = entry(A).notices[SRPT_NOTICE_PREEMPTED];
	EXPECT_FALSE(entry(A).notices[SRPT_NOTICE_ABORTED]);
	out(A, REGISTER, 0, 0, A);
	out(B, PREEMPT, 5, B, A);
	EXPECT_NE(entry(A).notices[SRPT_NOTICE_PREEMPTED], first);
}

TEST(all_registrants_hold_until_the_last_has_gone)
{
	register_three();
	out(A, RESERVE, 7, A, 0);
	ASSERT_EQ(out(B, PREEMPT, 1, B, A), GOOD);
	EXPECT_EQ(record.type, 7);
	out(B, REGISTER, 0, B, 0);
	EXPECT_FALSE(may(B, write10));
	out(C, REGISTER, 0, C, 0);
	EXPECT_EQ(record.type, 0);

	register_three();
	out(A, RESERVE, 7, A, 0);
	ASSERT_EQ(out(B, PREEMPT, 1, B, 0), GOOD);
	EXPECT_EQ(report(0, 100), 16);
	EXPECT_EQ(record.type, 1);
}

TEST(refusals)
{
	struct srpt_reserve_cmd cmd = pr_out(STRANGER, REGISTER, 0, 0, 9);

	register_three();
	out(A, RESERVE, 1, A, 0);
	EXPECT_EQ(out(A, RELEASE, 3, A, 0), SRPT_STATUS_BAD_RELEASE);
	EXPECT_EQ(out(A, RESERVE, 2, A, 0), SRPT_STATUS_BAD_CDB);
	EXPECT_EQ(out(A, RESERVE, 0x11, A, 0), SRPT_STATUS_BAD_CDB);
	EXPECT_EQ(out(A, MOVE, 1, A, B), SRPT_STATUS_BAD_CDB);
	EXPECT_EQ(out(B, PREEMPT, 1, B, 0), SRPT_STATUS_BAD_PARAMETER);
	EXPECT_EQ(out(STRANGER, CLEAR, 0, 0, 0), CONFLICT);
	EXPECT_EQ(out(B, REGISTER, 0, A, 9), CONFLICT);
	cmd.list[20] = 0x04;
	EXPECT_EQ(send(&cmd), SRPT_STATUS_BAD_PARAMETER);
	cmd.list[20] = 0x08;
	EXPECT_EQ(send(&cmd), SRPT_STATUS_BAD_PARAMETER);
	cmd.list[20] = 0;
	cmd.list_len = 23;
	EXPECT_EQ(send(&cmd), SRPT_STATUS_BAD_LENGTH);
	EXPECT_EQ(record.sequence, 4);
}

TEST(reserve_6)
{
	ASSERT_EQ(legacy(A, 0x16), GOOD);
	EXPECT_FALSE(may(B, test_unit_ready));
	EXPECT_TRUE(may(B, (u8[16]){ 0xa3, 0x0a }));
	EXPECT_EQ(legacy(B, 0x56), CONFLICT);
	EXPECT_EQ(out(A, REGISTER, 0, 0, A), CONFLICT);
	EXPECT_EQ(legacy(B, 0x17), GOOD);
	EXPECT_FALSE(may(B, read10));
	srpt_reserve_reset(&record);
	EXPECT_TRUE(may(B, write10));

	register_three();
	EXPECT_EQ(legacy(A, 0x16), CONFLICT);
	out(A, RESERVE, 1, A, 0);
	srpt_reserve_reset(&record);
	EXPECT_EQ(legacy(A, 0x17), GOOD);
	EXPECT_EQ(record.type, 1);
}

TEST(a_full_table_drops_only_former_registrants)
{
	for (u32 host = 1; host <= SRPT_MAX_REGISTRANTS; host++) {
		ASSERT_EQ(out(host, REGISTER, 0, 0, host), GOOD);
	}
	EXPECT_EQ(out(5000, REGISTER, 0, 0, 1), SRPT_STATUS_NO_ROOM);
	out(1, PREEMPT, 1, 1, 500);
	EXPECT_EQ(out(5000, REGISTER, 0, 0, 5000), GOOD);
	EXPECT_EQ(report(0, sizeof(data)), 8 + 8 * SRPT_MAX_REGISTRANTS);
	EXPECT_EQ(entry(501).key, 501);
	EXPECT_EQ(entry(5000).key, 5000);
}

TEST(reports)
{
	register_three();
	out(B, RESERVE, 5, B, 0);
	ASSERT_EQ(report(1, 100), 24);
	EXPECT_EQ(get_be(data, 0, 8), 3ULL << 32 | 16);
	EXPECT_EQ(get_be(data, 8, 8), B);
	EXPECT_EQ(data[21], 5);

	ASSERT_EQ(report(3, 1000), 8 + 3 * 48);
	EXPECT_EQ(get_be(data, 8 + 12, 2), 0);
	EXPECT_EQ(get_be(data, 56 + 12, 2), 0x0105);
	EXPECT_EQ(get_be(data, 56 + 18, 6), 1ULL << 32 | 24);
	EXPECT_EQ(data[56 + 24], 4);
	EXPECT_EQ(get_be(data, 56 + 32, 8), B);
	EXPECT_EQ(get_be(data, 56 + 40, 8), 0x1122);

	/* A short buffer still gets the whole length. */
	ASSERT_EQ(report(0, 10), 32);
	EXPECT_EQ(get_be(data, 4, 4), 24);
	EXPECT_EQ(data[10], 0xa5);
}

/* The first @nr_members nodes are alive; with 0 that is unknown. It lasts until the next call. */
static const struct srpt_gateway *gateway(const char *node, u32 id, u16 port, u32 nr_members)
{
	static const u32 members[] = { 1, 2, 3 };
	static struct srpt_gateway self;
	static u16 number;

	number = port;
	self = (struct srpt_gateway){
		node, id, &number, !!port, nr_members ? members : NULL, nr_members, true };
	return &self;
}

static bool reconcile(const char *node, u32 id, u16 port, u32 nr_members)
{
	return srpt_record_reconcile(&record, gateway(node, id, port, nr_members));
}

/* A hex digit for the number of each group, and one for its state. */
static u64 groups(void)
{
	u32 len = sizeof(data);
	u64 digits = 0;

	srpt_report_port_groups(&record, (u8[]){ 0xa3, 0x0a }, data, &len);
	for (u32 at = 4; at < len; at += 12)
		digits = digits << 8 | data[at + 3] << 4 | data[at];
	return digits;
}

TEST(ports_come_and_go)
{
	EXPECT_TRUE(reconcile("two", 2, 2, 2));
	EXPECT_TRUE(reconcile("one", 1, 1, 2));
	EXPECT_FALSE(reconcile("one", 1, 1, 2));
	EXPECT_EQ(groups(), 0x1020);
	/* Neither another gateway nor a namesake gets a number that is taken. */
	EXPECT_FALSE(reconcile("three", 3, 2, 3));
	EXPECT_FALSE(reconcile("two", 3, 2, 3));

	strcpy(record.preferred, "two");
	EXPECT_EQ(groups(), 0x1120);
	ASSERT_EQ(legacy(A, 0x16), GOOD);
	EXPECT_FALSE(reconcile("one", 1, 1, 0));
	EXPECT_TRUE(reconcile("one", 1, 1, 1));
	EXPECT_EQ(groups(), 0x1023);
	EXPECT_EQ(record.type, 0);

	EXPECT_FALSE(srpt_record_forget_node(&record, "one"));
	EXPECT_TRUE(srpt_record_forget_node(&record, "two"));
	EXPECT_TRUE(reconcile("three", 3, 2, 3));
	/* With one gateway at a time, the new one has all the ports. */
	EXPECT_TRUE(reconcile("other", 0, 2, 0));
	EXPECT_EQ(groups(), 0x20);
}

TEST(a_gateway_serves_until_it_is_known_to_be_gone)
{
	EXPECT_TRUE(reconcile("two", 2, 2, 2));
	EXPECT_FALSE(srpt_record_is_served_elsewhere(&record, gateway("two", 2, 0, 2)));
	for (u32 nr_members = 0; nr_members < 3; nr_members++) {
		const struct srpt_gateway *one = gateway("one", 1, 0, nr_members);

		EXPECT_EQ(srpt_record_is_served_elsewhere(&record, one), nr_members != 1);
		EXPECT_EQ(srpt_record_has_lost_port(&record, one), nr_members == 1);
	}

	/* With one gateway at a time, only its own stop or another's start ends that. */
	EXPECT_TRUE(reconcile("two", 0, 2, 0));
	EXPECT_TRUE(srpt_record_is_served_elsewhere(&record, gateway("one", 0, 0, 0)));
	EXPECT_FALSE(srpt_record_is_served_elsewhere(&record, gateway("two", 0, 0, 0)));
	EXPECT_TRUE(reconcile("two", 0, 0, 0));
	EXPECT_FALSE(srpt_record_is_served_elsewhere(&record, gateway("one", 0, 0, 0)));
}

/* Whatever is sent, no host gains the right to write by a command of its own but these. */
TEST(random_commands_keep_the_record_sound)
{
	static struct srpt_record copy;
	u32 nr_good = 0;

	for (int i = 0; i < 20000; i++) {
		u32 host = 1 + random_below(4), action = random_below(9), len;
		u64 was = entry(host).key, key = random_below(4) ? was : random_below(4);
		bool could_write = may(host, write10);
		enum srpt_status status;

		if (action == 8)
			status = legacy(host, 0x16 + random_below(2));
		else
			status = out(host, action, random_below(9), key, random_below(4));
		nr_good += !status;
		if (!could_write && may(host, write10)) {
			ASSERT_EQ(status, GOOD);
			ASSERT_TRUE(action == REGISTER || action == REGISTER_ANYWAY ||
				    (was && was == key && action >= CLEAR));
		}

		len = srpt_record_encode(&record, "serial", data);
		ASSERT_EQ(srpt_record_decode(&copy, "serial", data, len), SRPT_FAULT_NONE);
		copy.sequence = record.sequence;
		ASSERT_EQ(srpt_record_encode(&copy, "serial", data + len), len);
		ASSERT_EQ(memcmp(data, data + len, len), 0);
	}
	EXPECT_GT(nr_good, 3000);
}

TEST_HARNESS_MAIN
