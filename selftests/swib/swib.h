/* SPDX-License-Identifier: GPL-2.0 */
/*
 * swib: two software InfiniBand adapters for test guests. Never installed.
 *
 *      swib0 (the target)                  swib1 (the initiator)
 *      node   0x0011223344550a00           node   0x0011223344550b00
 *      port 1 0x0011223344550a01 --cable1-- port 1 0x0011223344550b01
 *      port 2 0x0011223344550a02 --cable2-- port 2 0x0011223344550b02
 *
 * Each cable is a subnet and needs its own subnet manager. control.c lists the
 * run-time controls.
 *
 * There are no packets: a worker takes a request from a send queue, finds the
 * far QP and copies. Where real adapters differ, this one is as strict as the
 * strictest, so that a consumer's mistake shows here first. Its limits can give
 * it the habits of a real driver. DMA addresses are kernel pointers, or with
 * dma_bits real bus addresses.
 *
 * Locking: the wire mutex stands for the hardware, which does one thing at a
 * time. It covers port, QP and MR state, the taking end of every work queue and
 * the filling end of every CQ. The consumer's end of each ring has a spinlock
 * of its own, so posting and polling never wait for the wire. Order: the
 * control mutex, the wire mutex, one ring lock. No callback runs under a ring
 * lock, and nothing is allocated under the wire mutex.
 */
#ifndef SWIB_H
#define SWIB_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/percpu.h>
#include <linux/smp.h>
#include <linux/workqueue.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

#include "compat.h"

#define SWIB_ADAPTERS		2
#define SWIB_PORTS		2
#define SWIB_PKEYS		32
#define SWIB_MAX_SGE		32
#define SWIB_MAX_WR		32768
#define SWIB_MAX_MR_PAGES	4096
#define SWIB_MAX_MESSAGE	BIT(30)
#define SWIB_MTU		IB_MTU_2048
#define SWIB_MTU_BYTES		2048
#define SWIB_VENDOR_ID		0x001122
#define SWIB_DMA_LKEY		0x100

/* The CM attributes that can be lost: REQ, MRA, REJ, REP, RTU, DREQ, DREP. */
#define SWIB_CM_FIRST_ATTR	0x10
#define SWIB_CM_ATTRS		7

struct swib_limits {
	u32 max_qp_init_rd_atom;
	u32 max_qp_rd_atom;
	u32 max_send_sge;
	u32 max_recv_sge;
	u32 max_sge_rd;
	u32 max_qp_wr;
	u32 enomem_above_wr;
	u32 rts_fails;
	u32 max_cqe;
	u32 max_srq;
	u32 max_srq_wr;
	u32 max_inline;
	u32 cq_moderation;
	u32 comp_vectors;
	u32 dm_bit;
	u32 driver_id;
	u32 max_sgl_rd;
	u32 inline_habit;
	u32 empty_takes_sge;
	u32 last_wqe;
	u32 missed_habit;
	u32 small_wr_ids_lost;
	u32 dma_bits;
	u32 iwarp;
	u32 truncates_above;
	u32 empty_write_fails;
};

enum swib_inline_habit {
	SWIB_INLINE_WORKS,
	SWIB_INLINE_GRANTS_NONE,
	SWIB_INLINE_GRANTS_ALL,
	SWIB_INLINE_SENDS_NOTHING,
	SWIB_INLINE_LOSES_TAIL,		/* all after 32 bytes */
};

/* What arming does when the CQ is not empty. */
enum swib_missed_habit {
	SWIB_MISSED_REPORTED,
	SWIB_MISSED_INTERRUPTS,
	SWIB_MISSED_STAYS_UNARMED,	/* and is reported */
};

enum swib_counter {
	SWIB_SEND_POSTS,
	SWIB_SEND_WRS,
	SWIB_RECV_POSTS,
	SWIB_RECV_WRS,
	SWIB_SEND_COMPLETIONS,
	SWIB_RECV_COMPLETIONS,
	SWIB_INTERRUPTS,
	SWIB_HELD_INTERRUPTS,
	SWIB_INLINE_SENDS,
	SWIB_RDMA_READS,
	SWIB_RDMA_WRITES,
	SWIB_RNR_WAITS,
	SWIB_MISUSES,
	SWIB_COUNTERS
};

struct swib_counters {
	u64 value[SWIB_COUNTERS];
};

enum swib_stall {
	SWIB_STALL_NONE,
	SWIB_STALL_ALL,
	SWIB_STALL_RDMA,
};

/* Where an adapter plugs in: all that outlives its removal. */
struct swib_slot {
	char name[8];
	u64 node_guid;
	struct swib_counters __percpu *counters;
	atomic_t drop[SWIB_CM_ATTRS];

	/* Under the control mutex. */
	struct swib_dev *dev;
	struct swib_limits limits;
	struct platform_device *pdev;	/* what the DMA API maps for */
	struct device_dma_parameters dma_parms;

	/* Under the wire mutex. */
	enum swib_stall stall;
};

struct swib_settings {
	u32 retry_ms;
	u32 rnr_ms;
	bool copy_payload;
	bool log_misuse;
};

struct swib_port {
	struct swib_dev *dev;
	u8 num;
	__be64 guid;

	/* Under the wire mutex. */
	struct swib_port *far;		/* NULL while there is no link */
	struct swib_qp *mad_qp[2];
	enum ib_port_state state;
	u32 cap_mask;
	__be64 gid_prefix;
	__be64 mkey;
	u16 lid;
	u16 sm_lid;
	u8 sm_sl;
	u8 subnet_timeout;
	u16 pkeys[SWIB_PKEYS];
};

struct swib_dev {
	struct ib_device ibdev;
	struct swib_slot *slot;
	struct swib_counters __percpu *counters;
	struct swib_limits limits;
	struct swib_port ports[SWIB_PORTS];
	atomic_t srqs;
	bool registered;		/* under the wire mutex */
	bool dead;			/* likewise; posting also reads it */
};

struct swib_pd {
	struct ib_pd ibpd;
};

struct swib_ucontext {
	struct ib_ucontext ibucontext;
};

struct swib_av {
	union ib_gid dgid;
	u16 dlid;
	u8 sl;
	bool global;
};

struct swib_ah {
	struct ib_ah ibah;
	struct swib_av av;
};

struct swib_mr {
	struct ib_mr ibmr;
	struct ib_umem *umem;
	void **pages;			/* NULL: all of memory */
	u32 max_pages;
	u32 nr_pages;
	u32 index;
	bool fast_reg;

	/* The registration in force, under the wire mutex. */
	bool valid;
	u32 key;
	int access;
	u64 iova;
	u64 length;
};

/* Memory that has passed its key check. */
struct swib_span {
	void **pages;			/* NULL: @offset is a kernel address */
	unsigned long offset;
	u32 length;
};

struct swib_cqe {
	struct ib_wc wc;
	u32 sq_freed;			/* for a send: the slots that polling frees */
	bool recv;
};

struct swib_cq {
	struct ib_cq ibcq;
	struct swib_cqe *ring;
	u32 mask;
	bool serves_rc;

	spinlock_t lock;		/* covers tail */
	u32 tail;
	atomic_t armed;			/* IB_CQ_SOLICITED, IB_CQ_NEXT_COMP or 0 */

	/* Under the wire mutex. */
	u32 head;
	struct list_head fresh;		/* has entries not yet signalled */
	bool fresh_solicited;
	bool overrun;
	u16 moderation_count;
	u16 moderation_us;

	struct hrtimer timer;
	int cpu;
	struct irq_work near_interrupt;		/* raised on that CPU */
	call_single_data_t far_interrupt;	/* raised on another */
};

/*
 * A work queue. The counters run freely: freed <= taken <= posted. A slot stays
 * occupied after its request has run, until a completion for it is polled.
 */
struct swib_ring {
	void *slots;
	u32 mask;
	u32 stride;
	u32 depth;
	u32 max_sge;

	spinlock_t lock;		/* covers posted */
	u32 posted;
	u32 taken;			/* under the wire mutex */
	atomic_t freed;
};

struct swib_recv {
	u64 wr_id;
	u32 num_sge;
	struct ib_sge sge[];
};

struct swib_send {
	u64 wr_id;
	enum ib_wr_opcode opcode;
	u32 flags;
	u32 length;
	u32 num_sge;
	union {
		__be32 imm_data;
		u32 invalidate_rkey;
	};
	union {
		struct {
			u64 addr;
			u32 rkey;
		} rdma;
		struct {
			u64 iova;
			u64 length;
			u32 key;
			int access;
		} reg;
		struct {
			struct swib_av av;
			u32 qpn;
			u32 qkey;
			u16 pkey_index;
		} ud;
	};
	struct ib_sge sge[];		/* or the data, with IB_SEND_INLINE */
};

struct swib_srq {
	struct ib_srq ibsrq;
	struct swib_ring rq;
	bool failed;			/* under the wire mutex */
};

struct swib_qp {
	struct ib_qp ibqp;
	struct swib_ring sq;
	struct swib_ring own_rq;
	struct swib_ring *rq;		/* own_rq or the SRQ's */
	struct kthread_delayed_work work;
	u32 max_inline;
	bool signal_all;
	bool user;

	/* Under the wire mutex; posting also reads the state. */
	enum ib_qp_state state;
	struct swib_port *port;
	struct ib_qp_attr attr;
	struct {
		unsigned long retry_deadline;
		unsigned long rnr_until;
		u8 rnr_tries;
		bool retrying;
		bool rnr_waiting;
		bool stalled;
		bool established;
		bool last_wqe_reported;
	} run;
};

/* A UD message on its way. */
struct swib_datagram {
	struct swib_av av;
	const struct swib_span *data;
	u32 length;
	u32 src_qpn;
	u32 dest_qpn;
	u32 qkey;
	u16 pkey;
	bool solicited;
};

static inline struct swib_dev *to_swib_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct swib_dev, ibdev);
}

static inline struct swib_port *to_swib_port(struct ib_device *ibdev, u32 num)
{
	return &to_swib_dev(ibdev)->ports[num - 1];
}

static inline struct swib_qp *to_swib_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct swib_qp, ibqp);
}

static inline struct swib_cq *to_swib_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct swib_cq, ibcq);
}

static inline struct swib_srq *to_swib_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct swib_srq, ibsrq);
}

static inline struct swib_dev *swib_qp_dev(const struct swib_qp *qp)
{
	return to_swib_dev(qp->ibqp.device);
}

static inline void swib_count(struct swib_dev *dev, enum swib_counter counter,
			      u32 n)
{
	this_cpu_add(dev->counters->value[counter], n);
}

static inline void *swib_ring_slot(const struct swib_ring *ring, u32 n)
{
	return ring->slots + (size_t)(n & ring->mask) * ring->stride;
}

/* The oldest request that has not run yet, or NULL. */
static inline void *swib_ring_peek(struct swib_ring *ring)
{
	/* Pairs with the release in swib_ring_publish(). */
	if (ring->taken == smp_load_acquire(&ring->posted))
		return NULL;
	return swib_ring_slot(ring, ring->taken);
}

/* Two P_Keys match if they name one partition and one is a full member. */
static inline bool swib_pkeys_match(u16 a, u16 b)
{
	return (a & 0x7fff) && !((a ^ b) & 0x7fff) && ((a | b) & 0x8000);
}

/* main.c */
extern struct swib_slot swib_slots[SWIB_ADAPTERS];
extern struct mutex swib_control_mutex;
int swib_slot_fill(struct swib_slot *slot);
void swib_slot_empty(struct swib_slot *slot);
bool swib_cable_plugged(unsigned int cable);
void swib_cable_set(unsigned int cable, bool plugged);

/* control.c */
extern struct swib_settings swib_settings;
void swib_limits_reset(struct swib_limits *limits);
void swib_control_start(void);
void swib_control_stop(void);

/* device.c */
struct swib_dev *swib_dev_alloc(struct swib_slot *slot);
__printf(2, 3) __cold
void swib_misuse(struct swib_dev *dev, const char *fmt, ...);

/* dma.c */
int swib_dma_start(struct swib_slot *slot);
void swib_dma_stop(struct swib_slot *slot);
struct device *swib_dma_device(struct swib_slot *slot);
u64 swib_dma_to_virt(struct ib_device *ibdev, u64 addr, u32 length);

/* port.c */
extern const struct ib_device_ops swib_port_ops;
void swib_port_init(struct swib_dev *dev, u8 num);
void swib_port_event(struct swib_port *port, enum ib_event_type type);
void swib_port_set_state(struct swib_port *port, enum ib_port_state state);
u8 swib_port_phys_state(const struct swib_port *port);
struct swib_port *swib_port_route(struct swib_port *port, u16 dlid);
void swib_link_up(struct swib_port *a, struct swib_port *b);
void swib_link_down(struct swib_port *port);

/* sma.c */
extern const struct ib_device_ops swib_sma_ops;
void swib_sma_send_trap(struct swib_port *port);

/* cq.c */
extern const struct ib_device_ops swib_cq_ops;
struct ib_wc *swib_cq_add(struct swib_qp *qp, bool recv, u64 wr_id,
			  enum ib_wc_status status);
void swib_cq_commit(struct ib_cq *ibcq, bool solicited);
void swib_cq_purge(struct ib_cq *ibcq, struct swib_qp *qp);
void swib_cq_signal_all(void);

/* mr.c */
extern const struct ib_device_ops swib_mr_ops;
bool swib_mr_register(struct swib_qp *qp, const struct swib_send *send);
bool swib_mr_invalidate(struct swib_qp *qp, u32 key);
bool swib_map_remote(struct swib_qp *qp, const struct swib_send *send,
		     int access, struct swib_span *span);
bool swib_map_send(struct swib_qp *qp, struct swib_send *send,
		   struct swib_span *spans);
enum ib_wc_status swib_map_recv(struct swib_qp *qp,
				const struct swib_recv *recv, u32 length,
				struct swib_span *spans);
void swib_copy(const struct swib_span *to, u32 skip,
	       const struct swib_span *from, u32 length);

/* qp.c */
extern const struct ib_device_ops swib_qp_ops;
extern struct xarray swib_qps;

/* queue.c */
extern const struct ib_device_ops swib_queue_ops;
int swib_ring_alloc(struct swib_ring *ring, u32 depth, u32 max_sge,
		    size_t slot_bytes);
void swib_ring_free(struct swib_ring *ring);
void swib_ring_reset(struct swib_ring *ring);

/* wire.c */
extern struct kthread_worker swib_worker;
void swib_wire_lock(void);
void swib_wire_unlock(void);
void swib_wire_assert_held(void);
void swib_qp_work(struct kthread_work *work);
void swib_qp_event(struct swib_qp *qp, enum ib_event_type type);
void swib_qp_fail(struct swib_qp *qp);
void swib_send_complete(struct swib_qp *qp, const struct swib_send *send,
			enum ib_wc_status status);
void swib_break(struct swib_dev *dev, bool only_srqs);
void swib_stall_set(struct swib_slot *slot, enum swib_stall stall);
unsigned int swib_stall_count(struct swib_slot *slot);

static inline void swib_qp_wake(struct swib_qp *qp, unsigned long delay)
{
	kthread_queue_delayed_work(&swib_worker, &qp->work, delay);
}

/* rc.c */
void swib_rc_run(struct swib_qp *qp);

/* ud.c */
extern const struct ib_device_ops swib_ud_ops;
void swib_ud_run(struct swib_qp *qp);
void swib_ud_transmit(struct swib_port *port, const struct swib_datagram *dg);

#endif /* SWIB_H */
