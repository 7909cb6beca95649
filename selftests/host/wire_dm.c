// SPDX-License-Identifier: GPL-2.0
/* Device Management answers, at the offsets where initiators read them. */

#include "srpt_dm.h"
#include "wire.h"

#define DATA 64

static const struct srpt_dm_service services[] = {
	{ .slot = 1, .ioc_guid = 0x11, .id_ext = 0xa, .service_id = 0x1a, .queue_depth = 64 },
	{ .slot = 3, .ioc_guid = 0x33, .id_ext = 0xb, .service_id = 0x1b },
	{ .slot = 3, .ioc_guid = 0x33, .id_ext = 0xc, .service_id = 0x1c,
	  .pkeys = { 1, { 0x8001 } } },
};

static struct srpt_dm_unit unit = {
	.vendor = 0x0002c9,
	.send_size = 8276,
	.nr_services = ARRAY_SIZE(services),
	.services = services,
};

static struct srpt_wire_dm_mad reply;

/* Returns the status. */
static u64 get(struct __test_metadata *_metadata, u16 pkey, u16 attr, u32 modifier)
{
	u8 request[256] = { 1, 6, 1, 1 };

	put_be(request, 8, 8, 0x1122334455667788);
	put_be(request, 16, 2, attr);
	put_be(request, 20, 4, modifier);
	ASSERT_TRUE(srpt_dm_answer(&unit, pkey, request, sizeof(request), &reply));
	ASSERT_EQ(get_be(&reply, 0, 4), 0x01060181);
	ASSERT_EQ(memcmp((u8 *)&reply + 8, request + 8, DATA - 8), 0);
	return get_be(&reply, 4, 2);
}

TEST(unit_info_shows_present_empty_and_absent_slots)
{
	ASSERT_EQ(get(_metadata, 0xffff, 0x10, 0), 0);
	ASSERT_EQ(get_be(&reply, DATA + 2, 1), 3);
	ASSERT_EQ(get_be(&reply, DATA + 4, 3), 0x101fff);
	ASSERT_EQ(get(_metadata, 0xffff, 0x11, 2), 0x0100);
	ASSERT_EQ(get(_metadata, 0xffff, 0x11, 4), 0x001c);
	ASSERT_EQ(get(_metadata, 0xffff, 0x11, 0), 0x001c);
	ASSERT_EQ(get(_metadata, 0xffff, 0x13, 0), 0x000c);
}

TEST(profile_is_that_of_an_srp_controller)
{
	ASSERT_EQ(get(_metadata, 0xffff, 0x11, 1), 0);
	ASSERT_EQ(get_be(&reply, DATA, 8), 0x11);
	ASSERT_EQ(get_be(&reply, DATA + 8, 3), 0x0002c9);
	ASSERT_EQ(get_be(&reply, DATA + 28, 8), 0x0100609e01080001);
	ASSERT_EQ(get_be(&reply, DATA + 40, 2), 64);
	ASSERT_EQ(get_be(&reply, DATA + 44, 4), 8276);
	ASSERT_EQ(get_be(&reply, DATA + 52, 1), 0x2b);
	ASSERT_EQ(get_be(&reply, DATA + 54, 1), 1);
}

TEST(send_size_too_small_for_linux_makes_srp_daemon_ask_for_less)
{
	for (unit.send_size = 8192; unit.send_size < 8260; unit.send_size++) {
		ASSERT_EQ(get(_metadata, 0xffff, 0x11, 1), 0);
		ASSERT_LT(get_be(&reply, DATA + 44, 4), 8192);
	}
}

TEST(entries_are_shown_only_to_their_partitions)
{
	ASSERT_EQ(get(_metadata, 0x0001, 0x12, 3 << 16 | 1 << 8 | 1), 0);
	ASSERT_STREQ((char *)&reply + DATA, "SRP.T10:000000000000000c");
	ASSERT_EQ(get_be(&reply, DATA + 40, 8), 0x1c);

	ASSERT_EQ(get(_metadata, 0xffff, 0x12, 3 << 16 | 1 << 8 | 1), 0x001c);
	ASSERT_EQ(get(_metadata, 0xffff, 0x12, 3 << 16 | 3 << 8), 0);
	ASSERT_STREQ((char *)&reply + DATA, "SRP.T10:000000000000000b");
	ASSERT_STREQ((char *)&reply + DATA + 48, "");
	ASSERT_EQ(get(_metadata, 0xffff, 0x12, 3 << 16 | 4 << 8), 0x001c);
}

TEST(response_gets_no_answer)
{
	const u8 response[256] = { 1, 6, 1, 0x81 };

	ASSERT_FALSE(srpt_dm_answer(&unit, 0xffff, response, sizeof(response), &reply));
}

TEST_HARNESS_MAIN
