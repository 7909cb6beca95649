// SPDX-License-Identifier: GPL-2.0
/*
 * Never linked. Kbuild compiles it once for each PROBE_X, and defines
 * SRPT_HAVE_X for those that compile.
 */

#include <linux/stddef.h>
#include <linux/types.h>

#ifdef PROBE_BASELINE
#include <linux/completion.h>
#include <rdma/ib_cm.h>
#include <target/target_core_fabric.h>

const void *probe = wait_for_completion_state;
size_t probe_cm = sizeof(ib_cm_listen(NULL, 0));
size_t probe_lio = offsetof(struct target_core_fabric_ops, fabric_enable_tpg);
#endif

#ifdef PROBE_DIRECT_SUBMIT
#include <target/target_core_fabric.h>

size_t probe = offsetof(struct target_core_fabric_ops, default_submit_type);
#endif

#ifdef PROBE_LUN_RESET_MUTEX
#include <target/target_core_base.h>

size_t probe = offsetof(struct se_device, lun_reset_mutex);
#endif

#ifdef PROBE_SHRINKER_ALLOC
#include <linux/mm.h>

const void *probe = shrinker_alloc;
#endif

#ifdef PROBE_HEX_H
#include <linux/hex.h>
#endif

#ifdef PROBE_PREPARE_MRA
#include <rdma/ib_cm.h>

const void *probe = ib_prepare_cm_mra;
#endif

#ifdef PROBE_WQ_PERCPU
#include <linux/workqueue.h>

int probe = WQ_PERCPU;
#endif
