// SPDX-License-Identifier: GPL-2.0
/* What hosts read of a shared disk's record: reservations, port groups and port identifiers. */

#include "srpt_reserve.h"

enum srpt_pr_in_action {
	SRPT_READ_KEYS,
	SRPT_READ_RESERVATION,
	SRPT_REPORT_CAPABILITIES,
	SRPT_READ_FULL_STATUS,
};

#define SRPT_TRANSPORT_ID_BYTES	24
#define SRPT_PROTOCOL_SRP	4

/* Data for a host, which may have asked for less than there is. */
struct srpt_report {
	u8 *data;
	u32 size;
	u32 len;	/* also counts what did not fit */
};

/* Adds a big-endian field of up to 8 bytes. */
static void srpt_put(struct srpt_report *report, u32 bytes, u64 value)
{
	for (; bytes--; report->len++)
		if (report->len < report->size)
			report->data[report->len] = (value >> 8 * bytes) & 0xff;
}

/* Fills the field of 4 bytes at @offset with the length of all that follows it. */
static u32 srpt_report_end(struct srpt_report *report, u32 offset)
{
	u32 len = report->len;

	report->len = offset;
	srpt_put(report, 4, len - offset - 4);
	return len;
}

static void srpt_put_reservation(struct srpt_report *report, const struct srpt_record *record)
{
	const struct srpt_registrant *holder = srpt_record_find(record, &record->holder);

	srpt_put(report, 8, holder && !srpt_all_registrants_hold(record->type) ? holder->key : 0);
	srpt_put(report, 5, 0);
	srpt_put(report, 1, record->type);
	srpt_put(report, 2, 0);
}

/* What follows the key in a full status descriptor. */
static void srpt_put_status(struct srpt_report *report, const struct srpt_record *record,
			    const struct srpt_nexus_id *nexus)
{
	bool holds = srpt_all_registrants_hold(record->type) || srpt_reserve_holds(record, nexus);

	srpt_put(report, 4, 0);
	srpt_put(report, 1, holds);
	srpt_put(report, 1, holds ? record->type : 0);
	srpt_put(report, 4, 0);
	srpt_put(report, 2, nexus->port);
	srpt_put(report, 4, SRPT_TRANSPORT_ID_BYTES);
	srpt_put(report, 1, SRPT_PROTOCOL_SRP);
	srpt_put(report, 7, 0);
	srpt_put(report, 8, nexus->initiator.ext);
	srpt_put(report, 8, nexus->initiator.guid);
}

static void srpt_put_capabilities(struct srpt_report *report)
{
	srpt_put(report, 2, 8);
	srpt_put(report, 1, 0x11);	/* CRH and PTPL_C */
	srpt_put(report, 1, 0x91);	/* TMV; TEST UNIT READY is always allowed; PTPL_A */
	srpt_put(report, 2, 0xea01);	/* all six types */
	srpt_put(report, 2, 0);
}

/* PERSISTENT RESERVE IN. */
enum srpt_status srpt_report_reservations(const struct srpt_record *record, const u8 *cdb,
					  u8 *data, u32 *len)
{
	struct srpt_report report = { data, *len, 0 };
	const struct srpt_registrant *registrant;
	u8 action = cdb[1] & 0x1f;

	if (action > SRPT_READ_FULL_STATUS)
		return SRPT_STATUS_BAD_CDB;
	if (action == SRPT_REPORT_CAPABILITIES) {
		srpt_put_capabilities(&report);
		*len = report.len;
		return SRPT_STATUS_GOOD;
	}

	srpt_put(&report, 4, record->generation);
	srpt_put(&report, 4, 0);
	if (action == SRPT_READ_RESERVATION && srpt_is_persistent(record->type))
		srpt_put_reservation(&report, record);
	srpt_for_each_registrant(registrant, record) {
		if (!registrant->key || action == SRPT_READ_RESERVATION)
			continue;
		srpt_put(&report, 8, registrant->key);
		if (action == SRPT_READ_FULL_STATUS)
			srpt_put_status(&report, record, &registrant->id);
	}
	*len = srpt_report_end(&report, 4);
	return SRPT_STATUS_GOOD;
}

/* REPORT TARGET PORT GROUPS. Each port is a group of its own. */
enum srpt_status srpt_report_port_groups(const struct srpt_record *record, const u8 *cdb,
					 u8 *data, u32 *len)
{
	struct srpt_report report = { data, *len, 0 };
	const struct srpt_record_port *port;
	u8 format = cdb[1] >> 5;

	if (format > 1)
		return SRPT_STATUS_BAD_CDB;
	srpt_put(&report, 4, 0);
	/* The extended header names its format, and gives no transition time. */
	if (format)
		srpt_put(&report, 4, 0x10000000);
	srpt_for_each_record_port(port, record) {
		srpt_put(&report, 1, srpt_port_alua_state(record, port));
		srpt_put(&report, 1, 0x0b);	/* It supports the three states that we use. */
		srpt_put(&report, 2, port->number);
		srpt_put(&report, 4, 1);	/* It has one port. */
		srpt_put(&report, 4, port->number);
	}
	*len = srpt_report_end(&report, 0);
	return SRPT_STATUS_GOOD;
}

/* In VPD page 83h, the target port's relative ID (type 4) and its group (type 5). */
static void srpt_designators_set_port(u8 *data, u32 len, u16 port)
{
	struct srpt_report report = { data, len, 0 };
	u32 offset;
	u8 kind;

	for (offset = 4; offset + 4 <= len; offset += 4 + data[offset + 3]) {
		kind = data[offset + 1] & 0x3f;
		report.len = offset + 6;
		if ((kind == 0x14 || kind == 0x15) && data[offset + 3] == 4)
			srpt_put(&report, 2, port);
	}
}

/* Edits LIO's answer to INQUIRY, since LIO numbers its ports by itself and knows no others. */
void srpt_inquiry_set_port(const u8 *cdb, u8 *data, u32 len, u16 port)
{
	if (cdb[1] & 0x01) {
		if (cdb[2] == 0x83)
			srpt_designators_set_port(data, len, port);
		return;
	}
	if (len > 5)
		data[5] = (data[5] & ~0x30) | 0x10;	/* TPGS: implicit ALUA only */
	if (len > 6)
		data[6] |= 0x10;			/* MULTIP */
}
