// SPDX-License-Identifier: GPL-2.0
/* Any MAD, to a port with any spread of targets over slots and partitions. */
#include "fuzz.h"
#include "srpt_dm.h"

#define MAX_SERVICES	300	/* more than one controller can list */
#define PRIVATE_PKEY	0x8001

struct settings {
	u8 services[2];
	u8 first_slot;
	u8 slots;
	u8 private_every;	/* each such service is in PRIVATE_PKEY alone */
	u8 from_private;
};

static struct srpt_dm_service services[MAX_SERVICES];

/* A service's index is its id_ext and its service ID, so a reply gives it away. */
static u32 make_services(const struct settings *set)
{
	u32 count = fuzz_be(set->services, 0, 2) % (MAX_SERVICES + 1);

	for (u32 i = 0; i < count; i++) {
		struct srpt_dm_service *service = &services[i];

		service->slot = (set->first_slot + i % (set->slots + 1U)) % SRPT_DM_MAX_SLOTS + 1;
		service->ioc_guid = service->slot;
		service->id_ext = i;
		service->service_id = i;
		service->pkeys.count = set->private_every && i % set->private_every == 0;
		service->pkeys.keys[0] = PRIVATE_PKEY;
		memset(service->label, 'x', sizeof(service->label) - 1);
	}
	return count;
}

static u32 count_visible(u32 count, u32 slot, u16 pkey)
{
	u32 visible = 0;

	for (u32 i = 0; i < count; i++)
		visible += services[i].slot == slot &&
			   (!services[i].pkeys.count || pkey == PRIVATE_PKEY);
	return visible < 255 ? visible : 255;
}

static void check_entries(const u8 *data, u32 count, u32 slot, u16 pkey)
{
	assert(data[0]);
	for (const u8 *entry = data; entry < data + 192 && entry[0]; entry += 48) {
		u64 index = fuzz_be(entry, 40, 8);
		char name[40] = "";

		assert(index < count && services[index].slot == slot);
		assert(!services[index].pkeys.count || pkey == PRIVATE_PKEY);
		snprintf(name, sizeof(name), "SRP.T10:%016llx", index);
		assert(!memcmp(entry, name, sizeof(name)));
	}
}

static void check_data(const u8 *mad, u32 count, u16 pkey)
{
	u32 modifier = fuzz_be(mad, 20, 4);
	const u8 *data = mad + 64;

	switch (fuzz_be(mad, 16, 2)) {
	case SRPT_DM_CLASS_PORT_INFO:
		assert(data[0] == 1 && data[1] == 1);
		break;
	case SRPT_DM_UNIT_INFO:
		/* One slot a run, named by the modifier, which has no other use here. */
		modifier = modifier % 255;
		assert(((data[4 + modifier / 2] >> (modifier % 2 ? 0 : 4)) & 0xf) ==
		       (modifier >= data[2] ? 0xf : count_visible(count, modifier + 1, pkey) > 0));
		break;
	case SRPT_DM_PROFILE:
		assert(fuzz_be(data, 0, 8) == modifier && memchr(data + 64, 0, 64));
		assert(data[54] && data[54] == count_visible(count, modifier, pkey));
		break;
	case SRPT_DM_SERVICE_ENTRIES:
		check_entries(data, count, modifier >> 16, pkey);
		break;
	default:
		abort();
	}
}

static void query(const u8 *request, size_t len, const struct settings *set)
{
	struct srpt_dm_unit unit = { .nr_services = make_services(set), .services = services };
	u16 pkey = set->from_private & 1 ? PRIVATE_PKEY : 0xffff;
	static const u8 zeros[232];
	struct srpt_wire_dm_mad reply;
	const u8 *mad = (const u8 *)&reply;

	/* Whatever is left of this would be kernel memory on the wire. */
	memset(&reply, 0xa5, sizeof(reply));
	if (!srpt_dm_answer(&unit, pkey, request, len, &reply))
		return;

	assert(len >= 24 && !(request[3] & 0x80) && mad[3] == 0x81);
	assert(!memcmp(mad + 8, request + 8, 10) && !memcmp(mad + 20, request + 20, 4));
	assert(!memcmp(mad + 24, zeros, fuzz_be(mad, 4, 2) ? 232 : 40));
	if (fuzz_be(mad, 4, 2))
		return;
	assert(fuzz_be(request, 0, 4) == 0x01060101);
	check_data(mad, unit.nr_services, pkey);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t len)
{
	struct settings settings;
	u8 *request = fuzz_split(data, &len, &settings, sizeof(settings));

	if (request)
		query(request, len, &settings);
	free(request);
	return 0;
}
