// SPDX-License-Identifier: GPL-2.0
/*
 * The reservation state machine of a shared disk. srpt_reserve_check() decides a
 * command's answer and changes nothing, so a command that fails or has no effect
 * needs no lock. srpt_reserve_apply() cannot fail.
 *
 * Registrations always persist, whatever APTPL says. Documentation/conformance.rst
 * lists where the answers differ from LIO's.
 */

#include "srpt_reserve.h"

enum srpt_scsi_opcode {
	SRPT_TEST_UNIT_READY = 0x00,
	SRPT_REQUEST_SENSE = 0x03,
	SRPT_INQUIRY = 0x12,
	SRPT_RELEASE6 = 0x17,
	SRPT_READ_CAPACITY10 = 0x25,
	SRPT_LOG_SENSE = 0x4d,
	SRPT_RELEASE10 = 0x57,
	SRPT_PR_IN = 0x5e,
	SRPT_PR_OUT = 0x5f,
	SRPT_SERVICE_ACTION_IN16 = 0x9e,
	SRPT_REPORT_LUNS = 0xa0,
	SRPT_MAINTENANCE_IN = 0xa3,
};

#define SRPT_READ_CAPACITY16	0x10
#define SRPT_REPORT_PORT_GROUPS	0x0a

enum srpt_pr_action {
	SRPT_REGISTER,
	SRPT_RESERVE,
	SRPT_RELEASE,
	SRPT_CLEAR,
	SRPT_PREEMPT,
	SRPT_PREEMPT_AND_ABORT,
	SRPT_REGISTER_IGNORING_KEY,
};

/* In byte 20 of the parameter list. */
#define SRPT_SPEC_I_PT		0x08
#define SRPT_ALL_TG_PT		0x04
/* In byte 1 of RESERVE and RELEASE: for a third party, or for an extent. */
#define SRPT_NOT_WHOLE_DISK	0x11

/* The fields of a PERSISTENT RESERVE OUT. */
struct srpt_pr_out {
	const struct srpt_nexus_id *nexus;
	u8 action;
	u8 scope;
	u8 type;
	u8 flags;
	u64 key;
	u64 other_key;		/* the service action reservation key */
};

static struct srpt_pr_out srpt_pr_out_parse(const struct srpt_reserve_cmd *cmd)
{
	__be64 keys[2];

	memcpy(keys, cmd->list, sizeof(keys));
	return (struct srpt_pr_out){
		.nexus = &cmd->nexus,
		.action = cmd->cdb[1] & 0x1f,
		.scope = cmd->cdb[2] >> 4,
		.type = cmd->cdb[2] & 0x0f,
		.flags = cmd->list[20],
		.key = be64_to_cpu(keys[0]),
		.other_key = be64_to_cpu(keys[1]),
	};
}

const struct srpt_registrant *srpt_record_find(const struct srpt_record *record,
					       const struct srpt_nexus_id *nexus)
{
	const struct srpt_registrant *registrant;

	srpt_for_each_registrant(registrant, record)
		if (srpt_nexus_equal(&registrant->id, nexus))
			return registrant;
	return NULL;
}

/* Returns 0 for a nexus that is not registered. */
static u64 srpt_key_of(const struct srpt_record *record, const struct srpt_nexus_id *nexus)
{
	const struct srpt_registrant *registrant = srpt_record_find(record, nexus);

	return registrant ? registrant->key : 0;
}

/* Counts the registrations with @key, or for 0 all of them. */
static u32 srpt_count_keys(const struct srpt_record *record, u64 key)
{
	const struct srpt_registrant *registrant;
	u32 count = 0;

	srpt_for_each_registrant(registrant, record)
		count += registrant->key && (!key || registrant->key == key);
	return count;
}

static bool srpt_admits_registrants(enum srpt_reservation type)
{
	return type >= SRPT_WRITE_EXCLUSIVE_REGISTRANTS && type <= SRPT_EXCLUSIVE_ACCESS_ALL;
}

bool srpt_reserve_holds(const struct srpt_record *record, const struct srpt_nexus_id *nexus)
{
	if (srpt_all_registrants_hold(record->type))
		return srpt_key_of(record, nexus);
	return record->type && srpt_nexus_equal(&record->holder, nexus);
}

static bool srpt_has_full_access(const struct srpt_record *record,
				 const struct srpt_nexus_id *nexus)
{
	if (srpt_admits_registrants(record->type))
		return srpt_key_of(record, nexus);
	return !record->type || srpt_nexus_equal(&record->holder, nexus);
}

bool srpt_cdb_changes_reservations(const u8 *cdb)
{
	return srpt_cdb_reserves(cdb) || cdb[0] == SRPT_RELEASE6 || cdb[0] == SRPT_RELEASE10;
}

/* What a host needs to find the disk and its paths. No reservation keeps it out. */
static bool srpt_cdb_finds_disk(const u8 *cdb)
{
	return cdb[0] == SRPT_INQUIRY || cdb[0] == SRPT_REPORT_LUNS ||
	       cdb[0] == SRPT_REQUEST_SENSE ||
	       (cdb[0] == SRPT_MAINTENANCE_IN && (cdb[1] & 0x1f) == SRPT_REPORT_PORT_GROUPS);
}

/* What no persistent reservation keeps out. */
static bool srpt_cdb_asks_status(const u8 *cdb)
{
	return cdb[0] == SRPT_TEST_UNIT_READY || cdb[0] == SRPT_READ_CAPACITY10 ||
	       cdb[0] == SRPT_LOG_SENSE || cdb[0] == SRPT_PR_IN ||
	       (cdb[0] == SRPT_SERVICE_ACTION_IN16 && (cdb[1] & 0x1f) == SRPT_READ_CAPACITY16);
}

/* For any command but those that change reservations, which srpt_reserve_check() judges. */
bool srpt_reserve_conflicts(const struct srpt_record *record, const struct srpt_nexus_id *nexus,
			    const u8 *cdb)
{
	/* RESERVE(6) shuts persistent reservations out, even for its holder. */
	if (record->type == SRPT_RESERVE_6 && cdb[0] == SRPT_PR_IN)
		return true;
	if (srpt_has_full_access(record, nexus) || srpt_cdb_finds_disk(cdb))
		return false;

	switch (record->type) {
	case SRPT_RESERVE_6:
		return true;
	case SRPT_WRITE_EXCLUSIVE:
	case SRPT_WRITE_EXCLUSIVE_REGISTRANTS:
	case SRPT_WRITE_EXCLUSIVE_ALL:
		return !srpt_cdb_preserves_medium(cdb);
	default:
		return !srpt_cdb_asks_status(cdb);
	}
}

/* RESERVE and RELEASE, (6) and (10). */
static enum srpt_status srpt_check_legacy(const struct srpt_record *record,
					  const struct srpt_reserve_cmd *cmd, bool *changes)
{
	bool holds = srpt_reserve_holds(record, &cmd->nexus);

	if (cmd->cdb[1] & SRPT_NOT_WHOLE_DISK)
		return SRPT_STATUS_BAD_CDB;
	/* They do nothing for a nexus to which a persistent reservation has given the disk. */
	if (srpt_is_persistent(record->type) && srpt_has_full_access(record, &cmd->nexus))
		return SRPT_STATUS_GOOD;
	if (srpt_count_keys(record, 0))
		return SRPT_STATUS_CONFLICT;
	if (!srpt_cdb_reserves(cmd->cdb)) {
		*changes = holds;
		return SRPT_STATUS_GOOD;
	}
	*changes = !record->type;
	return !record->type || holds ? SRPT_STATUS_GOOD : SRPT_STATUS_CONFLICT;
}

static enum srpt_status srpt_check_register(const struct srpt_record *record,
					    const struct srpt_pr_out *out, bool *changes)
{
	u64 key = srpt_key_of(record, out->nexus);

	if (out->flags & SRPT_ALL_TG_PT)
		return SRPT_STATUS_BAD_PARAMETER;
	if (out->action == SRPT_REGISTER && out->key != key)
		return SRPT_STATUS_CONFLICT;
	if (!key && out->other_key && srpt_count_keys(record, 0) == SRPT_MAX_REGISTRANTS)
		return SRPT_STATUS_NO_ROOM;
	*changes = key || out->other_key;
	return SRPT_STATUS_GOOD;
}

/* The actions that only a registrant may ask for. Its key has been checked. */
static enum srpt_status srpt_check_action(const struct srpt_record *record,
					  const struct srpt_pr_out *out, bool *changes)
{
	bool holds = srpt_reserve_holds(record, out->nexus);
	bool same_type = !out->scope && out->type == record->type;

	if (out->action == SRPT_CLEAR) {
		*changes = true;
		return SRPT_STATUS_GOOD;
	}
	if (out->action == SRPT_RELEASE) {
		*changes = holds && same_type;
		return !holds || same_type ? SRPT_STATUS_GOOD : SRPT_STATUS_BAD_RELEASE;
	}
	if (out->scope || !srpt_is_persistent(out->type))
		return SRPT_STATUS_BAD_CDB;
	if (out->action == SRPT_RESERVE) {
		*changes = !record->type;
		return *changes || (holds && same_type) ? SRPT_STATUS_GOOD : SRPT_STATUS_CONFLICT;
	}
	if (!out->other_key && !srpt_all_registrants_hold(record->type))
		return SRPT_STATUS_BAD_PARAMETER;
	*changes = srpt_count_keys(record, out->other_key);
	return *changes ? SRPT_STATUS_GOOD : SRPT_STATUS_CONFLICT;
}

/**
 * srpt_reserve_check() - decide the answer to a command that would change reservations
 * @record: the disk's
 * @cmd: one for which srpt_cdb_changes_reservations() is true
 * @changes: is set to whether the command takes effect through srpt_reserve_apply()
 *
 * Return: the answer. Only a command that is GOOD changes anything.
 */
enum srpt_status srpt_reserve_check(const struct srpt_record *record,
				    const struct srpt_reserve_cmd *cmd, bool *changes)
{
	struct srpt_pr_out out = srpt_pr_out_parse(cmd);

	*changes = false;
	if (cmd->cdb[0] != SRPT_PR_OUT)
		return srpt_check_legacy(record, cmd, changes);
	if (record->type == SRPT_RESERVE_6)
		return SRPT_STATUS_CONFLICT;
	if (out.action > SRPT_REGISTER_IGNORING_KEY)
		return SRPT_STATUS_BAD_CDB;
	if (cmd->list_len >= SRPT_RESERVE_LIST_BYTES && out.flags & SRPT_SPEC_I_PT)
		return SRPT_STATUS_BAD_PARAMETER;
	if (cmd->list_len != SRPT_RESERVE_LIST_BYTES)
		return SRPT_STATUS_BAD_LENGTH;
	if (out.action == SRPT_REGISTER || out.action == SRPT_REGISTER_IGNORING_KEY)
		return srpt_check_register(record, &out, changes);
	if (!out.key || out.key != srpt_key_of(record, out.nexus))
		return SRPT_STATUS_CONFLICT;
	return srpt_check_action(record, &out, changes);
}

/* The sequence differs between commits, and the highest bit keeps the value from being 0. */
static void srpt_notify(const struct srpt_record *record, struct srpt_registrant *registrant,
			enum srpt_notice notice)
{
	registrant->notices[notice] = (u32)record->sequence | 1U << 31;
}

/* Tells every registrant but @sender, which may be NULL. */
static void srpt_notify_others(struct srpt_record *record, const struct srpt_nexus_id *sender,
			       enum srpt_notice notice)
{
	struct srpt_registrant *registrant;

	srpt_for_each_registrant(registrant, record)
		if (registrant->key && !(sender && srpt_nexus_equal(&registrant->id, sender)))
			srpt_notify(record, registrant, notice);
}

static void srpt_set_reservation(struct srpt_record *record, enum srpt_reservation type,
				 const struct srpt_nexus_id *holder)
{
	record->type = type;
	memset(&record->holder, 0, sizeof(record->holder));
	if (type && !srpt_all_registrants_hold(type))
		record->holder = *holder;
}

static void srpt_release(struct srpt_record *record, const struct srpt_nexus_id *sender)
{
	if (srpt_admits_registrants(record->type))
		srpt_notify_others(record, sender, SRPT_NOTICE_RELEASED);
	srpt_set_reservation(record, SRPT_UNRESERVED, NULL);
}

/* If the table is full, the oldest entry that has no registration makes room. */
static struct srpt_registrant *srpt_registrant_of(struct srpt_record *record,
						  const struct srpt_nexus_id *nexus)
{
	struct srpt_registrant *entry, *end = record->registrants + record->nr_registrants;

	srpt_for_each_registrant(entry, record)
		if (srpt_nexus_equal(&entry->id, nexus))
			return entry;

	if (record->nr_registrants < SRPT_MAX_REGISTRANTS) {
		record->nr_registrants++;
	} else {
		for (entry = record->registrants; entry->key; entry++)
			;
		end--;
		memmove(entry, entry + 1, (end - entry) * sizeof(*entry));
	}
	memset(end, 0, sizeof(*end));
	end->id = *nexus;
	return end;
}

static void srpt_register(struct srpt_record *record, const struct srpt_pr_out *out)
{
	srpt_registrant_of(record, out->nexus)->key = out->other_key;
	if (out->other_key)
		return;
	if (srpt_all_registrants_hold(record->type) ? !srpt_count_keys(record, 0) :
						      srpt_reserve_holds(record, out->nexus))
		srpt_release(record, out->nexus);
}

static void srpt_clear(struct srpt_record *record, const struct srpt_nexus_id *sender)
{
	struct srpt_registrant *registrant;

	srpt_notify_others(record, sender, SRPT_NOTICE_CLEARED);
	srpt_for_each_registrant(registrant, record)
		registrant->key = 0;
	srpt_set_reservation(record, SRPT_UNRESERVED, NULL);
}

static void srpt_preempt(struct srpt_record *record, const struct srpt_pr_out *out)
{
	bool all_hold = srpt_all_registrants_hold(record->type);
	/* Where all registrants hold the reservation, the key 0 stands for them all. */
	bool takes_over = all_hold ? !out->other_key :
			  record->type && srpt_key_of(record, &record->holder) == out->other_key;
	struct srpt_registrant *victim;
	bool is_sender;

	srpt_for_each_registrant(victim, record) {
		if (!victim->key || (out->other_key && victim->key != out->other_key))
			continue;
		/* The sender can remove its own registration, unless it is a holder afterwards. */
		is_sender = srpt_nexus_equal(&victim->id, out->nexus);
		if (is_sender && (takes_over || all_hold))
			continue;
		victim->key = 0;
		if (!is_sender)
			srpt_notify(record, victim, SRPT_NOTICE_PREEMPTED);
		if (out->action == SRPT_PREEMPT_AND_ABORT)
			srpt_notify(record, victim, SRPT_NOTICE_ABORTED);
	}
	if (!takes_over)
		return;
	if (out->type != record->type)
		srpt_notify_others(record, out->nexus, SRPT_NOTICE_RELEASED);
	srpt_set_reservation(record, out->type, out->nexus);
}

/* For a command of which srpt_reserve_check() has just said that it changes @record. */
void srpt_reserve_apply(struct srpt_record *record, const struct srpt_reserve_cmd *cmd)
{
	struct srpt_pr_out out = srpt_pr_out_parse(cmd);

	if (cmd->cdb[0] != SRPT_PR_OUT) {
		srpt_set_reservation(record, record->type ? SRPT_UNRESERVED : SRPT_RESERVE_6,
				     &cmd->nexus);
		return;
	}
	switch (out.action) {
	case SRPT_RESERVE:
		srpt_set_reservation(record, out.type, out.nexus);
		return;
	case SRPT_RELEASE:
		srpt_release(record, out.nexus);
		return;
	case SRPT_CLEAR:
		srpt_clear(record, out.nexus);
		break;
	case SRPT_PREEMPT:
	case SRPT_PREEMPT_AND_ABORT:
		srpt_preempt(record, &out);
		break;
	default:
		srpt_register(record, &out);
	}
	record->generation++;
}

/* A LUN RESET. */
void srpt_reserve_reset(struct srpt_record *record)
{
	record->resets++;
	if (record->type == SRPT_RESERVE_6)
		srpt_set_reservation(record, SRPT_UNRESERVED, NULL);
}

/* The administrator removes every registration and any reservation. */
void srpt_reserve_clear(struct srpt_record *record)
{
	srpt_clear(record, NULL);
	record->generation++;
}
