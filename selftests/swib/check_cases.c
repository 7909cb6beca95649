// SPDX-License-Identifier: GPL-2.0
/* The cases of swib_check. End a is the small adapter; end b has no SRQ. */
#include <linux/random.h>

#include "check.h"

#define REMOTE_RW	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | \
			 IB_ACCESS_REMOTE_WRITE)
#define SMALL_INLINE	64
#define SMALL_ENOMEM	100

static void data_crosses_pages_and_entries(struct rig *rig)
{
	struct rig_end *a = &rig->a, *b = &rig->b;
	struct ib_sge sge[] = { rig_sge(a, 0, 5000), rig_sge(a, 6000, 3000) };

	if (!rig_connect(rig) ||
	    !expect(rig, !rig_register(b, 100, 8000, REMOTE_RW)))
		return;

	get_random_bytes(a->buf, RIG_BYTES);
	expect(rig, !rig_rdma(a, IB_WR_RDMA_WRITE, sge, 2, b->mr->iova, b->mr->rkey));
	expect(rig, !memcmp(b->buf + 100, a->buf, 5000));
	expect(rig, !memcmp(b->buf + 5100, a->buf + 6000, 3000));
	expect(rig, !memchr_inv(b->buf, 0, 100));
	expect(rig, !memchr_inv(b->buf + 8100, 0, RIG_BYTES - 8100));

	get_random_bytes(b->buf, RIG_BYTES);
	expect(rig, !rig_rdma(a, IB_WR_RDMA_READ, sge, 2, b->mr->iova, b->mr->rkey));
	expect(rig, !memcmp(b->buf + 100, a->buf, 5000));
	expect(rig, !memcmp(b->buf + 5100, a->buf + 6000, 3000));
}

static int create_with(struct rig_end *end, u32 *field, u32 value)
{
	u32 usual = *field;
	int ret;

	*field = value;
	ret = rig_create_qp(end);
	*field = usual;
	return ret;
}

static void oversized_queues_are_refused(struct rig *rig)
{
	struct rig_end *a = &rig->a;
	const struct ib_device_attr *max = &a->dev->attrs;
	struct ib_qp_cap *cap = &a->qp_wish.cap;

	expect(rig, create_with(a, &a->cq_wish.cqe, max->max_cqe + 1) == -EINVAL);
	expect(rig, create_with(a, &cap->max_send_wr, max->max_qp_wr + 1) == -EINVAL);
	expect(rig, create_with(a, &cap->max_recv_wr, max->max_qp_wr + 1) == -EINVAL);
	expect(rig, create_with(a, &cap->max_send_sge, max->max_send_sge + 1) == -EINVAL);
	expect(rig, create_with(a, &cap->max_recv_sge, max->max_recv_sge + 1) == -EINVAL);
	expect(rig, create_with(a, &cap->max_inline_data, SMALL_INLINE + 1) == -EINVAL);
	expect(rig, create_with(a, &cap->max_send_wr, SMALL_ENOMEM + 1) == -ENOMEM);
	expect(rig, !create_with(a, &cap->max_send_wr, SMALL_ENOMEM));
	expect(rig, rig_create_srq(&rig->b) == -EOPNOTSUPP);
}

static void excess_read_depth_fails_modify_qp(struct rig *rig)
{
	struct rig_end *a = &rig->a, *b = &rig->b;

	if (!expect(rig, !rig_create_qp(a) && !rig_create_qp(b)))
		return;

	expect(rig, !rig_advance(a, b, IB_QPS_INIT));
	a->path_wish.max_dest_rd_atomic = a->dev->attrs.max_qp_rd_atom + 1;
	expect(rig, rig_advance(a, b, IB_QPS_RTR) == -EINVAL);
	a->path_wish.max_dest_rd_atomic--;
	expect(rig, !rig_advance(a, b, IB_QPS_RTR));
	expect(rig, rig_send(a, 1, 0) == -EINVAL);
	a->path_wish.max_rd_atomic = a->dev->attrs.max_qp_init_rd_atom + 1;
	expect(rig, rig_advance(a, b, IB_QPS_RTS) == -EINVAL);
	a->path_wish.max_rd_atomic--;
	expect(rig, !rig_advance(a, b, IB_QPS_RTS));
}

static void reads_beyond_the_peers_resources_fail(struct rig *rig)
{
	struct ib_rdma_wr second = { .wr.opcode = IB_WR_RDMA_READ };
	struct ib_rdma_wr first = second;

	rig->b.path_wish.max_dest_rd_atomic = 1;
	if (!rig_connect(rig))
		return;

	expect(rig, !rig_rdma(&rig->a, IB_WR_RDMA_READ, NULL, 0, 0, 0));
	first.wr.next = &second.wr;
	expect(rig, !ib_post_send(rig->a.qp, &first.wr, NULL));
	expect(rig, rig_poll(&rig->a) == IB_WC_REM_INV_REQ_ERR);
	expect(rig, rig_saw(&rig->b, IB_EVENT_QP_REQ_ERR));
}

static void reads_have_their_own_entry_limit(struct rig *rig)
{
	struct ib_sge sge[4] = {};

	if (!rig_connect(rig))
		return;

	expect(rig, rig_rdma(&rig->a, IB_WR_RDMA_WRITE, sge, 4, 0, 0) == -EINVAL);
	expect(rig, !rig_rdma(&rig->a, IB_WR_RDMA_WRITE, sge, 3, 0, 0));
	expect(rig, rig_rdma(&rig->a, IB_WR_RDMA_READ, sge, 3, 0, 0) == -EINVAL);
	expect(rig, !rig_rdma(&rig->a, IB_WR_RDMA_READ, sge, 2, 0, 0));
}

static void only_polling_frees_queue_slots(struct rig *rig)
{
	struct rig_end *a = &rig->a, *b = &rig->b;
	int i;

	if (!rig_connect(rig))
		return;

	for (i = 1; i <= RIG_DEPTH; i++) {
		expect(rig, !rig_recv(b, 1));
		expect(rig, !rig_send(a, 1, i == RIG_DEPTH ? IB_SEND_SIGNALED : 0));
	}
	expect(rig, rig_recv(b, 1) == -ENOMEM);
	for (i = 0; i < RIG_DEPTH; i++)
		expect(rig, !rig_poll(b));
	expect(rig, !rig_recv(b, 1));

	expect(rig, rig_send(a, 1, 0) == -ENOMEM);
	expect(rig, !rig_poll(a) && a->wc.opcode == IB_WC_SEND);
	for (i = 0; i < RIG_DEPTH; i++)
		expect(rig, !rig_send(a, 1, 0));
}

static void cq_overrun_is_fatal(struct rig *rig)
{
	int i;

	rig->a.cq_wish.cqe = 3;
	if (!rig_connect(rig))
		return;

	for (i = 0; i < 4; i++)
		expect(rig, !rig_recv(&rig->b, 1) &&
		       !rig_send(&rig->a, 1, IB_SEND_SIGNALED));
	expect(rig, rig_saw(&rig->a, IB_EVENT_CQ_ERR));
	expect(rig, rig_saw(&rig->a, IB_EVENT_QP_FATAL));
}

/* Write 512 bytes at @offset into a region of 1024, with @key_delta added. */
static void expect_refused_write(struct rig *rig, int offset, u32 key_delta)
{
	struct rig_end *a = &rig->a, *b = &rig->b;
	struct ib_sge sge = rig_sge(a, 0, 512);
	int status;

	memset(a->buf, 0xa5, RIG_BYTES);
	status = rig_rdma(a, IB_WR_RDMA_WRITE, &sge, 1, b->mr->iova + offset,
			  b->mr->rkey + key_delta);
	expect(rig, status == IB_WC_REM_ACCESS_ERR);
	expect(rig, rig_saw(b, IB_EVENT_QP_ACCESS_ERR));
	expect(rig, !memchr_inv(b->buf, 0, RIG_BYTES));
}

static bool offer_region(struct rig *rig, int access)
{
	return rig_connect(rig) &&
	       expect(rig, !rig_register(&rig->b, 512, 1024, access));
}

static void write_past_a_region_is_refused(struct rig *rig)
{
	if (offer_region(rig, REMOTE_RW))
		expect_refused_write(rig, 513, 0);
}

static void write_before_a_region_is_refused(struct rig *rig)
{
	if (offer_region(rig, REMOTE_RW))
		expect_refused_write(rig, -1, 0);
}

static void write_with_a_wrong_key_is_refused(struct rig *rig)
{
	if (offer_region(rig, REMOTE_RW))
		expect_refused_write(rig, 0, 1);
}

static void write_to_a_read_only_region_is_refused(struct rig *rig)
{
	if (offer_region(rig, IB_ACCESS_REMOTE_READ))
		expect_refused_write(rig, 0, 0);
}

static void write_after_invalidation_is_refused(struct rig *rig)
{
	struct ib_send_wr wr = {
		.opcode = IB_WR_LOCAL_INV,
		.send_flags = IB_SEND_SIGNALED,
	};

	if (!offer_region(rig, REMOTE_RW))
		return;

	wr.ex.invalidate_rkey = rig->b.mr->rkey;
	expect(rig, !ib_post_send(rig->b.qp, &wr, NULL) && !rig_poll(&rig->b));
	expect_refused_write(rig, 0, 0);
}

static void local_key_is_checked(struct rig *rig)
{
	struct ib_sge sge = rig_sge(&rig->a, 0, 1);
	int status;

	if (!offer_region(rig, REMOTE_RW))
		return;

	sge.lkey = rig->b.mr->lkey;
	status = rig_rdma(&rig->a, IB_WR_RDMA_WRITE, &sge, 1, rig->b.mr->iova,
			  rig->b.mr->rkey);
	expect(rig, status == IB_WC_LOC_PROT_ERR);
}

static void send_longer_than_its_receive_fails(struct rig *rig)
{
	if (!rig_connect(rig))
		return;

	expect(rig, !rig_recv(&rig->b, 99) && !rig_send(&rig->a, 100, 0));
	expect(rig, rig_poll(&rig->b) == IB_WC_LOC_LEN_ERR);
	expect(rig, rig_poll(&rig->a) == IB_WC_REM_INV_REQ_ERR);
}

static void error_state_flushes_everything(struct rig *rig)
{
	struct rig_end *a = &rig->a;
	int i;

	if (!rig_connect(rig))
		return;

	expect(rig, !rig_recv(a, 1) && !rig_send(a, 1, 0) && !rig_send(a, 1, 0));
	expect(rig, !rig_break(a));
	for (i = 0; i < 3; i++)
		expect(rig, rig_poll(a) == IB_WC_WR_FLUSH_ERR);
	expect(rig, !rig_recv(a, 1) && rig_poll(a) == IB_WC_WR_FLUSH_ERR);
	expect(rig, !rig_send(a, 1, 0) && rig_poll(a) == IB_WC_WR_FLUSH_ERR);
	expect(rig, rig_quiet(a));
}

static void srq_reports_its_last_wqe(struct rig *rig)
{
	struct rig_end *a = &rig->a;

	if (!expect(rig, !rig_create_srq(a)) || !rig_connect(rig))
		return;

	expect(rig, !rig_recv(a, 8) && !rig_recv(a, 8) && !rig_send(&rig->b, 5, 0));
	expect(rig, !rig_poll(a) && a->wc.byte_len == 5 && a->wc.qp == a->qp);
	expect(rig, !a->events && !rig_break(a));
	expect(rig, rig_saw(a, IB_EVENT_QP_LAST_WQE_REACHED));
	expect(rig, rig_quiet(a));
}

static void first_message_in_rtr_is_reported(struct rig *rig)
{
	struct rig_end *a = &rig->a, *b = &rig->b;

	if (!expect(rig, !rig_create_qp(a) && !rig_create_qp(b)))
		return;

	expect(rig, !rig_advance(a, b, IB_QPS_INIT) && !rig_advance(a, b, IB_QPS_RTR));
	expect(rig, !rig_advance(b, a, IB_QPS_INIT) && !rig_advance(b, a, IB_QPS_RTR));
	expect(rig, !rig_advance(b, a, IB_QPS_RTS));
	expect(rig, !rig_recv(a, 1) && !rig_send(b, 1, 0) && !rig_poll(a));
	expect(rig, rig_saw(a, IB_EVENT_COMM_EST));
}

/* The send waits for a receive, and its buffer changes meanwhile. */
static void expect_late_send(struct rig *rig, int flags, u8 expected)
{
	struct rig_end *a = &rig->a, *b = &rig->b;

	a->buf[0] = 1;
	expect(rig, !rig_send(a, SMALL_INLINE, flags | IB_SEND_SIGNALED));
	a->buf[0] = 2;
	expect(rig, rig_quiet(a));
	expect(rig, !rig_recv(b, SMALL_INLINE) && !rig_poll(b) && !rig_poll(a));
	expect(rig, b->buf[0] == expected);
}

static void only_inline_data_is_copied_at_post(struct rig *rig)
{
	rig->a.qp_wish.cap.max_inline_data = SMALL_INLINE;
	if (!rig_connect(rig))
		return;

	expect_late_send(rig, 0, 2);
	expect_late_send(rig, IB_SEND_INLINE, 1);
	expect(rig, rig_send(&rig->a, SMALL_INLINE + 1, IB_SEND_INLINE) == -ENOMEM);
}

static void rnr_retries_run_out(struct rig *rig)
{
	rig->a.path_wish.rnr_retry = 2;
	if (rig_connect(rig))
		expect(rig, !rig_send(&rig->a, 1, 0) &&
		       rig_poll(&rig->a) == IB_WC_RNR_RETRY_EXC_ERR);
}

static void dead_peer_exhausts_retries(struct rig *rig)
{
	if (rig_connect(rig))
		expect(rig, !rig_break(&rig->b) && !rig_send(&rig->a, 1, 0) &&
		       rig_poll(&rig->a) == IB_WC_RETRY_EXC_ERR);
}

static bool send_to_a(struct rig *rig)
{
	return !rig_recv(&rig->a, 1) && !rig_send(&rig->b, 1, IB_SEND_SIGNALED) &&
	       !rig_poll(&rig->b);
}

static void interrupt_needs_arming_and_follows_its_vector(struct rig *rig)
{
	struct rig_end *a = &rig->a;

	a->cq_wish.comp_vector = 1;
	if (!rig_connect(rig))
		return;

	expect(rig, send_to_a(rig) && rig_quiet(&rig->b) && rig_interrupted(a, 0));
	expect(rig, ib_req_notify_cq(a->cq, IB_CQ_NEXT_COMP |
				     IB_CQ_REPORT_MISSED_EVENTS) > 0);
	expect(rig, send_to_a(rig) && rig_interrupted(a, 1));
	expect(rig, send_to_a(rig) && rig_quiet(&rig->b) && rig_interrupted(a, 1));
	expect(rig, READ_ONCE(a->interrupt_cpu) == 1 % num_online_cpus());
}

static void moderation_delays_the_interrupt(struct rig *rig)
{
	struct rig_end *a = &rig->a;
	ktime_t start;

	if (!rig_connect(rig))
		return;

	expect(rig, !rdma_set_cq_moderation(a->cq, 4, 60000));
	ib_req_notify_cq(a->cq, IB_CQ_NEXT_COMP);
	start = ktime_get();
	expect(rig, send_to_a(rig) && rig_interrupted(a, 1));
	expect(rig, ktime_us_delta(ktime_get(), start) >= 60000);
}

#define CASE(function) { #function, function }

const struct rig_case rig_cases[] = {
	CASE(data_crosses_pages_and_entries),
	CASE(oversized_queues_are_refused),
	CASE(excess_read_depth_fails_modify_qp),
	CASE(reads_beyond_the_peers_resources_fail),
	CASE(reads_have_their_own_entry_limit),
	CASE(only_polling_frees_queue_slots),
	CASE(cq_overrun_is_fatal),
	CASE(write_past_a_region_is_refused),
	CASE(write_before_a_region_is_refused),
	CASE(write_with_a_wrong_key_is_refused),
	CASE(write_to_a_read_only_region_is_refused),
	CASE(write_after_invalidation_is_refused),
	CASE(local_key_is_checked),
	CASE(send_longer_than_its_receive_fails),
	CASE(error_state_flushes_everything),
	CASE(srq_reports_its_last_wqe),
	CASE(first_message_in_rtr_is_reported),
	CASE(only_inline_data_is_copied_at_post),
	CASE(rnr_retries_run_out),
	CASE(dead_peer_exhausts_retries),
	CASE(interrupt_needs_arming_and_follows_its_vector),
	CASE(moderation_delays_the_interrupt),
	{}
};
