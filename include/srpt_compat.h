/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kbuild puts this before every file of the module. It holds all that differs
 * between kernels, chosen by the probes in drivers/probes.c.
 */
#ifndef SRPT_COMPAT_H
#define SRPT_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "srpt_probes.h"

#if !IS_ENABLED(CONFIG_TARGET_CORE)
#error "srpt-ng needs a kernel with LIO (CONFIG_TARGET_CORE)"
#elif !IS_ENABLED(CONFIG_INFINIBAND) || !IS_ENABLED(CONFIG_INFINIBAND_ADDR_TRANS)
#error "srpt-ng needs a kernel with RDMA (CONFIG_INFINIBAND and CONFIG_INFINIBAND_ADDR_TRANS)"
#elif !defined(SRPT_HAVE_BASELINE)
#error "srpt-ng needs Linux 6.1 or later, and the compiler that its headers ask for"
#endif

#include <linux/slab.h>
#include <linux/shrinker.h>

/* Before Linux 6.4, hex2bin() was in <linux/kernel.h>. */
#ifdef SRPT_HAVE_HEX_H
#include <linux/hex.h>
#endif

/* Before Linux 6.17, a workqueue was per CPU unless it said otherwise. */
#ifndef SRPT_HAVE_WQ_PERCPU
#include <linux/workqueue.h>
#define WQ_PERCPU 0
#endif

/*
 * Since Linux 6.16 the MRA answers the first repeat of the REQ. Before, it goes at
 * once, and we name the same time: 4.096 us << 24, about 69 s.
 */
#ifndef SRPT_HAVE_PREPARE_MRA
#define ib_prepare_cm_mra(id) ib_send_cm_mra(id, 24, NULL, 0)
#endif

/* Linux 6.7 lets a fabric choose; before it, target_submit() was always direct. */
#ifdef SRPT_HAVE_DIRECT_SUBMIT
#define SRPT_FABRIC_DIRECT_SUBMIT \
	.direct_submit_supp = 1, .default_submit_type = TARGET_DIRECT_SUBMIT,
#else
#define SRPT_FABRIC_DIRECT_SUBMIT
#endif

/* Without this mutex, a reset by another fabric shows only once it has ended. */
#ifdef SRPT_HAVE_LUN_RESET_MUTEX
#define srpt_device_resetting(dev) mutex_is_locked(&(dev)->lun_reset_mutex)
#else
#define srpt_device_resetting(dev) ((void)(dev), false)
#endif

typedef unsigned long (*srpt_shrink_fn)(struct shrinker *, struct shrink_control *);

/* Since Linux 6.7 the kernel allocates shrinkers, and they carry a pointer. */
#ifdef SRPT_HAVE_SHRINKER_ALLOC

static inline struct shrinker *srpt_shrinker_start(const char *name, srpt_shrink_fn count,
						   srpt_shrink_fn scan, void *data)
{
	struct shrinker *shrinker = shrinker_alloc(0, "ib_srpt-%s", name);

	if (shrinker) {
		shrinker->count_objects = count;
		shrinker->scan_objects = scan;
		shrinker->private_data = data;
		shrinker_register(shrinker);
	}
	return shrinker;
}

static inline void *srpt_shrinker_data(struct shrinker *shrinker)
{
	return shrinker->private_data;
}

static inline void srpt_shrinker_stop(struct shrinker *shrinker)
{
	shrinker_free(shrinker);
}

#else

struct srpt_shrinker {
	struct shrinker shrinker;
	void *data;
};

static inline struct shrinker *srpt_shrinker_start(const char *name, srpt_shrink_fn count,
						   srpt_shrink_fn scan, void *data)
{
	struct srpt_shrinker *outer = kzalloc(sizeof(*outer), GFP_KERNEL);

	if (!outer)
		return NULL;
	outer->shrinker.count_objects = count;
	outer->shrinker.scan_objects = scan;
	outer->shrinker.seeks = DEFAULT_SEEKS;
	outer->data = data;
	if (register_shrinker(&outer->shrinker, "ib_srpt-%s", name)) {
		kfree(outer);
		return NULL;
	}
	return &outer->shrinker;
}

static inline void *srpt_shrinker_data(struct shrinker *shrinker)
{
	return container_of(shrinker, struct srpt_shrinker, shrinker)->data;
}

static inline void srpt_shrinker_stop(struct shrinker *shrinker)
{
	unregister_shrinker(shrinker);
	kfree(container_of(shrinker, struct srpt_shrinker, shrinker));
}

#endif /* SRPT_HAVE_SHRINKER_ALLOC */

#endif /* SRPT_COMPAT_H */
