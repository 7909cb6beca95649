/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every part of the module shares. Documentation/design.rst has the map and
 * the lock order, and Documentation/glossary.rst the words.
 */
#ifndef SRPT_H
#define SRPT_H

#include <linux/mutex.h>
#include <linux/printk.h>
#include <linux/types.h>
#include <linux/workqueue.h>

/*
 * The control mutex. It covers everything but the data path: the targets, their
 * ACLs' attributes, the ports, the listeners, the sessions and the states of
 * their channels. CM, MAD and completion handlers never take it, so its holder
 * may wait for them.
 */
extern struct mutex srpt_mutex;

/* Runs each channel's work: its login, its tick and its teardown. */
extern struct workqueue_struct *srpt_channel_wq;
/* Runs the rest of the control path: port events, discovery, retries and housekeeping. */
extern struct workqueue_struct *srpt_control_wq;

/* Module parameters that are fixed when the module loads. */
extern unsigned int srpt_max_req_size;
extern unsigned int srpt_srq_size;
extern unsigned int srpt_pool_mib;
/* Unless it was given, the first adapter sets this one, under srpt_mutex. */
extern u64 srpt_service_guid;
/* The administrator can change these at any time, so use READ_ONCE(). */
extern unsigned int srpt_max_channels;
extern unsigned int srpt_relogin_wait_secs;

/* The tag lets dynamic debug select an area: "module ib_srpt format [cm] +p". */
#define srpt_cm_dbg(fmt, ...)		pr_debug("[cm] " fmt, ##__VA_ARGS__)
#define srpt_login_dbg(fmt, ...)	pr_debug("[login] " fmt, ##__VA_ARGS__)
#define srpt_discovery_dbg(fmt, ...)	pr_debug("[discovery] " fmt, ##__VA_ARGS__)
#define srpt_tmf_dbg(fmt, ...)		pr_debug("[tmf] " fmt, ##__VA_ARGS__)

/* Logs why a change to the configuration was refused, within a rate limit. */
__printf(1, 2) void srpt_cfg_warn(const char *fmt, ...);

/* For memory that a peer makes us allocate. It fails sooner than call the OOM killer. */
#define SRPT_GFP	(GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* A port ID as ACLs and targets spell it. */
#define SRPT_ID_FMT	"0x%016llx%016llx"
#define SRPT_ID_BYTES	35

#endif /* SRPT_H */
