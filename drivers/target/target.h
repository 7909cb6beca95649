/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_TARGET_H
#define SRPT_TARGET_H

#include <target/target_core_base.h>

#include "hw/device.h"
#include "report/failure.h"

/* A directory under srpt/: a name that one or more targets share. */
struct srpt_wwn {
	struct se_wwn se_wwn;
	char name[SRPT_ID_BYTES];
	struct srpt_port_id id;		/* a port GUID has @id.ext 0 */
	bool guid_named;
	/*
	 * The name that LIO reports to hosts and stores with reservations. It
	 * always has 32 digits. A directory that is named by a port GUID gets the
	 * port's GID, which is fixed once that port has been seen active.
	 */
	char lio_name[SRPT_ID_BYTES];
	bool lio_name_fixed;
};

#define SRPT_CONFIG_NUMBER(name, ...)	u32 name;
#define SRPT_CONFIG_OTHER(...)

/* The values of the files in attrib/. Only the numbers may be read without srpt_mutex. */
struct srpt_config {
	struct srpt_access access;
	struct srpt_cpus cpus;
	u64 service_id;		/* 0 derives it from the target's ID */
	char label[SRPT_LABEL_BYTES];
	char resource[SRPT_LABEL_BYTES];

	SRPT_TARGET_ATTRS(SRPT_CONFIG_NUMBER, SRPT_CONFIG_OTHER)
};

/*
 * What the administrator asked for: a TPG directory. All of it is under
 * srpt_mutex, and it outlives its channels.
 */
struct srpt_target {
	struct se_portal_group se_tpg;
	struct list_head node;
	struct srpt_wwn *wwn;
	char tpg_name[SRPT_TPG_NAME_BYTES];
	struct srpt_config config;
	bool enabled;
	struct list_head sessions;
	struct list_head capacities;	/* of its LUNs; see login/capacity.c */
	unsigned int nr_channels;	/* including closed ones */
	/* Set by srpt_reconcile(): why a listener is missing. */
	int error;
	char failure[96];
	char last_state[16];		/* the first word of "state", as the events have it */
};

extern struct list_head srpt_targets;
/* discovery_auth/rdma_cm_port */
extern u16 srpt_rdma_cm_port;

int srpt_wwn_init(struct srpt_wwn *wwn, const char *name);
void srpt_target_init(struct srpt_target *target, struct srpt_wwn *wwn, const char *tpg_name);

struct srpt_port_id srpt_target_id(const struct srpt_target *target);
u64 srpt_target_service_id(const struct srpt_target *target);
bool srpt_target_serves(const struct srpt_target *target, const struct srpt_port *port);
bool srpt_target_listens(const struct srpt_target *target, const struct in6_addr *addr, u16 port);
enum srpt_cause srpt_target_reachable(const struct srpt_target *target,
				      const struct srpt_port *port,
				      const struct srpt_origin *origin);
int srpt_target_check_limits(const struct srpt_target *target);

/* state.c: each fills a configfs page, and takes srpt_mutex itself. */
ssize_t srpt_target_show_state(const struct srpt_target *target, char *page);
ssize_t srpt_target_show_login_info(const struct srpt_target *target, char *page);

/* state.c: srpt_reconcile() has changes of state recorded as events. */
void srpt_states_review(void);
void srpt_states_exit(void);

static inline bool srpt_target_is_named(const struct srpt_target *target)
{
	return target->config.access.ports_mode != SRPT_PORTS_AUTO;
}

static inline struct srpt_target *to_srpt_target(struct se_portal_group *se_tpg)
{
	return container_of(se_tpg, struct srpt_target, se_tpg);
}

#endif /* SRPT_TARGET_H */
