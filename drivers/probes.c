// SPDX-License-Identifier: GPL-2.0
/*
 * Never linked: probes.sh compiles it to learn what the kernel has. A probe's first
 * half uses one feature. Its second half compiles on a kernel without the feature: it
 * uses what the shim in srpt_compat.h relies on, or takes the missing name for itself.
 * If neither half compiles, the build stops.
 *
 * Call a function as (*function)(), or the compiler may accept one that is not declared.
 */

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/sched/isolation.h>
#include <linux/workqueue.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>
#include <target/target_core_base.h>
#include <target/target_core_fabric.h>

/* The newest feature for which there is no shim. dkms.conf looks for it too. */
const void *needs_linux_5_10 = rdma_lock_handler;

#ifdef SRPT_HAVE_STOP_SESSION
const void *stop_session = target_stop_session;
#else
const void *stop_session = target_sess_cmd_list_set_waiting;
#endif

#ifdef SRPT_HAVE_INVALID_IU_SENSE
int invalid_iu_sense = TCM_INVALID_FIELD_IN_COMMAND_IU;
#else
int TCM_INVALID_FIELD_IN_COMMAND_IU;
#endif

#ifdef SRPT_HAVE_SUBMIT_PREP
const void *submit_prep[] = { target_init_cmd, target_submit_prep, target_submit };
#else
const void *submit_prep[] = { transport_init_se_cmd, transport_handle_cdb_direct };
#endif

#ifdef SRPT_HAVE_ENABLE_TPG
struct target_core_fabric_ops enable_tpg = { .fabric_enable_tpg = NULL };
#else
struct target_core_fabric_ops enable_tpg = { .tfc_tpg_base_attrs = NULL };
#endif

#ifdef SRPT_HAVE_DIRECT_SUBMIT
struct target_core_fabric_ops direct_submit = { .default_submit_type = TARGET_DIRECT_SUBMIT };
#else
int TARGET_DIRECT_SUBMIT;
#endif

#ifdef SRPT_HAVE_DIRECT_COMPL
struct target_core_fabric_ops direct_compl = { .default_compl_type = TARGET_DIRECT_COMPL };
#else
int TARGET_DIRECT_COMPL;
#endif

#ifdef SRPT_HAVE_LUN_RESET_MUTEX
size_t lun_reset_mutex = offsetof(struct se_device, lun_reset_mutex);
#else
size_t lun_reset_mutex = offsetof(struct se_device, num_resets);
#endif

#ifdef SRPT_HAVE_LISTEN_WITHOUT_MASK
size_t listen_without_mask = sizeof((*ib_cm_listen)(NULL, 0));
#else
size_t listen_without_mask = sizeof((*ib_cm_listen)(NULL, 0, 0));
#endif

#ifdef SRPT_HAVE_PREPARE_MRA
const void *prepare_mra = ib_prepare_cm_mra;
#else
const void *prepare_mra = ib_send_cm_mra;
#endif

#ifdef SRPT_HAVE_IRDMA
int irdma = RDMA_DRIVER_IRDMA;
#else
int RDMA_DRIVER_IRDMA;
#endif

#ifdef SRPT_HAVE_ERDMA
int erdma = RDMA_DRIVER_ERDMA;
#else
int RDMA_DRIVER_ERDMA;
#endif

#ifdef SRPT_HAVE_SHRINKER_ALLOC
const void *shrinker = shrinker_alloc;
#else
const void *shrinker = register_shrinker;
#endif

#ifdef SRPT_HAVE_NAMELESS_SHRINKER
size_t nameless_shrinker = sizeof((*register_shrinker)(NULL));
#elif !defined(SRPT_HAVE_SHRINKER_ALLOC)
size_t nameless_shrinker = sizeof((*register_shrinker)(NULL, "name"));
#endif

#ifdef SRPT_HAVE_HK_TYPE
int hk_type = HK_TYPE_DOMAIN;
#else
int hk_type = HK_FLAG_DOMAIN;
#endif

#ifdef SRPT_HAVE_WQ_PERCPU
int wq_percpu = WQ_PERCPU;
#else
int WQ_PERCPU;
#endif

#ifdef SRPT_HAVE_HEX_H
#if !__has_include("linux/hex.h")
#error "no such header"
#endif
#else
const void *hex_h = hex2bin;
#endif

#ifdef SRPT_HAVE_HRTIMER_SETUP
const void *timer_start = hrtimer_setup;
#else
const void *timer_start = hrtimer_init;
#endif
