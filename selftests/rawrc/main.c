// SPDX-License-Identifier: GPL-2.0
/* The device file that rawrc_abi.h describes, its events, and the list of adapters. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "rawrc.h"

struct rawrc_adapter {
	struct list_head node;
	struct ib_device *device;
	atomic_t users;
};

struct rawrc_queued_event {
	struct list_head node;
	struct rawrc_event event;
};

static DEFINE_MUTEX(rawrc_adapters_lock);
static LIST_HEAD(rawrc_adapters);
static DECLARE_WAIT_QUEUE_HEAD(rawrc_unused);
static struct ib_client rawrc_client;

static int rawrc_adapter_add(struct ib_device *device)
{
	struct rawrc_adapter *adapter = kzalloc(sizeof(*adapter), GFP_KERNEL);

	if (!adapter)
		return -ENOMEM;
	adapter->device = device;
	ib_set_client_data(device, &rawrc_client, adapter);
	mutex_lock(&rawrc_adapters_lock);
	list_add(&adapter->node, &rawrc_adapters);
	mutex_unlock(&rawrc_adapters_lock);
	return 0;
}

/* An adapter cannot go until the files that use it have been closed. */
static void rawrc_adapter_remove(struct ib_device *device, void *data)
{
	struct rawrc_adapter *adapter = data;

	mutex_lock(&rawrc_adapters_lock);
	list_del(&adapter->node);
	mutex_unlock(&rawrc_adapters_lock);
	wait_event(rawrc_unused, !atomic_read(&adapter->users));
	kfree(adapter);
}

static struct ib_client rawrc_client = {
	.name = "rawrc",
	.add = rawrc_adapter_add,
	.remove = rawrc_adapter_remove,
};

int rawrc_use_device(struct rawrc_conn *conn, const char *name, u32 port)
{
	struct rawrc_adapter *adapter;

	mutex_lock(&rawrc_adapters_lock);
	list_for_each_entry(adapter, &rawrc_adapters, node) {
		if (strcmp(dev_name(&adapter->device->dev), name) ||
		    !rdma_is_port_valid(adapter->device, port))
			continue;
		atomic_inc(&adapter->users);
		conn->device = adapter->device;
		conn->port = port;
	}
	mutex_unlock(&rawrc_adapters_lock);
	return conn->device ? 0 : -ENODEV;
}

static void rawrc_put_device(struct ib_device *device)
{
	struct rawrc_adapter *adapter = ib_get_client_data(device, &rawrc_client);

	atomic_dec(&adapter->users);
	wake_up_all(&rawrc_unused);
}

/* Context: may sleep. A lost event would be blamed on the peer, so none is lost. */
void rawrc_event_add(struct rawrc_conn *conn, struct rawrc_event *event, const void *data,
		     size_t len)
{
	struct rawrc_queued_event *queued = kmalloc(sizeof(*queued), GFP_KERNEL | __GFP_NOFAIL);

	queued->event = *event;
	if (data) {
		queued->event.len = min(len, sizeof(event->data));
		memcpy(queued->event.data, data, queued->event.len);
	}
	spin_lock(&conn->events_lock);
	list_add_tail(&queued->node, &conn->events);
	spin_unlock(&conn->events_lock);
	wake_up(&conn->wait);
}

static bool rawrc_event_take(struct rawrc_conn *conn, struct rawrc_event *event)
{
	struct rawrc_queued_event *queued;

	spin_lock(&conn->events_lock);
	queued = list_first_entry_or_null(&conn->events, struct rawrc_queued_event, node);
	if (queued)
		list_del(&queued->node);
	spin_unlock(&conn->events_lock);
	if (!queued)
		return false;
	*event = queued->event;
	kfree(queued);
	return true;
}

int rawrc_event_wait(struct rawrc_conn *conn, struct rawrc_event *event)
{
	long left = msecs_to_jiffies(event->timeout_ms);

	*event = (struct rawrc_event){ .type = RAWRC_NOTHING };
	left = wait_event_interruptible_timeout(conn->wait, rawrc_event_take(conn, event), left);
	return min(left, 0L);
}

static int rawrc_connect(struct rawrc_conn *conn, const void __user *from)
{
	struct rawrc_connect args;

	if (copy_from_user(&args, from, sizeof(args)))
		return -EFAULT;
	if (conn->cm || args.private_len > sizeof(args.private_data))
		return -EINVAL;
	args.device[sizeof(args.device) - 1] = 0;
	conn->cm = args.rdma_cm ? &rawrc_rdma_ops : &rawrc_ib_ops;
	return conn->cm->connect(conn, &args);
}

static int rawrc_accept(struct rawrc_conn *conn, void __user *user)
{
	struct rawrc_accept args;
	int ret;

	if (copy_from_user(&args, user, sizeof(args)))
		return -EFAULT;
	ret = rawrc_queue_start(conn, &args);
	if (!ret && !args.no_rtu)
		ret = conn->cm->confirm(conn->id);
	if (!ret && copy_to_user(user, &args, sizeof(args)))
		ret = -EFAULT;
	return ret;
}

static int rawrc_step(struct rawrc_conn *conn, unsigned int command, unsigned long arg)
{
	void __user *user = (void __user *)arg;
	struct rawrc_farewell farewell;

	if (command == RAWRC_CONNECT)
		return rawrc_connect(conn, user);
	if (!conn->qp || !conn->id)
		return -ENOTCONN;

	switch (command) {
	case RAWRC_ACCEPT:
		return rawrc_accept(conn, user);
	case RAWRC_REJECT:
		return conn->cm->reject(conn->id, arg);
	case RAWRC_DELAY:
		return conn->cm->delay ? conn->cm->delay(conn->id) : -EOPNOTSUPP;
	case RAWRC_DISCONNECT:
		if (copy_from_user(&farewell, user, sizeof(farewell)))
			return -EFAULT;
		return conn->cm->disconnect(conn->id, &farewell);
	case RAWRC_VANISH:
		return rawrc_queue_fail(conn);
	default:
		return -ENOTTY;
	}
}

static long rawrc_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct rawrc_event __user *user = (void __user *)arg;
	struct rawrc_conn *conn = file->private_data;
	struct rawrc_event event;
	int ret;

	if (command == RAWRC_WAIT) {
		if (get_user(event.timeout_ms, &user->timeout_ms))
			return -EFAULT;
		ret = rawrc_event_wait(conn, &event);
		return copy_to_user(user, &event, sizeof(event)) ? -EFAULT : ret;
	}
	mutex_lock(&conn->lock);
	ret = rawrc_step(conn, command, arg);
	mutex_unlock(&conn->lock);
	return ret;
}

static ssize_t rawrc_write(struct file *file, const char __user *data, size_t len, loff_t *pos)
{
	struct rawrc_conn *conn = file->private_data;
	int ret;

	mutex_lock(&conn->lock);
	ret = conn->ready ? rawrc_queue_send(conn, data, len) : -ENOTCONN;
	mutex_unlock(&conn->lock);
	return ret ?: (ssize_t)len;
}

/* Without the lock, under which user memory is touched. */
static int rawrc_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct rawrc_conn *conn = file->private_data;

	/* Pairs with rawrc_queue_start(). */
	if (!smp_load_acquire(&conn->ready))
		return -ENOTCONN;
	return remap_vmalloc_range(vma, conn->memory, vma->vm_pgoff);
}

static int rawrc_open(struct inode *inode, struct file *file)
{
	struct rawrc_conn *conn = kzalloc(sizeof(*conn), GFP_KERNEL);

	if (!conn)
		return -ENOMEM;
	mutex_init(&conn->lock);
	init_waitqueue_head(&conn->wait);
	spin_lock_init(&conn->events_lock);
	INIT_LIST_HEAD(&conn->events);
	file->private_data = conn;
	return nonseekable_open(inode, file);
}

static int rawrc_release(struct inode *inode, struct file *file)
{
	struct rawrc_conn *conn = file->private_data;
	struct rawrc_queued_event *queued, *next;

	/* On iWARP the ID holds the QP, so it goes first. */
	if (conn->id)
		conn->cm->destroy(conn->id);
	rawrc_queue_destroy(conn);
	if (conn->device)
		rawrc_put_device(conn->device);
	list_for_each_entry_safe(queued, next, &conn->events, node)
		kfree(queued);
	kfree(conn);
	return 0;
}

static const struct file_operations rawrc_fops = {
	.owner = THIS_MODULE,
	.open = rawrc_open,
	.release = rawrc_release,
	.unlocked_ioctl = rawrc_ioctl,
	.write = rawrc_write,
	.mmap = rawrc_mmap,
};

static struct miscdevice rawrc_file = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "rawrc",
	.fops = &rawrc_fops,
	.mode = 0600,
};

static int __init rawrc_init(void)
{
	int ret = ib_register_client(&rawrc_client);

	if (ret)
		return ret;
	ret = misc_register(&rawrc_file);
	if (ret)
		ib_unregister_client(&rawrc_client);
	return ret;
}

static void __exit rawrc_exit(void)
{
	misc_deregister(&rawrc_file);
	ib_unregister_client(&rawrc_client);
}

module_init(rawrc_init);
module_exit(rawrc_exit);

MODULE_DESCRIPTION("Scripted RDMA connections for test guests");
MODULE_LICENSE("GPL");
