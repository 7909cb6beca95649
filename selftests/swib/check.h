/* SPDX-License-Identifier: GPL-2.0 */
/*
 * swib_check: a verbs consumer that breaks each of swib's rules on purpose.
 * Reading /sys/kernel/debug/swib_check/<case> runs that case on a new rig and
 * gives "ok" or the condition that failed. guest/swib_verbs.sh sets the limits
 * that the cases expect.
 */
#ifndef SWIB_CHECK_H
#define SWIB_CHECK_H

#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

#define RIG_BYTES	SZ_16K
#define RIG_DEPTH	8
#define RIG_NO_WC	(-1)

/* One end of an RC connection. A case may change the wishes before building. */
struct rig_end {
	struct ib_cq_init_attr cq_wish;
	struct ib_qp_init_attr qp_wish;
	struct ib_qp_attr path_wish;

	struct ib_device *dev;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct ib_qp *qp;
	struct ib_mr *mr;
	u8 *buf;

	struct ib_wc wc;		/* the last one polled */
	unsigned long events;		/* a bit for each enum ib_event_type */
	atomic_t interrupts;
	int interrupt_cpu;
};

/* Port 1 of swib0 and of swib1. */
struct rig {
	struct rig_end a, b;
	struct seq_file *out;
	bool failed;
};

struct rig_case {
	const char *name;
	void (*run)(struct rig *rig);
};

extern const struct rig_case rig_cases[];

/* True if @condition holds. Otherwise the case has failed. */
#define expect(rig, condition) rig_expect(rig, condition, __LINE__, #condition)
bool rig_expect(struct rig *rig, bool ok, int line, const char *text);

int rig_create_srq(struct rig_end *end);
int rig_create_qp(struct rig_end *end);
int rig_advance(struct rig_end *end, struct rig_end *peer,
		enum ib_qp_state state);
bool rig_connect(struct rig *rig);
int rig_break(struct rig_end *end);

struct ib_sge rig_sge(struct rig_end *end, u32 offset, u32 length);
int rig_recv(struct rig_end *end, u32 length);
int rig_send(struct rig_end *end, u32 length, int flags);
int rig_rdma(struct rig_end *end, enum ib_wr_opcode opcode, struct ib_sge *sge,
	     int num_sge, u64 addr, u32 rkey);
int rig_register(struct rig_end *end, u32 offset, u32 length, int access);

int rig_poll(struct rig_end *end);
bool rig_quiet(struct rig_end *end);
bool rig_saw(struct rig_end *end, enum ib_event_type event);
bool rig_interrupted(struct rig_end *end, int count);

#endif /* SWIB_CHECK_H */
