// SPDX-License-Identifier: GPL-2.0
/*
 * Holds one of the driver's mutexes for as long as this module is loaded, so
 * that a test can have logins pile up behind it. For test guests only.
 */
#include <linux/kthread.h>
#include <linux/module.h>

static unsigned long address;
module_param(address, ulong, 0400);
MODULE_PARM_DESC(address, "Of the mutex, from /proc/kallsyms");

static DECLARE_COMPLETION(held);
static struct task_struct *holder;

/* The task that locks a mutex must be the one to unlock it. */
static int hold(void *mutex)
{
	mutex_lock(mutex);
	complete(&held);
	while (!kthread_should_stop())
		schedule_timeout_idle(HZ);
	mutex_unlock(mutex);
	return 0;
}

static int __init hold_init(void)
{
	if (!address)
		return -EINVAL;
	holder = kthread_run(hold, (void *)address, KBUILD_MODNAME);
	if (IS_ERR(holder))
		return PTR_ERR(holder);
	wait_for_completion(&held);
	return 0;
}

static void __exit hold_exit(void)
{
	kthread_stop(holder);
}

module_init(hold_init);
module_exit(hold_exit);

MODULE_DESCRIPTION("Holds a mutex, for tests");
MODULE_LICENSE("GPL");
