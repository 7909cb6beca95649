/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each place in the target where a command can wait, and how to get one there. This
 * needs the software InfiniBand adapter, and the trace event srpt_cmd_abort, which
 * shows that the command was caught where a case meant it to be.
 */
#ifndef INITIATOR_PLACES_H
#define INITIATOR_PLACES_H

#include "steps.h"

/* The victim transfers LEN bytes at LBA, from or to the start of its channel's memory. */
#define LBA	8192
#define LEN	(4 * KIB)
/* The seeds of what is on the disk, and of what the victim writes. */
#define OLD	1
#define NEW	2

struct place {
	u8 lun;
	const char *state;	/* as the trace names it */
	/* Has host B fill the place, if that is what it takes. */
	void (*crowd)(void);
	/* Sends any commands that are to be in the way, then the victim; returns its tag. */
	u64 (*reach)(struct channel *ch);
	bool stalls;		/* the adapter is what holds it, not the gate */
	bool free_to_go;	/* an abort need not wait for the gate */
	bool may_write;		/* the backend has its data */
	bool may_send;		/* some of its RDMA WRITEs have been posted */
};

extern const struct place buffers, order, table_fetch, data_fetch, worker, backend_write,
			  backend_read, send_queue;

#define FIXTURE_VARIANT_EACH_PLACE(fixture)				\
	FIXTURE_VARIANT(fixture) {					\
		const struct place *place;				\
	};								\
	FIXTURE_VARIANT_ADD(fixture, buffers) { &buffers };		\
	FIXTURE_VARIANT_ADD(fixture, order) { &order };			\
	FIXTURE_VARIANT_ADD(fixture, table_fetch) { &table_fetch };	\
	FIXTURE_VARIANT_ADD(fixture, data_fetch) { &data_fetch };	\
	FIXTURE_VARIANT_ADD(fixture, worker) { &worker };		\
	FIXTURE_VARIANT_ADD(fixture, backend_write) { &backend_write };	\
	FIXTURE_VARIANT_ADD(fixture, backend_read) { &backend_read };	\
	FIXTURE_VARIANT_ADD(fixture, send_queue) { &send_queue }

/* A channel of host A, which has put OLD on the place's disk. */
struct channel *connect_victim(const struct place *place);
/* Closes the gate or stalls the adapter, and returns the tag of a command that waits there. */
u64 reach(struct channel *ch, const struct place *place);
void hold(const struct place *place, bool held);
bool traced_abort(u64 tag, const char *state);
/* The disk holds OLD, unless the backend already had the victim's data. */
void check_medium(struct channel *ch, const struct place *place);

#endif
