/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The inside of drivers/cluster. A resource has a state device and a lock manager. Each
 * of its disks is a share, which has a gate and a copy of the disk's record. Each lane
 * that leads to such a disk has a pass.
 */
#ifndef SRPT_CLUSTER_PRIVATE_H
#define SRPT_CLUSTER_PRIVATE_H

#include <linux/configfs.h>

#include "srpt_reserve.h"
#include "cluster/cluster.h"
#include "cluster/locker.h"

/* How long a command or a change waits for the gate before it gets BUSY. */
#define SRPT_GATE_WAIT		(10 * HZ)
/* A write that is this long in the backend pauses the disk on all gateways. */
#define SRPT_LATE_WRITE		(5 * HZ)
#define SRPT_PATH_BYTES		256

/* Of a resource or a share. Only its work moves it on from STARTING and from STOPPING. */
enum srpt_phase {
	SRPT_STOPPED,
	SRPT_STARTING,
	SRPT_RUNNING,
	SRPT_STOPPING,
};

/* Its directory holds a reference. So does each of its shares, and any phase but STOPPED. */
struct srpt_resource {
	struct config_group group;
	struct kref kref;
	struct work_struct work;
	struct work_struct free_work;
	struct workqueue_struct *wq;	/* runs its shares' gates */
	char name[SRPT_NAME_BYTES];

	/* Under srpt_cluster_lock. The settings change only while it is STOPPED. */
	struct list_head node;
	enum srpt_phase phase;
	unsigned int nr_users;		/* keep it from stopping */
	const char *failure;		/* why it last failed to start */
	char cluster_name[SRPT_NAME_BYTES];	/* "" for one gateway at a time */
	char node_name[SRPT_NAME_BYTES];
	char path[SRPT_PATH_BYTES];

	/* Valid for its users. */
	const struct srpt_locker *locker;
	struct file *file;
	struct mutex store_lock;	/* covers the store's buffer */
	struct srpt_store store;
};

/* One of our targets that has the disk as a LUN. */
struct srpt_link {
	const struct se_portal_group *se_tpg;	/* NULL if the entry is free */
	unsigned int nr_luns;
	u16 port_number;
	bool claimed;			/* The record has the port as ours. */
	bool contested;			/* It cannot have. */
	const char *refusal;		/* why it must not serve the disk */
};

/* The unit attentions that we raise, in the order in which they are delivered. */
enum srpt_attention {
	SRPT_ATTENTION_POWER_ON,
	SRPT_ATTENTION_RESET,
	SRPT_ATTENTION_CLEARED,		/* These three are in the order of enum srpt_notice. */
	SRPT_ATTENTION_RELEASED,
	SRPT_ATTENTION_PREEMPTED,
	SRPT_ATTENTION_ALUA,
	SRPT_NR_ATTENTIONS
};

/* A nexus that has used the disk through this gateway. It outlives its sessions. */
struct srpt_nexus {
	struct list_head node;
	struct srpt_nexus_id id;
	unsigned int nr_passes;
	unsigned long attentions;	/* a bit for each that is pending */
	u32 notices[SRPT_NR_NOTICES];	/* as the record last had them */
	u32 nr_aborts;			/* how often its waiting commands were to be aborted */
};

/* A change that waits for the gate. Its owner fills the two functions. */
struct srpt_change {
	/* Called under the share's lock. It may set @answer, and returns if it changed @record. */
	bool (*make)(struct srpt_change *change, struct srpt_share *share,
		     struct srpt_record *record);
	/* Called once, without that lock, when @answer is final. */
	void (*done)(struct srpt_change *change);
	enum srpt_status answer;
	struct list_head node;
	unsigned long deadline;
};

enum srpt_admission {
	SRPT_REFUSING,		/* Commands get NOT READY. */
	SRPT_PAUSING,		/* They wait. */
	SRPT_ADMITTING,
};

struct srpt_share_lock {
	struct srpt_lock lock;
	struct srpt_share *share;
	enum srpt_lock_result result;
};

/* References: its directory, any phase but STOPPED, each LUN, each disk and each pass. */
struct srpt_share {
	/* Every read and write looks at this. It rises whenever what passes cache may be wrong. */
	unsigned long epoch;

	struct config_item item ____cacheline_aligned_in_smp;
	struct kref kref;
	struct srpt_resource *resource;
	struct work_struct free_work;
	struct delayed_work tick;
	struct mutex visit_lock;	/* one walk over the passes at a time */
	atomic_t nr_draining;		/* passes whose writes the gate waits for */
	char serial[SRPT_NAME_BYTES];

	/* Under srpt_cluster_lock. */
	struct list_head node;
	u32 disk_id;
	unsigned int nr_luns;
	bool removed;			/* its directory */

	/* Only the work uses these, but for the locks' callbacks, which set @events. */
	struct work_struct work;
	unsigned long events;
	struct srpt_share_lock locks[SRPT_NR_HANDLES];
	bool attached;			/* It has its slot and its locks. */
	struct srpt_slot slot;
	struct srpt_gate gate;
	struct list_head batch;		/* the changes of the update that is under way */
	u32 own_resets;			/* among those */

	/* Covers the fields below. It is never held across I/O, or to take an engine's lock. */
	struct mutex lock;
	enum srpt_phase phase;
	enum srpt_admission admission;
	enum srpt_fault fault;
	struct srpt_link links[SRPT_MAX_RECORD_PORTS];
	struct list_head passes;
	struct list_head nexuses;	/* the one that has been idle longest first */
	unsigned int nr_nexuses;
	struct list_head changes;
	bool outdated;			/* srpt_record_reconcile() may have something to do. */
	bool late;			/* A write may land after its host has given it up. */
	unsigned long stop_deadline;	/* for @outdated, once it is STOPPING */
	u64 reserver;			/* the session of our last RESERVE(6), or 0 */
	bool strict;			/* See struct srpt_gate. It changes only while STOPPED. */
	bool may_compare;
	bool wants_compare;
	unsigned int nr_compares;
	unsigned int oldest_write_secs;
	unsigned int abandoned_write_secs;
	struct srpt_record record;

	struct srpt_record scratch;	/* the gate's */
};

/* It lives from the making of its lane until that is retired. */
struct srpt_pass {
	struct srpt_share *share;
	struct srpt_lane *lane;

	/* Under the engine's lock. While @epoch is the share's, these two need no other look. */
	unsigned long epoch;
	bool may_read;
	bool may_write;
	bool draining;
	u32 nr_writes;			/* that have passed the gate and not ended */
	struct list_head waiting;	/* commands in SRPT_CMD_AT_GATE */

	/* Under the share's lock. */
	struct list_head node;
	struct srpt_nexus *nexus;
	u32 nr_aborts;			/* of the nexus, that have been carried out here */
};

/* The ages of a share's oldest writes, in jiffies plus 1; 0 for none. */
struct srpt_write_ages {
	unsigned long any;
	unsigned long abandoned;	/* whose channel has closed */
};

/* resource.c. The lock covers the two lists, and what the structures above say. */
extern struct mutex srpt_cluster_lock;
extern struct list_head srpt_shares;

struct srpt_resource *srpt_resource_create(const char *name);
void srpt_resource_remove(struct srpt_resource *resource);
void srpt_resource_put(struct srpt_resource *resource);
void srpt_resources_exit(void);
int srpt_resource_start(struct srpt_resource *resource);
int srpt_resource_stop(struct srpt_resource *resource);
bool srpt_resource_use(struct srpt_resource *resource);
void srpt_resource_unuse(struct srpt_resource *resource);

static inline bool srpt_resource_clustered(const struct srpt_resource *resource)
{
	return *resource->cluster_name;
}

/* members.c */
const char *srpt_members_join(struct srpt_resource *resource);
void srpt_members_leave(struct srpt_resource *resource);
bool srpt_members_get(struct srpt_members *members);
bool srpt_members_changing(void);
void srpt_gateway_init(struct srpt_gateway *gateway, const struct srpt_resource *resource,
		       struct srpt_members *members);

/* device.c */
const char *srpt_state_device_open(struct srpt_resource *resource);
void srpt_state_device_close(struct srpt_resource *resource);
enum srpt_fault srpt_slot_claim(struct srpt_share *share);
enum srpt_fault srpt_slot_forget(struct srpt_resource *resource, const char *serial);

/* share.c */
struct srpt_share *srpt_share_create(struct srpt_resource *resource, const char *serial);
void srpt_share_remove(struct srpt_share *share);
int srpt_share_start(struct srpt_share *share);
void srpt_share_stop(struct srpt_share *share);
int srpt_share_set_strict(struct srpt_share *share, bool strict);
void srpt_share_kick(struct srpt_share *share);
void srpt_share_outdate(struct srpt_share *share);
void srpt_share_tick_now(struct srpt_share *share);

/* update.c */
extern const struct srpt_gate_ops srpt_share_gate_ops;

/* links.c */
bool srpt_serial_is_exported(const char *serial);
struct srpt_link *srpt_share_find_link(struct srpt_share *share,
				       const struct se_portal_group *se_tpg);

#define srpt_for_each_link(link, share) \
	for (link = (share)->links; link < (share)->links + ARRAY_SIZE((share)->links); link++)

/* nexus.c. All but the last are called under the share's lock. */
struct srpt_nexus *srpt_nexus_get(struct srpt_share *share, const struct srpt_nexus_id *id);
void srpt_nexus_put(struct srpt_share *share, struct srpt_nexus *nexus);
enum srpt_status srpt_nexus_take_attention(struct srpt_nexus *nexus);
void srpt_nexuses_notify(struct srpt_share *share, const struct srpt_record *record);
void srpt_nexuses_power_on(struct srpt_share *share);
void srpt_nexuses_free(struct srpt_share *share);

/* pass.c. These take the engines' locks. */
void srpt_passes_drain(struct srpt_share *share);
void srpt_passes_review(struct srpt_share *share, struct srpt_write_ages *ages);

/* seam.c */
void srpt_seam_insert(struct srpt_cmd *cmd);
void srpt_seam_finish(struct srpt_cmd *cmd);
void srpt_seam_complete(struct srpt_cmd *cmd, enum srpt_status answer);
const char *srpt_seam_refusal(struct se_device *dev, const struct se_portal_group *se_tpg);

/* change.c */
void srpt_changes_end(struct list_head *changes, enum srpt_status answer);
void srpt_share_reserve(struct srpt_cmd *cmd, const struct srpt_reserve_cmd *reserve);
int srpt_share_clear(struct srpt_share *share);
int srpt_share_prefer(struct srpt_share *share, const char *node);
int srpt_share_forget_node(struct srpt_share *share, const char *node);

/* report.c: each fills a configfs page. */
ssize_t srpt_resource_show_state(struct srpt_resource *resource, char *page);
ssize_t srpt_resource_show_members(struct srpt_resource *resource, char *page);
ssize_t srpt_share_show_state(struct srpt_share *share, char *page);
ssize_t srpt_share_show_ports(struct srpt_share *share, char *page);

#endif /* SRPT_CLUSTER_PRIVATE_H */
