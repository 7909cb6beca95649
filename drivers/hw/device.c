// SPDX-License-Identifier: GPL-2.0
/* Keeping track of RDMA devices and their ports. */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "srpt.h"
#include "hw/device.h"
#include "hw/traits.h"
#include "report/events.h"

LIST_HEAD(srpt_ports);

/*
 * The devices that are ready for use. CM handlers cannot take srpt_mutex, so the
 * list has locks of its own. Changing it takes both, and reading it either: the
 * semaphore if the reader sleeps.
 */
static DECLARE_RWSEM(srpt_devices_sem);
static DEFINE_SPINLOCK(srpt_devices_lock);
static LIST_HEAD(srpt_devices);

static const struct srpt_device_ops *srpt_device_ops;
static struct ib_client srpt_client;

/* Takes a reference to a port. Returns NULL while its device is being added or removed. */
struct srpt_port *srpt_port_get(struct ib_device *ibdev, u32 num)
{
	struct srpt_port *port = NULL;
	struct srpt_device *device;

	spin_lock(&srpt_devices_lock);
	list_for_each_entry(device, &srpt_devices, node) {
		if (device->adapter.ibdev == ibdev && num && num <= device->nr_ports) {
			refcount_inc(&device->refs);
			port = &device->ports[num - 1];
			break;
		}
	}
	spin_unlock(&srpt_devices_lock);
	return port;
}

static void srpt_device_put(struct srpt_device *device)
{
	if (refcount_dec_and_test(&device->refs))
		complete(&device->unused);
}

void srpt_port_put(struct srpt_port *port)
{
	srpt_device_put(port->device);
}

/* The subnet manager chooses an InfiniBand port's prefix, and may change it. */
bool srpt_port_matches(const struct srpt_port *port, const struct srpt_port_ref *ref)
{
	if (ref->num)
		return ref->num == port->num && !strcmp(ref->device, srpt_port_device_name(port));
	if (ref->guid != port->guid)
		return false;
	if (!ref->gid_prefix || srpt_port_is_ib(port))
		return port->guid;
	return ref->gid_prefix == port->gid_prefix;
}

/* The word that /proc shows for the state. */
const char *srpt_port_state_key(const struct srpt_port *port)
{
	switch (READ_ONCE(port->state)) {
	case IB_PORT_INIT:
		return "init";
	case IB_PORT_ARMED:
		return "armed";
	case IB_PORT_ACTIVE:
		return "active";
	default:
		return "down";
	}
}

static void srpt_port_announce(const struct srpt_port *port, const char *state)
{
	char name[SRPT_PORT_NAME_BYTES];

	snprintf(name, sizeof(name), "%s:%u", srpt_port_device_name(port), port->num);
	srpt_event_record(&(struct srpt_event){ .kind = "port", .state = state, .port = name });
}

static void srpt_port_query(struct srpt_port *port)
{
	struct ib_port_attr attr;

	if (ib_query_port(srpt_port_ibdev(port), port->num, &attr))
		attr.state = IB_PORT_DOWN;
	if (xchg(&port->state, attr.state) != attr.state)
		srpt_port_announce(port, srpt_port_state_key(port));
}

/**
 * srpt_ports_query() - bring every port's state up to date
 *
 * No event announces that a port has reached INIT or ARMED, so whoever shows a
 * state has to ask the driver first.
 *
 * Context: not under srpt_mutex, since a driver may ask its firmware or take RTNL.
 */
void srpt_ports_query(void)
{
	struct srpt_device *device;
	struct srpt_port *port;

	lockdep_assert_not_held(&srpt_mutex);
	down_read(&srpt_devices_sem);
	list_for_each_entry(device, &srpt_devices, node)
		for (port = device->ports; port < device->ports + device->nr_ports; port++)
			srpt_port_query(port);
	up_read(&srpt_devices_sem);
}

void srpt_port_gid(const struct srpt_port *port, union ib_gid *gid)
{
	gid->global.subnet_prefix = cpu_to_be64(port->gid_prefix);
	gid->global.interface_id = cpu_to_be64(port->guid);
}

/* Reads the ports again, and tells the layers above. A port that has no GID keeps its last. */
static void srpt_ports_refresh(void)
{
	struct srpt_port *port;
	union ib_gid gid;

	srpt_ports_query();
	mutex_lock(&srpt_mutex);
	list_for_each_entry(port, &srpt_ports, node) {
		if (rdma_query_gid(srpt_port_ibdev(port), port->num, 0, &gid))
			continue;
		port->gid_prefix = be64_to_cpu(gid.global.subnet_prefix);
		port->guid = be64_to_cpu(gid.global.interface_id);
	}
	srpt_device_ops->changed();
	mutex_unlock(&srpt_mutex);
}

static void srpt_refresh_work(struct work_struct *work)
{
	srpt_ports_refresh();
}

static DECLARE_WORK(srpt_refresh, srpt_refresh_work);

static void srpt_device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	queue_work(srpt_control_wq, &srpt_refresh);
}

static void srpt_device_rename(struct ib_device *ibdev, void *data)
{
	queue_work(srpt_control_wq, &srpt_refresh);
}

static int srpt_device_add(struct ib_device *ibdev)
{
	struct srpt_device *device;
	struct srpt_port *port;
	int ret;

	if (rdma_cap_ib_switch(ibdev))
		return -EOPNOTSUPP;
	device = kzalloc(struct_size(device, ports, ibdev->phys_port_cnt), GFP_KERNEL);
	ret = device ? srpt_adapter_init(&device->adapter, ibdev, srpt_inline_sends_work(ibdev)) :
		       -ENOMEM;
	if (ret) {
		pr_err("%s cannot be used: error %d while setting it up; reload its driver\n",
		       dev_name(&ibdev->dev), ret);
		kfree(device);
		return ret;
	}
	device->nr_ports = ibdev->phys_port_cnt;
	refcount_set(&device->refs, 1);
	init_completion(&device->unused);
	ib_set_client_data(ibdev, &srpt_client, device);
	INIT_IB_EVENT_HANDLER(&device->event_handler, ibdev, srpt_device_event);
	ib_register_event_handler(&device->event_handler);

	mutex_lock(&srpt_mutex);
	if (!srpt_service_guid)
		srpt_service_guid = be64_to_cpu(ibdev->node_guid);
	for (port = device->ports; port < device->ports + device->nr_ports; port++) {
		port->device = device;
		port->num = port - device->ports + 1;
		srpt_discovery_init(&port->discovery, ibdev, port->num);
		list_add_tail(&port->node, &srpt_ports);
	}
	mutex_unlock(&srpt_mutex);

	down_write(&srpt_devices_sem);
	spin_lock(&srpt_devices_lock);
	list_add_tail(&device->node, &srpt_devices);
	spin_unlock(&srpt_devices_lock);
	up_write(&srpt_devices_sem);
	srpt_ports_refresh();
	return 0;
}

static void srpt_device_remove(struct ib_device *ibdev, void *data)
{
	struct srpt_device *device = data;
	struct srpt_port *port;

	ib_unregister_event_handler(&device->event_handler);

	down_write(&srpt_devices_sem);
	spin_lock(&srpt_devices_lock);
	list_del(&device->node);
	spin_unlock(&srpt_devices_lock);
	up_write(&srpt_devices_sem);

	mutex_lock(&srpt_mutex);
	device->leaving = true;
	for (port = device->ports; port < device->ports + device->nr_ports; port++) {
		list_del(&port->node);
		srpt_discovery_stop(&port->discovery);
		srpt_port_announce(port, "removed");
	}
	srpt_device_ops->changed();
	srpt_device_ops->leaving(device);
	mutex_unlock(&srpt_mutex);

	/* No new login can find the device, and those under way see that it is leaving. */
	srpt_device_put(device);
	wait_for_completion(&device->unused);
	srpt_adapter_free(&device->adapter);
	kfree(device);
}

static struct ib_client srpt_client = {
	.name = KBUILD_MODNAME,
	.add = srpt_device_add,
	.remove = srpt_device_remove,
	.rename = srpt_device_rename,
};

int srpt_devices_init(const struct srpt_device_ops *ops)
{
	srpt_device_ops = ops;
	return ib_register_client(&srpt_client);
}

void srpt_devices_exit(void)
{
	ib_unregister_client(&srpt_client);
	cancel_work_sync(&srpt_refresh);
}
