// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "places.h"

#define TABLE	(512 * KIB)
#define OTHERS	(64 * KIB)
/* How many threads may sleep in one backend, on each CPU. */
#define WORKERS	128

static u64 write_victim(struct channel *ch, u8 lun)
{
	pattern_fill(ch->memory, LEN, NEW);
	return submit(ch, transfer(ch, lun, OUT, LBA, 0, LEN));
}

/* A buffer counts at its stated length, so these are more than one host may hold. */
static u64 reach_buffers(struct channel *ch)
{
	u64 tag;

	for (int i = 0; i < 4; i++)
		submit(ch, command_with(ch, LUN_GATED, cdb_rw(IN, 0, BLOCK), IN, OTHERS, 16 * MIB));
	tag = write_victim(ch, LUN_GATED);
	UNTIL(rig_count("buffer_waits") && rig_at_gate());
	return tag;
}

static u64 reach_order(struct channel *ch)
{
	struct iu *iu = transfer(ch, LUN_GATED, IN, 0, OTHERS, BLOCK);

	iu->bytes[AT_ATTRIBUTE] = ORDERED;
	submit(ch, iu);
	UNTIL(rig_at_gate() == 1);
	return write_victim(ch, LUN_GATED);
}

static u64 reach_table_fetch(struct channel *ch)
{
	struct iu *iu = command(ch, LUN_RAM, cdb_rw(IN, LBA, LEN));

	add_table(ch, iu, IN, TABLE, 8, LEN / 8, 0);
	return submit(ch, iu);
}

static u64 reach_data_fetch(struct channel *ch)
{
	return write_victim(ch, LUN_RAM);
}

/* Channels get the CPUs in turn, so these put all of the disk's workers to sleep. */
static void crowd_workers(void)
{
	unsigned int cpus = sysconf(_SC_NPROCESSORS_ONLN), page = 0;
	struct channel *ch = NULL;

	rig_attrib("queue_depth", WORKERS);
	rig_attrib("srp_sq_size", 4096);
	while (page < cpus * WORKERS) {
		ch = ch ? rig_sibling(ch) : rig_host(HOST_B);
		make_ready(ch, LUN_SLEEPY);
		while (ch->credits)
			submit(ch, immediate(ch, LUN_SLEEPY, cdb_rw(OUT, 2 * LBA + 8 * page++, LEN),
					     ch->memory, LEN));
		UNTIL(rig_at_gate() >= page);
	}
}

/* With immediate data, it is ready for a worker as soon as it has arrived. */
static u64 reach_worker(struct channel *ch)
{
	pattern_fill(ch->memory, LEN, NEW);
	return submit(ch, immediate(ch, LUN_SLEEPY, cdb_rw(OUT, LBA, LEN), ch->memory, LEN));
}

static u64 reach_backend_write(struct channel *ch)
{
	u64 tag = write_victim(ch, LUN_GATED);

	UNTIL(rig_at_gate() == 1);
	return tag;
}

static u64 reach_backend_read(struct channel *ch)
{
	u64 tag = submit(ch, transfer(ch, LUN_GATED, IN, LBA, 0, LEN));

	UNTIL(rig_at_gate() == 1);
	return tag;
}

/* It needs 64 requests, and the send queue has room for 16. */
static u64 reach_send_queue(struct channel *ch)
{
	struct iu *iu = command(ch, LUN_RAM, cdb_rw(IN, LBA, LEN));
	u64 waits = rig_count("sq_waits");

	add_table(ch, iu, IN, TABLE, 64, LEN / 64, 64);
	submit(ch, iu);
	UNTIL(rig_count("sq_waits") > waits);
	return iu_tag(iu);
}

const struct place buffers = { LUN_GATED, "held", .reach = reach_buffers, .free_to_go = true };
const struct place order = { LUN_GATED, "held", .reach = reach_order, .free_to_go = true };
const struct place table_fetch = {
	LUN_RAM, "fetching_table", .reach = reach_table_fetch, .stalls = true
};

const struct place data_fetch = {
	LUN_RAM, "fetching_data", .reach = reach_data_fetch, .stalls = true
};

const struct place worker = {
	LUN_SLEEPY, "executing", crowd_workers, reach_worker, .free_to_go = true
};

const struct place backend_write = {
	LUN_GATED, "executing", .reach = reach_backend_write, .may_write = true
};

const struct place backend_read = {
	LUN_GATED, "executing", .reach = reach_backend_read
};

const struct place send_queue = {
	LUN_RAM, "responding", .reach = reach_send_queue, .stalls = true, .may_send = true
};

void hold(const struct place *place, bool held)
{
	if (place->stalls)
		rig_stall(held);
	else
		rig_gate(held);
}

bool traced_abort(u64 tag, const char *state)
{
	static char text[64 * KIB];
	static size_t len;
	int fd = open("/sys/kernel/tracing/trace_pipe", O_RDONLY | O_NONBLOCK);
	char wanted[64];
	ssize_t got;

	REQUIRE(fd >= 0, "trace_pipe: %m");
	while ((got = read(fd, text + len, sizeof(text) - 1 - len)) > 0)
		len += got;
	close(fd);
	/* The target holds a tag in memory order. */
	snprintf(wanted, sizeof(wanted), "tag=0x%lx state=%s", (u64)htobe64(tag), state);
	return strstr(text, wanted);
}

struct channel *connect_victim(const struct place *place)
{
	struct channel *ch;

	rig_attrib("queue_depth", 8);
	rig_attrib("srp_sq_size", 16);
	ch = rig_host(HOST_A);
	write_pattern(ch, place->lun, LBA, LEN, OLD);
	memset(ch->memory, POISON, LEN);
	/* Unlike any in the trace of an earlier case. */
	ch->last_tag = now_ms() << 16;
	return ch;
}

u64 reach(struct channel *ch, const struct place *place)
{
	u64 before, first = ch->last_tag, victim;

	hold(place, true);
	if (place->crowd)
		place->crowd();
	before = rig_count("commands");
	victim = place->reach(ch);
	UNTIL(rig_count("commands") == before + victim - first);
	return victim;
}

void check_medium(struct channel *ch, const struct place *place)
{
	expect_pattern(ch, place->lun, LBA, LEN, place->may_write ? NEW : OLD);
}
