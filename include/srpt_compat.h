/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kbuild puts this before every file of the module. It holds all that differs
 * between kernels, chosen by the probes in drivers/probes.c; the longer shims are
 * in drivers/compat.c. Distributions backport, so no shim relies on another's probe.
 */
#ifndef SRPT_COMPAT_H
#define SRPT_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "srpt_probes.h"

#if !IS_ENABLED(CONFIG_TARGET_CORE)
#error "srpt-ng needs a kernel with LIO (CONFIG_TARGET_CORE)"
#elif !IS_ENABLED(CONFIG_INFINIBAND) || !IS_ENABLED(CONFIG_INFINIBAND_ADDR_TRANS)
#error "srpt-ng needs a kernel with RDMA (CONFIG_INFINIBAND and CONFIG_INFINIBAND_ADDR_TRANS)"
#endif

#include <linux/bitops.h>
#include <linux/lockdep.h>
#include <linux/slab.h>
#include <linux/shrinker.h>
#include <linux/string.h>

/* Before Linux 6.4, hex2bin() was in <linux/kernel.h>. */
#ifdef SRPT_HAVE_HEX_H
#include <linux/hex.h>
#endif

/* Linux 5.16 has this. */
#ifndef memset_startat
#define memset_startat(obj, byte, member) \
	memset((u8 *)(obj) + offsetof(typeof(*(obj)), member), byte, \
	       sizeof(*(obj)) - offsetof(typeof(*(obj)), member))
#endif

/* Linux 5.13 has this. */
#ifndef lockdep_assert_not_held
#define lockdep_assert_not_held(lock) ((void)(lock))
#endif

/* Before Linux 5.18, these were flags. */
#ifndef SRPT_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN	HK_FLAG_DOMAIN
#define HK_TYPE_TICK	HK_FLAG_TICK
#endif

/* Linux 6.0 has this. Where a backport made it a function, the macro replaces that. */
#ifndef test_bit_acquire
#define test_bit_acquire srpt_test_bit_acquire
static inline bool srpt_test_bit_acquire(unsigned long nr, const unsigned long *addr)
{
	/* Pairs with the barrier of whoever set the bit. */
	return smp_load_acquire(&addr[BIT_WORD(nr)]) & BIT_MASK(nr);
}
#endif

/* Before Linux 6.17, a workqueue was per CPU unless it said otherwise. */
#ifndef SRPT_HAVE_WQ_PERCPU
#include <linux/workqueue.h>
#define WQ_PERCPU 0
#endif

/* Before Linux 6.13, a timer was given its function apart. */
#ifndef SRPT_HAVE_HRTIMER_SETUP
#include <linux/hrtimer.h>

static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock_id, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock_id, mode);
	timer->function = function;
}
#endif

/*
 * Since Linux 6.16 the MRA answers the first repeat of the REQ. Before, it goes at
 * once, and we name the same time: 4.096 us << 24, about 69 s.
 */
#ifndef SRPT_HAVE_PREPARE_MRA
#define ib_prepare_cm_mra(id) ib_send_cm_mra(id, 24, NULL, 0)
#endif

/* Before Linux 6.1 a listener had a mask for its service ID, and 0 meant all bits. */
#ifndef SRPT_HAVE_LISTEN_WITHOUT_MASK
#include <rdma/ib_cm.h>
#define ib_cm_listen(id, service_id) ib_cm_listen(id, service_id, 0)
#endif

/*
 * Linux 5.14 and 6.0 have these drivers. Without them the names match no adapter: irdma
 * took the number of i40iw, which is other code.
 */
#ifndef SRPT_HAVE_IRDMA
#define RDMA_DRIVER_IRDMA 0x1000
#endif
#ifndef SRPT_HAVE_ERDMA
#define RDMA_DRIVER_ERDMA 0x1001
#endif

/* Linux 5.11 renamed this. */
#ifndef SRPT_HAVE_STOP_SESSION
#define target_stop_session target_sess_cmd_list_set_waiting
#endif

/* Before Linux 5.12, LIO itself blames the CDB for a buffer of the wrong length. */
#ifndef SRPT_HAVE_INVALID_IU_SENSE
#define TCM_INVALID_FIELD_IN_COMMAND_IU TCM_INVALID_CDB_FIELD
#endif

/* Linux 5.13 divides target_submit_cmd() into these steps. We pass it no scatterlists. */
#ifndef SRPT_HAVE_SUBMIT_PREP
struct se_cmd;
struct se_session;

int target_init_cmd(struct se_cmd *se_cmd, struct se_session *se_sess, u8 *sense, u64 lun,
		    u32 data_length, int task_attr, int data_dir, int flags);
int srpt_target_submit_prep(struct se_cmd *se_cmd, u8 *cdb);
#define target_submit_prep(se_cmd, cdb, ...) srpt_target_submit_prep(se_cmd, cdb)
int target_submit(struct se_cmd *se_cmd);
#endif

/* Since Linux 5.16, LIO makes a TPG's "enable" file, and calls the fabric. */
#ifdef SRPT_HAVE_ENABLE_TPG
#define SRPT_FABRIC_ENABLE_TPG .fabric_enable_tpg = srpt_enable_tpg,
#define SRPT_TPG_ENABLE_ATTR NULL
#else
extern struct configfs_attribute srpt_tpg_attr_enable;
#define SRPT_FABRIC_ENABLE_TPG
#define SRPT_TPG_ENABLE_ATTR (&srpt_tpg_attr_enable)
#endif

/* Linux 6.7 lets a fabric choose; before it, target_submit() was always direct. */
#ifdef SRPT_HAVE_DIRECT_SUBMIT
#define SRPT_FABRIC_DIRECT_SUBMIT \
	.direct_submit_supp = 1, .default_submit_type = TARGET_DIRECT_SUBMIT,
#else
#define SRPT_FABRIC_DIRECT_SUBMIT
#endif

/* Linux 7.3 can complete a command in the backend's context. Older LIO always queues a work. */
#ifdef SRPT_HAVE_DIRECT_COMPL
#define SRPT_FABRIC_DIRECT_COMPL .direct_compl_supp = 1, .default_compl_type = TARGET_DIRECT_COMPL,
#else
#define SRPT_FABRIC_DIRECT_COMPL
#endif

/* Without this mutex, a reset by another fabric shows only once it has ended. */
#ifdef SRPT_HAVE_LUN_RESET_MUTEX
#define srpt_device_resetting(dev) mutex_is_locked(&(dev)->lun_reset_mutex)
#else
#define srpt_device_resetting(dev) ((void)(dev), false)
#endif

/* Linux 6.18 names the options of dlm_release_lockspace(), with this same definition. */
#define DLM_RELEASE_NORMAL		2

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

/* Before Linux 6.0 they had no names. */
#ifdef SRPT_HAVE_NAMELESS_SHRINKER
#define register_shrinker(shrinker, ...) register_shrinker(shrinker)
#endif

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
