/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One interface to the two connection managers. Each reports its events through
 * srpt_channel_request() and srpt_channel_event(), and is driven through its
 * struct srpt_cm_ops.
 */
#ifndef SRPT_CM_H
#define SRPT_CM_H

#include "target/origin.h"

#define SRPT_RNR_RETRY_FOREVER	7

struct srpt_channel;

/* These are called from a channel's work. Only @reject is also called from a CM handler. */
struct srpt_cm_ops {
	/* Fills in the attributes that the CM knows, for moving a QP to @attr->qp_state. */
	int (*qp_attr)(void *id, struct ib_qp_attr *attr, int *mask);
	int (*accept)(void *id, struct ib_qp *qp, const struct srpt_read_depths *depths,
		      const struct srpt_wire_login_rsp *rsp);
	void (*reject)(void *id, const struct srpt_wire_login_rej *rej);
	/* Optional: asks the initiator to wait longer for the answer. */
	void (*send_mra)(void *id);
	/* Tells the CM not to wait for the RTU. It then reports SRPT_EVENT_ESTABLISHED. */
	void (*establish)(void *id);
	/* Sends the DREQ, or the DREP, and does not wait. */
	void (*disconnect)(void *id);
	/* Destroys the ID. No event is reported after it returns. */
	void (*destroy)(void *id);
};

struct srpt_cm_request {
	const struct srpt_cm_ops *ops;
	void *id;
	struct srpt_origin origin;
	struct srpt_read_depths offer;
	const void *data;
	size_t len;
};

enum srpt_channel_event {
	SRPT_EVENT_ESTABLISHED,
	SRPT_EVENT_DISCONNECTED,
	SRPT_EVENT_REJECTED,
	SRPT_EVENT_TIMED_OUT,
};

/* For CM handlers. The first can sleep, but neither waits for srpt_mutex or for a channel. */
struct srpt_channel *srpt_channel_request(const struct srpt_cm_request *received);
void srpt_channel_event(struct srpt_channel *channel, enum srpt_channel_event event, u32 reason);

/* Each returns an ID, or an ERR_PTR(). */
void *srpt_ib_listen(struct ib_device *ibdev, u64 service_id);
void srpt_ib_destroy_id(void *id);
void *srpt_rdma_listen(const struct in6_addr *addr, int ifindex, u16 port);
void srpt_rdma_destroy_id(void *id);

int srpt_rdma_locate(const struct in6_addr *addr, int ifindex, struct srpt_port_ref *ref);

#endif /* SRPT_CM_H */
