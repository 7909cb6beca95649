// SPDX-License-Identifier: GPL-2.0
/*
 * The gate of a shared disk says whether this gateway's copy of the record is current.
 * It is one lock, on which each gateway has a reader and a writer:
 *
 *	reader:  null -> shared: load, open ... blocked: drain -> null -> ...
 *	writer:  null -> exclusive: load, change, commit -> null
 *
 * Commands are admitted only while the reader has the lock, and it lets go only when
 * their writes have ended. So a writer that has the lock knows that no gateway has a
 * write in its backend, and that each will load the record before it admits another.
 *
 * The comparer has a second lock, which keeps COMPARE AND WRITE to one gateway at a
 * time. It holds on to that until another gateway asks for it. On a strict gate the writer
 * does that job, and keeps the gate until those commands have ended, so no write comes between.
 *
 * This file uses nothing of the kernel, so selftests/host/gate_sim.c can run it.
 */

#include "gate.h"

static bool srpt_handle_busy(const struct srpt_handle *handle)
{
	return handle->wanted != handle->mode;
}

void srpt_gate_answer(struct srpt_gate *gate, enum srpt_handle_id id, enum srpt_lock_result result,
		      const struct srpt_lock_value *value)
{
	struct srpt_handle *handle = &gate->handles[id];

	if (result != SRPT_LOCK_GRANTED) {
		handle->wanted = handle->mode;
		handle->resting |= result == SRPT_LOCK_FAILED;
		return;
	}
	handle->mode = handle->wanted;
	handle->unused = handle->mode != SRPT_LOCK_NULL;
	handle->value = *value;
}

void srpt_gate_blocking(struct srpt_gate *gate, enum srpt_handle_id id)
{
	gate->handles[id].blocking = true;
}

/* These faults would not pass. To try again could spoil the record of the rightful gateways. */
static bool srpt_gate_refused(const struct srpt_gate *gate)
{
	return gate->fault == SRPT_FAULT_OTHER_DEVICE || gate->fault == SRPT_FAULT_STALE ||
	       gate->fault == SRPT_FAULT_OUTSIDER;
}

/* Called about once a second, to try again what has failed. */
void srpt_gate_tick(struct srpt_gate *gate)
{
	struct srpt_handle *reader = &gate->handles[SRPT_READER];
	int id;

	for (id = 0; id < SRPT_NR_HANDLES; id++)
		gate->handles[id].resting = false;
	if (gate->fault && !srpt_gate_refused(gate) && reader->mode == SRPT_LOCK_SHARED)
		reader->unused = true;
}

static void srpt_gate_convert(struct srpt_gate *gate, enum srpt_handle_id id,
			      enum srpt_lock_mode mode)
{
	struct srpt_handle *handle = &gate->handles[id];

	if (handle->resting)
		return;
	handle->wanted = mode;
	handle->cancelled = false;
	if (mode != SRPT_LOCK_NULL)
		handle->blocking = false;
	gate->ops->convert(gate, id, mode);
}

/* Raises the handle to @mode if it is @needed, and gives that up if not. Returns if it is up. */
static bool srpt_gate_reach(struct srpt_gate *gate, enum srpt_handle_id id,
			    enum srpt_lock_mode mode, bool needed)
{
	struct srpt_handle *handle = &gate->handles[id];

	if (handle->mode == mode)
		return !srpt_handle_busy(handle);
	if (!srpt_handle_busy(handle)) {
		if (needed)
			srpt_gate_convert(gate, id, mode);
	} else if (!needed && !handle->cancelled) {
		handle->cancelled = true;
		gate->ops->cancel(gate, id);
	}
	return false;
}

/* Reads the record, and holds it against what the lock and this gateway know of it. */
static enum srpt_fault srpt_gate_load(struct srpt_gate *gate, const struct srpt_lock_value *value,
				      bool *uneven)
{
	static const u8 no_uuid[SRPT_UUID_BYTES];
	u64 committed = be64_to_cpu(value->sequence);
	enum srpt_fault fault;

	if (memcmp(value->uuid, no_uuid, SRPT_UUID_BYTES) &&
	    memcmp(value->uuid, gate->uuid, SRPT_UUID_BYTES))
		return SRPT_FAULT_OTHER_DEVICE;
	fault = gate->ops->load(gate, gate->scratch, uneven);
	if (fault)
		return fault;
	if (gate->scratch->sequence < committed || gate->scratch->sequence < gate->sequence)
		return SRPT_FAULT_STALE;
	if (committed && gate->scratch->sequence > committed)
		return SRPT_FAULT_OUTSIDER;
	return SRPT_FAULT_NONE;
}

static void srpt_gate_adopt(struct srpt_gate *gate)
{
	gate->sequence = gate->scratch->sequence;
	gate->ops->adopt(gate, gate->scratch);
}

static void srpt_gate_fail(struct srpt_gate *gate, enum srpt_fault fault)
{
	gate->fault = fault;
	gate->ops->open(gate);
}

static void srpt_gate_refresh(struct srpt_gate *gate, const struct srpt_lock_value *value)
{
	bool uneven;
	enum srpt_fault fault = srpt_gate_load(gate, value, &uneven);

	/* A dead writer's last write may still land, so what was read may not be the last word. */
	gate->unsettled = !fault && !value->sequence;
	if (fault)
		srpt_gate_fail(gate, fault);
	if (fault || gate->unsettled)
		return;
	srpt_gate_adopt(gate);
	gate->fault = SRPT_FAULT_NONE;
	gate->open = true;
	gate->ops->open(gate);
}

static void srpt_gate_run_reader(struct srpt_gate *gate)
{
	struct srpt_handle *reader = &gate->handles[SRPT_READER];

	if (!srpt_gate_reach(gate, SRPT_READER, SRPT_LOCK_SHARED,
			     !gate->stopping && !srpt_gate_refused(gate)))
		return;
	/* Even if a writer waits already, so that a stream of changes cannot starve commands. */
	if (reader->unused && !gate->stopping && !srpt_gate_refused(gate))
		srpt_gate_refresh(gate, &reader->value);
	reader->unused = false;
	if (!reader->blocking && !gate->stopping && !srpt_gate_refused(gate))
		return;
	gate->open = false;
	if (gate->ops->drain(gate))
		srpt_gate_convert(gate, SRPT_READER, SRPT_LOCK_NULL);
}

/*
 * If the last commit may be half done, one of its writes could still land, with a
 * sequence number that is one higher. Both copies then get one that is two higher,
 * so whichever it overwrites, the other wins.
 */
static enum srpt_fault srpt_gate_change(struct srpt_gate *gate, struct srpt_lock_value *value)
{
	struct srpt_record *record = gate->scratch;
	bool uneven, unsettled = !value->sequence;
	enum srpt_fault fault = srpt_gate_load(gate, value, &uneven);

	if (fault)
		return fault;
	if (!gate->ops->change(gate, record) && !unsettled && !uneven)
		return SRPT_FAULT_NONE;

	record->sequence += unsettled ? 2 : 1;
	fault = gate->ops->commit(gate, record);
	memcpy(value->uuid, gate->uuid, SRPT_UUID_BYTES);
	value->sequence = cpu_to_be64(fault ? 0 : record->sequence);
	return fault;
}

static enum srpt_fault srpt_gate_update(struct srpt_gate *gate, struct srpt_lock_value *value)
{
	enum srpt_fault fault;

	gate->unsettled = false;
	gate->ops->begin_update(gate);
	fault = srpt_gate_refused(gate) ? gate->fault : srpt_gate_change(gate, value);
	if (fault)
		srpt_gate_fail(gate, fault);
	else
		srpt_gate_adopt(gate);
	gate->ops->end_update(gate, fault);
	return fault;
}

static bool srpt_gate_wants_compare(struct srpt_gate *gate)
{
	return !gate->stopping && gate->ops->wants_compare(gate);
}

static bool srpt_gate_needs_writer(struct srpt_gate *gate)
{
	return !srpt_gate_refused(gate) &&
	       ((gate->unsettled && !gate->stopping) || gate->ops->wants_update(gate) ||
		(gate->strict && srpt_gate_wants_compare(gate)));
}

static void srpt_gate_run_writer(struct srpt_gate *gate)
{
	struct srpt_handle *writer = &gate->handles[SRPT_WRITER];
	enum srpt_fault fault = SRPT_FAULT_NONE;

	if (!srpt_gate_reach(gate, SRPT_WRITER, SRPT_LOCK_EXCLUSIVE, srpt_gate_needs_writer(gate)))
		return;
	if (writer->unused) {
		fault = srpt_gate_update(gate, &writer->value);
		/* After a fault too, since the commands are then refused, and wait no longer. */
		if (gate->strict && srpt_gate_wants_compare(gate))
			gate->ops->open_compare(gate);
	}
	writer->unused = false;
	if (gate->strict && !gate->ops->drain_compare(gate))
		return;
	srpt_gate_convert(gate, SRPT_WRITER, SRPT_LOCK_NULL);
	/* A gateway that cannot commit must not pause the others over and over. */
	if (fault)
		writer->resting = true;
}

static void srpt_gate_run_comparer(struct srpt_gate *gate)
{
	struct srpt_handle *comparer = &gate->handles[SRPT_COMPARER];

	if (!srpt_gate_reach(gate, SRPT_COMPARER, SRPT_LOCK_EXCLUSIVE,
			     !gate->strict && srpt_gate_wants_compare(gate)))
		return;
	if (comparer->unused)
		gate->ops->open_compare(gate);
	comparer->unused = false;
	if ((comparer->blocking || gate->stopping) && gate->ops->drain_compare(gate))
		srpt_gate_convert(gate, SRPT_COMPARER, SRPT_LOCK_NULL);
}

/* Does all that can be done without waiting for a lock or a write. */
void srpt_gate_run(struct srpt_gate *gate)
{
	srpt_gate_run_reader(gate);
	srpt_gate_run_writer(gate);
	srpt_gate_run_comparer(gate);
}

/* Whether a gate that is stopping holds no lock, awaits none, and has no change left to make. */
bool srpt_gate_stopped(struct srpt_gate *gate)
{
	int id;

	for (id = 0; id < SRPT_NR_HANDLES; id++)
		if (gate->handles[id].mode || gate->handles[id].wanted)
			return false;
	return gate->stopping && !srpt_gate_needs_writer(gate);
}
