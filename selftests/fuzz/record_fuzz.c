// SPDX-License-Identifier: GPL-2.0
/*
 * Any bytes as a disk's record, with a right checksum. One that is accepted must stand
 * any commands, and be accepted again once it has been committed.
 */
#include <zlib.h>

#include "../host/ram_store.h"
#include "fuzz.h"

#define SERIAL		"7d1c5b0e-3f6a-4c52-9e08-b4a1d2c3e5f7"
#define NR_COMMANDS	8

struct command {
	u8 host, opcode, action, type, key, other_key, flags, list_len;
};

static u8 medium[RAM_BYTES];
static struct ram_store ram;
static struct srpt_record record, again;

static void run(const struct command *command)
{
	struct srpt_reserve_cmd cmd = {
		.nexus = { { command->host, 1 }, 2, 1 },
		.cdb = { command->opcode, command->action, command->type },
		.list = { [7] = command->key, [15] = command->other_key, [20] = command->flags },
		.list_len = command->list_len,
	};
	u8 *data = malloc(command->list_len);
	u32 len = command->list_len;
	bool changes = false;

	if (command->host < record.nr_registrants)
		cmd.nexus = record.registrants[command->host].id;
	if (srpt_cdb_changes_reservations(cmd.cdb) && srpt_reserve_check(&record, &cmd, &changes))
		assert(!changes);
	if (changes)
		srpt_reserve_apply(&record, &cmd);
	srpt_report_reservations(&record, cmd.cdb, data, &len);
	len = command->list_len;
	srpt_report_port_groups(&record, cmd.cdb, data, &len);
	free(data);
}

static void try_record(const u8 *block, size_t len, const struct command *commands)
{
	static const u16 port = 1;
	const struct srpt_gateway gateway = { "gw1", commands->flags, &port, 1, NULL, 0, false };
	struct srpt_store *store = ram_store_init(&ram, medium);
	u8 *copy = medium + 2 * (size_t)SRPT_COPY_BYTES;
	struct srpt_slot slot = { .number = 1 };
	__be32 crc;

	memset(copy, 0, 2 * (size_t)SRPT_COPY_BYTES);
	memcpy(copy, block, len);
	crc = cpu_to_be32(crc32(0, copy + 12, len - 12));
	memcpy(copy + 8, &crc, sizeof(crc));
	memcpy(store->uuid, copy + 32, sizeof(store->uuid));
	if (srpt_store_load(store, &slot, SERIAL, &record))
		return;

	for (int i = 0; i < NR_COMMANDS; i++)
		run(&commands[i]);
	srpt_record_reconcile(&record, &gateway);
	assert(!srpt_record_reconcile(&record, &gateway));
	assert(!srpt_store_commit(store, &slot, SERIAL, &record));
	assert(!srpt_store_load(store, &slot, SERIAL, &again));
	assert(again.type == record.type && again.nr_registrants == record.nr_registrants &&
	       srpt_port_groups_equal(&again, &record));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t len)
{
	struct command commands[NR_COMMANDS];
	u8 *block = fuzz_split(data, &len, commands, sizeof(commands));

	if (block && len >= 64 && len <= SRPT_COPY_BYTES) {
		try_record(block, len, commands);
		srpt_inquiry_set_port((u8[]){ 0x12, commands->action, 0x83 }, block, len, 1);
	}
	free(block);
	return 0;
}
