// SPDX-License-Identifier: GPL-2.0
/* The state device: what version 1 stored stays readable, and no damage passes for a record. */

#include <zlib.h>

#include "ram_store.h"
#include "wire.h"

#define FIXTURE_PATH	"selftests/fixtures/state-device.v1.hex"
#define SERIAL		"7d1c5b0e-3f6a-4c52-9e08-b4a1d2c3e5f7"
#define COPY(slot, n)	(medium + (size_t)(2 * (slot) + (n)) * SRPT_COPY_BYTES)

static u8 medium[RAM_BYTES];
static struct ram_store ram;
static struct srpt_record record;
static struct srpt_slot slot;

/* Each line is an offset, a colon and bytes. Returns how many bytes there were. */
static size_t read_fixture(void)
{
	FILE *file = fopen(FIXTURE_PATH, "re");
	char line[256], *at, *end;
	size_t count = 0;

	memset(medium, 0, sizeof(medium));
	while (file && fgets(line, sizeof(line), file)) {
		size_t offset = strtoul(line, &at, 16);

		for (at++; *line != '#'; at = end, count++) {
			u8 byte = strtoul(at, &end, 16);

			if (end == at)
				break;
			medium[offset++] = byte;
		}
	}
	if (file)
		fclose(file);
	return count;
}

/* As a gateway that starts. */
static enum srpt_fault attach(const char *resource, const char *serial)
{
	struct srpt_store *store = ram_store_init(&ram, medium);

	return srpt_store_open(store) ?:
	       srpt_store_claim(store, resource, serial, &slot, &record) ?:
	       srpt_store_load(store, &slot, serial, &record);
}

static void reseal(u8 *copy)
{
	put_be(copy, 8, 4, crc32(0, copy + 12, get_be(copy, 12, 4) - 12));
}

TEST(version_1_is_read_and_written_alike)
{
	static u8 before[RAM_BYTES];
	const struct srpt_registrant *first = record.registrants;

	ASSERT_GT(read_fixture(), 0);
	memcpy(before, medium, sizeof(before));
	ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_NONE);
	EXPECT_EQ(record.sequence, 0x100000009);
	EXPECT_EQ(record.generation, 3);
	EXPECT_EQ(record.resets, 4);
	EXPECT_EQ(record.type, SRPT_WRITE_EXCLUSIVE_REGISTRANTS);
	EXPECT_STREQ(record.preferred, "gw2");
	ASSERT_EQ(record.nr_ports, 2);
	EXPECT_TRUE(!record.ports[0].online && record.ports[1].online);
	EXPECT_EQ(record.ports[1].number, 258);
	EXPECT_EQ(record.ports[1].node_id, 7);
	EXPECT_STREQ(record.ports[1].node, "gw2");
	ASSERT_EQ(record.nr_registrants, 2);
	EXPECT_EQ(first->id.initiator.ext, 0xb);
	EXPECT_EQ(first->id.initiator.guid, 0x0011223344550b01);
	EXPECT_EQ(first->id.acl, srpt_name_digest("0x00000000000000000011223344550b01"));
	EXPECT_EQ(first->key, 0x0102030405060708);
	EXPECT_TRUE(srpt_reserve_holds(&record, &first->id));
	EXPECT_EQ(first[1].key, 0);
	EXPECT_EQ(first[1].notices[SRPT_NOTICE_PREEMPTED], 0x80000007);
	EXPECT_EQ(first[1].notices[SRPT_NOTICE_ABORTED], 0x80000008);

	ASSERT_EQ(srpt_store_commit(&ram.store, &slot, SERIAL, &record), SRPT_FAULT_NONE);
	EXPECT_EQ(memcmp(before, medium, sizeof(before)), 0);
}

TEST(either_copy_is_enough_and_none_is_refused)
{
	read_fixture();
	for (u32 at = 0, len = get_be(COPY(1, 0), 12, 4); at < len; at++) {
		u8 flip = 1 << random_below(8), copy = random_below(2);

		COPY(1, copy)[at] ^= flip;
		ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_NONE);
		ASSERT_TRUE(slot.uneven && record.sequence == 0x100000009);
		COPY(1, !copy)[at] ^= flip;
		ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_DAMAGED);
		COPY(1, 0)[at] ^= flip;
		COPY(1, 1)[at] ^= flip;
	}
	memset(COPY(1, 0), 0, 2 * (size_t)SRPT_COPY_BYTES);
	EXPECT_EQ(attach("san", SERIAL), SRPT_FAULT_DAMAGED);
}

TEST(a_damaged_directory_is_mended_or_refused)
{
	read_fixture();
	memset(COPY(0, 0), 0, 512);
	ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_NONE);
	COPY(0, 1)[200]++;
	ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_NONE);
	EXPECT_EQ(record.nr_registrants, 2);
	COPY(0, 0)[200]++;
	COPY(0, 1)[200]++;
	EXPECT_EQ(attach("san", SERIAL), SRPT_FAULT_DAMAGED);
	memset(medium, 0, sizeof(medium));
	EXPECT_EQ(attach("san", SERIAL), SRPT_FAULT_BLANK);
}

TEST(what_is_newer_or_anothers_is_refused_by_name)
{
	static const struct {
		u32 slot, at;
		enum srpt_fault fault;
	} edits[] = {
		{ 0, 19, SRPT_FAULT_VERSION }, { 1, 19, SRPT_FAULT_VERSION },
		{ 1, 23, SRPT_FAULT_FOREIGN }, { 1, 32, SRPT_FAULT_FOREIGN },
		{ 1, 64, SRPT_FAULT_FOREIGN }, { 0, 64, SRPT_FAULT_TAKEN },
	};

	for (size_t i = 0; i < ARRAY_SIZE(edits); i++) {
		read_fixture();
		COPY(edits[i].slot, 0)[edits[i].at]++;
		reseal(COPY(edits[i].slot, 0));
		EXPECT_EQ(attach("san", SERIAL), edits[i].fault);
	}
}

TEST(a_crash_leaves_the_old_record_or_the_new)
{
	u32 acknowledged = 3, nr_new = 0, nr_old = 0;

	read_fixture();
	for (int i = 0; i < 400; i++) {
		ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_NONE);
		ASSERT_GE(record.generation, acknowledged);
		nr_new += record.generation > acknowledged;
		nr_old += record.generation == acknowledged;
		acknowledged = record.generation++;
		record.sequence++;
		ram.last_write = 1 + random_below(3);
		ram.torn_bytes = random_below(800);
		if (!srpt_store_commit(&ram.store, &slot, SERIAL, &record))
			acknowledged++;
	}
	EXPECT_TRUE(nr_new > 20 && nr_old > 20);
}

TEST(a_crash_in_a_claim_costs_no_other_disk)
{
	for (u32 last = 1; last <= 4; last++) {
		read_fixture();
		ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_NONE);
		ram.last_write = last;
		ram.torn_bytes = 100;
		ASSERT_EQ(srpt_store_claim(&ram.store, "san", "new", &slot, &record),
			  SRPT_FAULT_IO);
		ASSERT_EQ(attach("san", "new"), SRPT_FAULT_NONE);
		EXPECT_TRUE(slot.number == 2 && !record.nr_registrants);
		ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_NONE);
		EXPECT_EQ(record.nr_registrants, 2);
	}
}

TEST(slots_run_out_and_are_freed)
{
	char serial[16];

	read_fixture();
	ASSERT_EQ(attach("san", SERIAL), SRPT_FAULT_NONE);
	for (u32 i = 2; i < SRPT_NR_SLOTS; i++) {
		snprintf(serial, sizeof(serial), "%u", i);
		ASSERT_EQ(srpt_store_claim(&ram.store, "san", serial, &slot, &record), 0);
	}
	EXPECT_EQ(attach("san", "one-more"), SRPT_FAULT_FULL);
	EXPECT_EQ(srpt_store_forget(&ram.store, "san", "one-more"), SRPT_FAULT_UNKNOWN_DISK);
	EXPECT_EQ(srpt_store_forget(&ram.store, "san", SERIAL), SRPT_FAULT_NONE);
	EXPECT_EQ(attach("san", "one-more"), SRPT_FAULT_NONE);
	EXPECT_TRUE(slot.number == 1 && !record.nr_registrants);
}

TEST_HARNESS_MAIN
