/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_DEVICE_H
#define SRPT_DEVICE_H

#include <linux/completion.h>
#include <linux/refcount.h>

#include "hw/discovery.h"
#include "target/origin.h"
#include "engine/adapter.h"

/* A port of an RDMA device that is present. Its list and its GID are under srpt_mutex. */
struct srpt_port {
	struct list_head node;		/* in srpt_ports, until the device starts to go */
	struct srpt_device *device;
	u32 num;
	u64 gid_prefix;			/* the two halves of its first GID */
	u64 guid;
	enum ib_port_state state;	/* as of the last srpt_ports_query(); use READ_ONCE() */
	atomic64_t rejects;		/* REJs that we caused */
	struct srpt_discovery discovery;
};

/* An RDMA device. Each channel holds a reference, from its first CM event on. */
struct srpt_device {
	struct list_head node;
	struct srpt_adapter adapter;
	struct ib_event_handler event_handler;
	refcount_t refs;
	struct completion unused;
	bool leaving;			/* under srpt_mutex */
	u32 nr_ports;
	struct srpt_port ports[];
};

/* Callbacks into the layers above. Both are called under srpt_mutex. */
struct srpt_device_ops {
	/* A port has come, gone or changed. */
	void (*changed)(void);
	/* Must close every channel on the device, so that its references are dropped. */
	void (*leaving)(struct srpt_device *device);
};

extern struct list_head srpt_ports;

int srpt_devices_init(const struct srpt_device_ops *ops);
void srpt_devices_exit(void);

struct srpt_port *srpt_port_get(struct ib_device *ibdev, u32 num);
void srpt_port_put(struct srpt_port *port);

bool srpt_port_matches(const struct srpt_port *port, const struct srpt_port_ref *ref);
void srpt_ports_query(void);
const char *srpt_port_state_key(const struct srpt_port *port);
void srpt_port_gid(const struct srpt_port *port, union ib_gid *gid);

static inline struct ib_device *srpt_port_ibdev(const struct srpt_port *port)
{
	return port->device->adapter.ibdev;
}

static inline bool srpt_port_is_ib(const struct srpt_port *port)
{
	return rdma_protocol_ib(srpt_port_ibdev(port), port->num);
}

static inline const char *srpt_port_device_name(const struct srpt_port *port)
{
	return dev_name(&srpt_port_ibdev(port)->dev);
}

#endif /* SRPT_DEVICE_H */
