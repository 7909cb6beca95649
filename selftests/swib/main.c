// SPDX-License-Identifier: GPL-2.0
/* The module, and the plugging of adapters and cables. */
#include <linux/module.h>

#include "swib.h"

/* The GUIDs must not begin with 0x02: ib_cm refuses such service IDs. */
struct swib_slot swib_slots[SWIB_ADAPTERS] = {
	{ .name = "swib0", .node_guid = 0x0011223344550a00ULL },
	{ .name = "swib1", .node_guid = 0x0011223344550b00ULL },
};

/* Covers each slot's adapter and limits, and swib_cable_pulled. */
DEFINE_MUTEX(swib_control_mutex);

static bool swib_cable_pulled[SWIB_PORTS];
static struct task_struct *swib_thread;

static void swib_cable_update(unsigned int cable)
{
	struct swib_dev *a = swib_slots[0].dev, *b = swib_slots[1].dev;

	if (!a || !b)
		return;

	swib_wire_lock();
	if (swib_cable_pulled[cable] || a->dead || b->dead)
		swib_link_down(&a->ports[cable]);
	else if (!a->ports[cable].far)
		swib_link_up(&a->ports[cable], &b->ports[cable]);
	swib_wire_unlock();
}

bool swib_cable_plugged(unsigned int cable)
{
	return !READ_ONCE(swib_cable_pulled[cable]);
}

void swib_cable_set(unsigned int cable, bool plugged)
{
	lockdep_assert_held(&swib_control_mutex);

	WRITE_ONCE(swib_cable_pulled[cable], !plugged);
	swib_cable_update(cable);
}

static void swib_dev_set_registered(struct swib_dev *dev, bool registered)
{
	swib_wire_lock();
	dev->registered = registered;
	swib_wire_unlock();
}

int swib_slot_fill(struct swib_slot *slot)
{
	struct device *dma_device;
	struct swib_dev *dev;
	unsigned int cable;
	int ret = 0;

	lockdep_assert_held(&swib_control_mutex);

	if (slot->dev)
		return 0;

	dma_device = swib_dma_device(slot);
	if (IS_ERR(dma_device))
		return PTR_ERR(dma_device);
	dev = swib_dev_alloc(slot);
	if (!dev)
		return -ENOMEM;

	/* An iWARP port takes its state from a network interface. */
	for (cable = 0; cable < SWIB_PORTS && dev->limits.iwarp && !ret; cable++)
		ret = ib_device_set_netdev(&dev->ibdev, init_net.loopback_dev, cable + 1);
	ret = ret ?: ib_register_device(&dev->ibdev, slot->name, dma_device);
	if (ret) {
		ib_dealloc_device(&dev->ibdev);
		return ret;
	}

	swib_dev_set_registered(dev, true);
	WRITE_ONCE(slot->dev, dev);
	for (cable = 0; cable < SWIB_PORTS; cable++)
		swib_cable_update(cable);
	return 0;
}

/*
 * An orderly removal: the links stay up while the clients let go. Pull the
 * cables first for a sudden one.
 */
void swib_slot_empty(struct swib_slot *slot)
{
	struct swib_dev *dev = slot->dev;
	unsigned int i;

	lockdep_assert_held(&swib_control_mutex);

	if (!dev)
		return;

	swib_dev_set_registered(dev, false);
	/* It takes no more SMPs. The core must have answered the last before it lets go. */
	for (i = 0; i < SWIB_PORTS; i++)
		if (dev->ports[i].mad_qp[0])
			flush_work(&dev->ports[i].mad_qp[0]->ibqp.recv_cq->work);
	ib_unregister_device(&dev->ibdev);

	swib_wire_lock();
	for (i = 0; i < SWIB_PORTS; i++)
		swib_link_down(&dev->ports[i]);
	swib_wire_unlock();

	WRITE_ONCE(slot->dev, NULL);
	ib_dealloc_device(&dev->ibdev);
}

static int swib_slot_start(struct swib_slot *slot)
{
	slot->counters = alloc_percpu(struct swib_counters);
	if (!slot->counters)
		return -ENOMEM;

	swib_limits_reset(&slot->limits);
	return swib_dma_start(slot) ?: swib_slot_fill(slot);
}

static void swib_stop(void)
{
	int i;

	mutex_lock(&swib_control_mutex);
	for (i = SWIB_ADAPTERS - 1; i >= 0; i--) {
		swib_slot_empty(&swib_slots[i]);
		swib_dma_stop(&swib_slots[i]);
		free_percpu(swib_slots[i].counters);
	}
	mutex_unlock(&swib_control_mutex);
	kthread_stop(swib_thread);
}

static int __init swib_init(void)
{
	int i, ret = 0;

	kthread_init_worker(&swib_worker);
	swib_thread = kthread_run(kthread_worker_fn, &swib_worker, "swib");
	if (IS_ERR(swib_thread))
		return PTR_ERR(swib_thread);

	mutex_lock(&swib_control_mutex);
	for (i = 0; i < SWIB_ADAPTERS && !ret; i++)
		ret = swib_slot_start(&swib_slots[i]);
	mutex_unlock(&swib_control_mutex);
	if (ret) {
		swib_stop();
		return ret;
	}

	swib_control_start();
	return 0;
}

static void __exit swib_exit(void)
{
	swib_control_stop();
	swib_stop();
}

module_init(swib_init);
module_exit(swib_exit);
MODULE_DESCRIPTION("Software InfiniBand adapters for test guests");
MODULE_LICENSE("GPL");
