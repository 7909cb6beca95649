/* SPDX-License-Identifier: GPL-2.0 */
/* What every part of the module shares. Documentation/design.rst has the map. */
#ifndef SRPT_H
#define SRPT_H

#include <linux/mutex.h>
#include <linux/printk.h>
#include <linux/types.h>
#include <linux/workqueue.h>

/*
 * Covers everything but the data path: the targets, their ACLs' attributes,
 * the ports, the listeners, the sessions and the states of their channels.
 * CM, MAD and completion handlers never take it, so its holder may wait for
 * them.
 *
 * Lock order:
 *	srpt_mutex
 *	  -> LIO's acl_node_mutex, a port's discovery lock
 *	  -> an engine's lock
 *	       -> a lane's, a shared receive queue's or the pool's lock
 * The locks of the journal and of a nexus are taken last.
 */
extern struct mutex srpt_mutex;

/* Logins, teardown and task management: unbound, and free to sleep. */
extern struct workqueue_struct *srpt_control_wq;

/* Module parameters. Only the service GUID changes, once, under srpt_mutex. */
extern unsigned int srpt_max_req_size;
extern unsigned int srpt_srq_size;
extern unsigned int srpt_max_channels;
extern unsigned int srpt_pool_mib;
extern u64 srpt_service_guid;

/* The tag lets dynamic debug select an area: "module ib_srpt format [cm] +p". */
#define srpt_cm_dbg(fmt, ...)		pr_debug("[cm] " fmt, ##__VA_ARGS__)
#define srpt_login_dbg(fmt, ...)	pr_debug("[login] " fmt, ##__VA_ARGS__)
#define srpt_discovery_dbg(fmt, ...)	pr_debug("[discovery] " fmt, ##__VA_ARGS__)
#define srpt_tmf_dbg(fmt, ...)		pr_debug("[tmf] " fmt, ##__VA_ARGS__)

/* A port ID as ACLs and targets spell it. */
#define SRPT_ID_FMT	"0x%016llx%016llx"
#define SRPT_ID_BYTES	35

#endif /* SRPT_H */
