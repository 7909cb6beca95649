// SPDX-License-Identifier: GPL-2.0
/* The rig that swib_check's cases run on, and the files that run them. */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/iopoll.h>
#include <linux/module.h>

#include "check.h"

#define RIG_STEP_US	1000
#define RIG_PATIENCE_US	(20 * USEC_PER_SEC)
#define RIG_QUIET_MS	100

static struct dentry *rig_debugfs;

/* swib0 and swib1, while they are present. */
static DEFINE_XARRAY(rig_devices);

static int rig_add_device(struct ib_device *dev)
{
	unsigned int index;

	if (sscanf(dev_name(&dev->dev), "swib%u", &index) != 1)
		return -EOPNOTSUPP;
	return xa_insert(&rig_devices, index, dev, GFP_KERNEL);
}

static void rig_remove_device(struct ib_device *dev, void *unused)
{
	xa_cmpxchg(&rig_devices, 0, dev, NULL, 0);
	xa_cmpxchg(&rig_devices, 1, dev, NULL, 0);
}

static struct ib_client rig_client = {
	.name = KBUILD_MODNAME,
	.add = rig_add_device,
	.remove = rig_remove_device,
};

static struct ib_device *rig_get_device(unsigned int index)
{
	struct ib_device *dev;

	xa_lock(&rig_devices);
	dev = xa_load(&rig_devices, index);
	if (dev && !ib_device_try_get(dev))
		dev = NULL;
	xa_unlock(&rig_devices);
	return dev;
}

bool rig_expect(struct rig *rig, bool ok, int line, const char *text)
{
	if (!ok) {
		seq_printf(rig->out, "line %d: not true: %s\n", line, text);
		rig->failed = true;
	}
	return ok;
}

static void rig_event(struct ib_event *event, void *context)
{
	struct rig_end *end = context;

	set_bit(event->event, &end->events);
}

static void rig_interrupt(struct ib_cq *cq, void *context)
{
	struct rig_end *end = context;

	WRITE_ONCE(end->interrupt_cpu, smp_processor_id());
	atomic_inc(&end->interrupts);
}

static int rig_open(struct rig_end *end, unsigned int index)
{
	struct ib_pd *pd;

	end->cq_wish.cqe = 4 * RIG_DEPTH;
	end->qp_wish = (struct ib_qp_init_attr){
		.event_handler = rig_event,
		.qp_context = end,
		.cap.max_send_wr = RIG_DEPTH,
		.cap.max_recv_wr = RIG_DEPTH,
		.cap.max_send_sge = 3,
		.cap.max_recv_sge = 1,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
	};
	end->path_wish = (struct ib_qp_attr){
		.qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
		.port_num = 1,
		.path_mtu = IB_MTU_1024,
		.max_rd_atomic = 2,
		.max_dest_rd_atomic = 2,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	end->buf = (u8 *)__get_free_pages(GFP_KERNEL | __GFP_ZERO,
					  get_order(RIG_BYTES));
	if (!end->buf)
		return -ENOMEM;
	end->dev = rig_get_device(index);
	if (!end->dev)
		return -ENODEV;
	pd = ib_alloc_pd(end->dev, 0);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	end->pd = pd;
	return 0;
}

static void rig_close(struct rig_end *end)
{
	if (end->qp)
		ib_destroy_qp(end->qp);
	if (end->mr)
		ib_dereg_mr(end->mr);
	if (end->srq)
		ib_destroy_srq(end->srq);
	if (end->cq)
		ib_destroy_cq(end->cq);
	if (end->pd)
		ib_dealloc_pd(end->pd);
	if (end->dev)
		ib_device_put(end->dev);
	free_pages((unsigned long)end->buf, get_order(RIG_BYTES));
}

int rig_create_srq(struct rig_end *end)
{
	struct ib_srq_init_attr init = {
		.attr = { .max_wr = RIG_DEPTH, .max_sge = 1 },
	};
	struct ib_srq *srq = ib_create_srq(end->pd, &init);

	if (IS_ERR(srq))
		return PTR_ERR(srq);
	end->srq = srq;
	return 0;
}

int rig_create_qp(struct rig_end *end)
{
	struct ib_qp *qp;
	struct ib_cq *cq;

	if (!end->cq) {
		cq = ib_create_cq(end->dev, rig_interrupt, rig_event, end,
				  &end->cq_wish);
		if (IS_ERR(cq))
			return PTR_ERR(cq);
		end->cq = cq;
	}

	end->qp_wish.send_cq = end->cq;
	end->qp_wish.recv_cq = end->cq;
	end->qp_wish.srq = end->srq;
	qp = ib_create_qp(end->pd, &end->qp_wish);
	if (IS_ERR(qp))
		return PTR_ERR(qp);
	end->qp = qp;
	return 0;
}

/* Take one step towards RTS. */
int rig_advance(struct rig_end *end, struct rig_end *peer, enum ib_qp_state state)
{
	static const int masks[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN |
			       IB_QP_RQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC |
			       IB_QP_MIN_RNR_TIMER,
		[IB_QPS_RTS] = IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			       IB_QP_SQ_PSN | IB_QP_MAX_QP_RD_ATOMIC,
	};
	struct ib_qp_attr attr = end->path_wish;
	struct ib_port_attr port;
	int ret;

	ret = ib_query_port(peer->dev, 1, &port);
	if (ret)
		return ret;

	attr.qp_state = state;
	attr.dest_qp_num = peer->qp->qp_num;
	attr.ah_attr.type = RDMA_AH_ATTR_TYPE_IB;
	rdma_ah_set_port_num(&attr.ah_attr, 1);
	rdma_ah_set_dlid(&attr.ah_attr, port.lid);
	return ib_modify_qp(end->qp, &attr, IB_QP_STATE | masks[state]);
}

bool rig_connect(struct rig *rig)
{
	int ret = rig_create_qp(&rig->a) ?: rig_create_qp(&rig->b);
	enum ib_qp_state state;

	for (state = IB_QPS_INIT; state <= IB_QPS_RTS && !ret; state++)
		ret = rig_advance(&rig->a, &rig->b, state) ?:
		      rig_advance(&rig->b, &rig->a, state);
	return rig_expect(rig, !ret, __LINE__, "the rig connects");
}

int rig_break(struct rig_end *end)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	return ib_modify_qp(end->qp, &attr, IB_QP_STATE);
}

/* swib's DMA addresses are kernel pointers, so nothing needs mapping. */
struct ib_sge rig_sge(struct rig_end *end, u32 offset, u32 length)
{
	return (struct ib_sge){
		.addr = (uintptr_t)end->buf + offset,
		.length = length,
		.lkey = end->pd->local_dma_lkey,
	};
}

int rig_recv(struct rig_end *end, u32 length)
{
	struct ib_sge sge = rig_sge(end, 0, length);
	struct ib_recv_wr wr = { .sg_list = &sge, .num_sge = 1 };

	return end->srq ? ib_post_srq_recv(end->srq, &wr, NULL) :
			  ib_post_recv(end->qp, &wr, NULL);
}

int rig_send(struct rig_end *end, u32 length, int flags)
{
	struct ib_sge sge = rig_sge(end, 0, length);
	struct ib_send_wr wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IB_WR_SEND,
		.send_flags = flags,
	};

	return ib_post_send(end->qp, &wr, NULL);
}

/* Return the error of the post, or else the status of the completion. */
int rig_rdma(struct rig_end *end, enum ib_wr_opcode opcode, struct ib_sge *sge,
	     int num_sge, u64 addr, u32 rkey)
{
	struct ib_rdma_wr wr = {
		.wr.sg_list = sge,
		.wr.num_sge = num_sge,
		.wr.opcode = opcode,
		.wr.send_flags = IB_SEND_SIGNALED,
		.remote_addr = addr,
		.rkey = rkey,
	};

	return ib_post_send(end->qp, &wr.wr, NULL) ?: rig_poll(end);
}

/* Fast-register part of the buffer as end->mr. Returns like rig_rdma(). */
int rig_register(struct rig_end *end, u32 offset, u32 length, int access)
{
	struct ib_reg_wr wr = {
		.wr.opcode = IB_WR_REG_MR,
		.wr.send_flags = IB_SEND_SIGNALED,
		.access = access,
	};
	struct scatterlist sg;

	wr.mr = ib_alloc_mr(end->pd, IB_MR_TYPE_MEM_REG, RIG_BYTES / PAGE_SIZE);
	if (IS_ERR(wr.mr))
		return PTR_ERR(wr.mr);
	end->mr = wr.mr;

	sg_init_one(&sg, end->buf + offset, length);
	if (ib_dma_map_sg(end->dev, &sg, 1, DMA_BIDIRECTIONAL) != 1 ||
	    ib_map_mr_sg(wr.mr, &sg, 1, NULL, PAGE_SIZE) != 1)
		return -EIO;

	wr.key = wr.mr->rkey;
	return ib_post_send(end->qp, &wr.wr, NULL) ?: rig_poll(end);
}

/* Wait for a completion and return its status, or RIG_NO_WC. */
int rig_poll(struct rig_end *end)
{
	int n;

	if (read_poll_timeout(ib_poll_cq, n, n, RIG_STEP_US, RIG_PATIENCE_US,
			      false, end->cq, 1, &end->wc))
		return RIG_NO_WC;
	return end->wc.status;
}

/* Whether nothing completes for a while. */
bool rig_quiet(struct rig_end *end)
{
	msleep(RIG_QUIET_MS);
	return !ib_poll_cq(end->cq, 1, &end->wc);
}

bool rig_saw(struct rig_end *end, enum ib_event_type event)
{
	bool seen;

	return !read_poll_timeout(test_bit, seen, seen, RIG_STEP_US,
				  RIG_PATIENCE_US, false, event, &end->events);
}

bool rig_interrupted(struct rig_end *end, int count)
{
	int n;

	return !read_poll_timeout(atomic_read, n, n == count, RIG_STEP_US,
				  RIG_PATIENCE_US, false, &end->interrupts);
}

static int rig_case_show(struct seq_file *out, void *unused)
{
	const struct rig_case *test = out->private;
	struct rig *rig = kzalloc(sizeof(*rig), GFP_KERNEL);
	int ret;

	if (!rig)
		return -ENOMEM;

	rig->out = out;
	ret = rig_open(&rig->a, 0) ?: rig_open(&rig->b, 1);
	if (!ret)
		test->run(rig);
	if (!ret && !rig->failed)
		seq_puts(out, "ok\n");

	rig_close(&rig->b);
	rig_close(&rig->a);
	kfree(rig);
	return ret;
}
DEFINE_SHOW_ATTRIBUTE(rig_case);

static int __init rig_init(void)
{
	const struct rig_case *test;
	int ret;

	ret = ib_register_client(&rig_client);
	if (ret)
		return ret;
	rig_debugfs = debugfs_create_dir("swib_check", NULL);
	for (test = rig_cases; test->name; test++)
		debugfs_create_file(test->name, 0400, rig_debugfs, (void *)test,
				    &rig_case_fops);
	return 0;
}

static void __exit rig_exit(void)
{
	debugfs_remove(rig_debugfs);
	ib_unregister_client(&rig_client);
}

module_init(rig_init);
module_exit(rig_exit);
MODULE_DESCRIPTION("Checks that swib enforces its rules");
MODULE_LICENSE("GPL");
