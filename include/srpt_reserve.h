/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reservations and port groups of a shared disk: pure functions from a record, a
 * nexus and a command to an answer and a new record.
 */
#ifndef SRPT_RESERVE_H
#define SRPT_RESERVE_H

#include "srpt_record.h"

/* Each is a SCSI status, a sense key, an ASC and an ASCQ, from the highest byte down. */
enum srpt_status {
	SRPT_STATUS_GOOD		= 0x00000000,
	SRPT_STATUS_NOT_READY		= 0x02020403,	/* manual intervention required */
	SRPT_STATUS_BAD_LENGTH		= 0x02051a00,
	SRPT_STATUS_BAD_CDB		= 0x02052400,
	SRPT_STATUS_BAD_PARAMETER	= 0x02052600,
	SRPT_STATUS_BAD_RELEASE		= 0x02052604,
	SRPT_STATUS_NO_ROOM		= 0x02055504,
	SRPT_STATUS_POWER_ON		= 0x02062900,
	SRPT_STATUS_WAS_RESET		= 0x02062903,
	SRPT_STATUS_CLEARED		= 0x02062a03,	/* RESERVATIONS PREEMPTED */
	SRPT_STATUS_RELEASED		= 0x02062a04,
	SRPT_STATUS_PREEMPTED		= 0x02062a05,	/* REGISTRATIONS PREEMPTED */
	SRPT_STATUS_ALUA_CHANGED	= 0x02062a06,
	SRPT_STATUS_BUSY		= 0x08000000,
	SRPT_STATUS_CONFLICT		= 0x18000000,
};

#define SRPT_RESERVE_LIST_BYTES	24

/* PERSISTENT RESERVE OUT, RESERVE or RELEASE, as the host sent it. */
struct srpt_reserve_cmd {
	struct srpt_nexus_id nexus;
	u8 cdb[3];
	u8 list[SRPT_RESERVE_LIST_BYTES];	/* the start of its parameter list */
	u32 list_len;
};

/* What one gateway knows for certain, and the record may not say yet. */
struct srpt_gateway {
	const char *node;
	u32 node_id;		/* 0 if the disk has one gateway at a time */
	const u16 *ports;	/* the numbers of those through which it serves the disk */
	u32 nr_ports;
	const u32 *members;	/* the node IDs of the gateways that are alive, or NULL if unsure */
	u32 nr_members;
	bool has_reserver;	/* The session of its last RESERVE(6) is still there. */
};

enum srpt_alua_state {
	SRPT_ALUA_OPTIMIZED = 0,
	SRPT_ALUA_NON_OPTIMIZED = 1,
	SRPT_ALUA_UNAVAILABLE = 3,
};

/* reserve.c */
const struct srpt_registrant *srpt_record_find(const struct srpt_record *record,
					       const struct srpt_nexus_id *nexus);
bool srpt_reserve_holds(const struct srpt_record *record, const struct srpt_nexus_id *nexus);
bool srpt_reserve_conflicts(const struct srpt_record *record, const struct srpt_nexus_id *nexus,
			    const u8 *cdb);
bool srpt_cdb_changes_reservations(const u8 *cdb);
enum srpt_status srpt_reserve_check(const struct srpt_record *record,
				    const struct srpt_reserve_cmd *cmd, bool *changes);
void srpt_reserve_apply(struct srpt_record *record, const struct srpt_reserve_cmd *cmd);
void srpt_reserve_reset(struct srpt_record *record);
void srpt_reserve_clear(struct srpt_record *record);

/* reserve_ports.c */
const struct srpt_record_port *srpt_record_port(const struct srpt_record *record, u16 number);
bool srpt_gateway_owns(const struct srpt_gateway *gateway, const struct srpt_record_port *port);
bool srpt_record_is_served_elsewhere(const struct srpt_record *record,
				     const struct srpt_gateway *gateway);
bool srpt_record_has_lost_port(const struct srpt_record *record,
			       const struct srpt_gateway *gateway);
bool srpt_record_reconcile(struct srpt_record *record, const struct srpt_gateway *gateway);
bool srpt_record_forget_node(struct srpt_record *record, const char *node);
enum srpt_alua_state srpt_port_alua_state(const struct srpt_record *record,
					  const struct srpt_record_port *port);
bool srpt_port_groups_equal(const struct srpt_record *a, const struct srpt_record *b);

/* reserve_report.c. Each fills as much of @data as fits, and sets @len to the full length. */
enum srpt_status srpt_report_reservations(const struct srpt_record *record, const u8 *cdb,
					  u8 *data, u32 *len);
enum srpt_status srpt_report_port_groups(const struct srpt_record *record, const u8 *cdb,
					 u8 *data, u32 *len);
void srpt_inquiry_set_port(const u8 *cdb, u8 *data, u32 len, u16 port);

static inline bool srpt_all_registrants_hold(enum srpt_reservation type)
{
	return type == SRPT_WRITE_EXCLUSIVE_ALL || type == SRPT_EXCLUSIVE_ACCESS_ALL;
}

static inline bool srpt_is_persistent(unsigned int type)
{
	return type == SRPT_WRITE_EXCLUSIVE || type == SRPT_EXCLUSIVE_ACCESS ||
	       (type >= SRPT_WRITE_EXCLUSIVE_REGISTRANTS && type <= SRPT_EXCLUSIVE_ACCESS_ALL);
}

#define srpt_for_each_registrant(pos, record) \
	for (pos = (record)->registrants; pos < (record)->registrants + (record)->nr_registrants; \
	     pos++)
#define srpt_for_each_record_port(pos, record) \
	for (pos = (record)->ports; pos < (record)->ports + (record)->nr_ports; pos++)

#endif /* SRPT_RESERVE_H */
