/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_GATE_H
#define SRPT_GATE_H

#include "srpt_record.h"

enum srpt_lock_mode {
	SRPT_LOCK_NULL,
	SRPT_LOCK_SHARED,
	SRPT_LOCK_EXCLUSIVE,
};

/*
 * What the gate's lock says of the last commit. All zeroes say nothing, which is how
 * a new lock starts, and how one reads whose writer has died.
 */
struct srpt_lock_value {
	u8 uuid[SRPT_UUID_BYTES];
	__be64 sequence;	/* 0 if a commit may have been left half done */
	u8 reserved[8];
};

/* A gateway's handles. The first two are on the disk's gate, the last on a lock of its own. */
enum srpt_handle_id {
	SRPT_READER,
	SRPT_WRITER,
	SRPT_COMPARER,
	SRPT_NR_HANDLES
};

enum srpt_lock_result {
	SRPT_LOCK_GRANTED,
	SRPT_LOCK_CANCELLED,
	SRPT_LOCK_FAILED,
};

struct srpt_handle {
	enum srpt_lock_mode mode;
	enum srpt_lock_mode wanted;	/* differs from @mode while a conversion is under way */
	bool cancelled;			/* that conversion */
	bool unused;			/* It has been raised, and nothing has been done yet. */
	bool blocking;			/* Somebody waits for it to be lowered. */
	bool resting;			/* After a failure, it is not converted until the tick. */
	struct srpt_lock_value value;
};

struct srpt_gate;

struct srpt_gate_ops {
	/*
	 * Each conversion is to or from SRPT_LOCK_NULL, and gets one srpt_gate_answer(),
	 * also after a cancel. Those that raise a lock are granted in the order of their
	 * arrival. Lowering an exclusive lock stores the handle's value.
	 */
	void (*convert)(struct srpt_gate *gate, enum srpt_handle_id id, enum srpt_lock_mode mode);
	void (*cancel)(struct srpt_gate *gate, enum srpt_handle_id id);

	/* @load also says whether the record's two copies differ. */
	enum srpt_fault (*load)(struct srpt_gate *gate, struct srpt_record *record, bool *uneven);
	enum srpt_fault (*commit)(struct srpt_gate *gate, const struct srpt_record *record);

	/* Makes @record the gateway's copy, and may then spoil it. The gate is closed. */
	void (*adopt)(struct srpt_gate *gate, struct srpt_record *record);
	/* Admits commands, or with @gate->fault set refuses them. */
	void (*open)(struct srpt_gate *gate);
	/* Admits no more commands, and returns whether all writes have ended. It is polled. */
	bool (*drain)(struct srpt_gate *gate);

	/*
	 * An update takes the changes that are waiting, makes them unless the record
	 * cannot be read, and answers them. @change returns whether it changed @record.
	 */
	bool (*wants_update)(struct srpt_gate *gate);
	void (*begin_update)(struct srpt_gate *gate);
	bool (*change)(struct srpt_gate *gate, struct srpt_record *record);
	void (*end_update)(struct srpt_gate *gate, enum srpt_fault fault);

	/* Like @wants_update, @open and @drain, for COMPARE AND WRITE. */
	bool (*wants_compare)(struct srpt_gate *gate);
	void (*open_compare)(struct srpt_gate *gate);
	bool (*drain_compare)(struct srpt_gate *gate);
};

/* One thread at a time uses it. Its owner fills the first four fields, and zeroes the rest. */
struct srpt_gate {
	const struct srpt_gate_ops *ops;
	const u8 *uuid;			/* of the state device */
	struct srpt_record *scratch;
	bool strict;			/* COMPARE AND WRITE takes the gate itself. */

	struct srpt_handle handles[SRPT_NR_HANDLES];
	u64 sequence;			/* of the gateway's copy */
	enum srpt_fault fault;		/* why commands are refused */
	bool open;
	bool unsettled;			/* The reader waits for an update to settle the record. */
	bool stopping;			/* The owner sets this. */
};

/* These three only take note. srpt_gate_run() must follow them, and any change that ops report. */
void srpt_gate_answer(struct srpt_gate *gate, enum srpt_handle_id id, enum srpt_lock_result result,
		      const struct srpt_lock_value *value);
void srpt_gate_blocking(struct srpt_gate *gate, enum srpt_handle_id id);
void srpt_gate_tick(struct srpt_gate *gate);

void srpt_gate_run(struct srpt_gate *gate);
bool srpt_gate_stopped(struct srpt_gate *gate);

#endif /* SRPT_GATE_H */
