/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_DEVICE_H
#define SRPT_DEVICE_H

#include <linux/completion.h>
#include <linux/refcount.h>

#include "hw/discovery.h"
#include "target/address.h"
#include "engine/adapter.h"

/* What the machine has now. Everything that changes is under srpt_mutex. */
struct srpt_port {
	struct list_head node;		/* in srpt_ports, until the device starts to go */
	struct srpt_device *device;
	u32 num;
	u64 gid_prefix;			/* the two halves of its first GID */
	u64 guid;
	atomic64_t rejects;		/* REJs that we caused */
	struct srpt_discovery discovery;
};

/* Each channel holds a reference, from its first CM event on. */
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

/* What the layers above do about hardware. Both are called under srpt_mutex. */
struct srpt_device_ops {
	void (*changed)(void);
	/* Makes every channel on the device let go of it. */
	void (*leaving)(struct srpt_device *device);
};

extern struct list_head srpt_ports;

int srpt_devices_init(const struct srpt_device_ops *ops);
void srpt_devices_exit(void);

struct srpt_port *srpt_port_get(struct ib_device *ibdev, u32 num);
void srpt_port_put(struct srpt_port *port);

bool srpt_port_matches(const struct srpt_port *port, const struct srpt_port_ref *ref);
enum ib_port_state srpt_port_state(const struct srpt_port *port);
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
