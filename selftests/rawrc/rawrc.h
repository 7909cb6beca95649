/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWRC_H
#define RAWRC_H

#include <linux/scatterlist.h>
#include <rdma/ib_verbs.h>

#include "rawrc_abi.h"

#define RAWRC_SENDS	128
#define RAWRC_RECEIVES	128

struct rawrc_conn;

struct rawrc_cm_ops {
	int (*connect)(struct rawrc_conn *conn, const struct rawrc_connect *args);
	int (*qp_attr)(void *id, struct ib_qp_attr *attr, int *mask);
	int (*confirm)(void *id);
	int (*reject)(void *id, u8 reason);
	int (*delay)(void *id);
	int (*disconnect)(void *id, const struct rawrc_farewell *farewell);
	void (*destroy)(void *id);
};

extern const struct rawrc_cm_ops rawrc_ib_ops, rawrc_rdma_ops;

/* Members are set as they are made, and closing the file undoes whatever is set. */
struct rawrc_conn {
	/* Covers every step but waiting for an event. */
	struct mutex lock;
	const struct rawrc_cm_ops *cm;
	void *id;
	struct ib_device *device;
	u32 port;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	struct rawrc_receive *receives;
	void *memory;
	struct sg_table pages;
	struct ib_mr *mr;
	struct ib_cqe registered;
	bool ready;

	wait_queue_head_t wait;
	atomic_t sends;
	atomic_t failed;
	/* Covers @events. */
	spinlock_t events_lock;
	struct list_head events;
};

/* main.c */
int rawrc_use_device(struct rawrc_conn *conn, const char *name, u32 port);
void rawrc_event_add(struct rawrc_conn *conn, struct rawrc_event *event, const void *data,
		     size_t len);
int rawrc_event_wait(struct rawrc_conn *conn, struct rawrc_event *event);

/* queue.c */
int rawrc_queue_create(struct rawrc_conn *conn);
int rawrc_queue_start(struct rawrc_conn *conn, struct rawrc_accept *args);
int rawrc_queue_send(struct rawrc_conn *conn, const void __user *data, size_t len);
int rawrc_queue_fail(struct rawrc_conn *conn);
void rawrc_queue_destroy(struct rawrc_conn *conn);

#endif
