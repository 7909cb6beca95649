// SPDX-License-Identifier: GPL-2.0
/*
 * The unit attentions of a shared disk's hosts. LIO lets no fabric raise one, so they
 * are kept here, by nexus, and seam.c delivers them.
 */

#include <linux/slab.h>

#include "srpt.h"
#include "cluster/private.h"

/* Past this many, an idle nexus is forgotten. If it comes back it is told of a power-on. */
#define SRPT_MAX_NEXUSES	(2 * SRPT_MAX_REGISTRANTS)

static void srpt_nexus_free(struct srpt_share *share, struct srpt_nexus *nexus)
{
	list_del(&nexus->node);
	share->nr_nexuses--;
	kfree(nexus);
}

/* What happened before a nexus was first seen is all covered by its power-on attention. */
struct srpt_nexus *srpt_nexus_get(struct srpt_share *share, const struct srpt_nexus_id *id)
{
	const struct srpt_registrant *registrant;
	struct srpt_nexus *nexus, *idle = NULL;

	lockdep_assert_held(&share->lock);
	list_for_each_entry(nexus, &share->nexuses, node) {
		if (srpt_nexus_equal(&nexus->id, id)) {
			nexus->nr_passes++;
			return nexus;
		}
		if (!idle && !nexus->nr_passes)
			idle = nexus;
	}
	if (idle && share->nr_nexuses >= SRPT_MAX_NEXUSES)
		srpt_nexus_free(share, idle);

	nexus = kzalloc(sizeof(*nexus), GFP_NOIO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (!nexus)
		return NULL;
	nexus->id = *id;
	nexus->nr_passes = 1;
	nexus->attentions = BIT(SRPT_ATTENTION_POWER_ON);
	registrant = srpt_record_find(&share->record, id);
	if (registrant)
		memcpy(nexus->notices, registrant->notices, sizeof(nexus->notices));
	list_add_tail(&nexus->node, &share->nexuses);
	share->nr_nexuses++;
	return nexus;
}

void srpt_nexus_put(struct srpt_share *share, struct srpt_nexus *nexus)
{
	lockdep_assert_held(&share->lock);
	nexus->nr_passes--;
	list_move_tail(&nexus->node, &share->nexuses);
}

/* Returns SRPT_STATUS_GOOD if none is pending. */
enum srpt_status srpt_nexus_take_attention(struct srpt_nexus *nexus)
{
	static const enum srpt_status answers[SRPT_NR_ATTENTIONS] = {
		[SRPT_ATTENTION_POWER_ON] = SRPT_STATUS_POWER_ON,
		[SRPT_ATTENTION_RESET] = SRPT_STATUS_WAS_RESET,
		[SRPT_ATTENTION_CLEARED] = SRPT_STATUS_CLEARED,
		[SRPT_ATTENTION_RELEASED] = SRPT_STATUS_RELEASED,
		[SRPT_ATTENTION_PREEMPTED] = SRPT_STATUS_PREEMPTED,
		[SRPT_ATTENTION_ALUA] = SRPT_STATUS_ALUA_CHANGED,
	};
	unsigned long first;

	if (!nexus->attentions)
		return SRPT_STATUS_GOOD;
	first = __ffs(nexus->attentions);
	nexus->attentions &= ~BIT(first);
	return answers[first];
}

static void srpt_nexus_notify(struct srpt_nexus *nexus, const struct srpt_registrant *registrant)
{
	int notice;

	for (notice = 0; notice < SRPT_NR_NOTICES; notice++) {
		if (!registrant->notices[notice] ||
		    registrant->notices[notice] == nexus->notices[notice])
			continue;
		nexus->notices[notice] = registrant->notices[notice];
		if (notice == SRPT_NOTICE_ABORTED)
			nexus->nr_aborts++;
		else
			nexus->attentions |= BIT(SRPT_ATTENTION_CLEARED + notice);
	}
}

/* Tells each nexus what has happened between the share's record and the newer @record. */
void srpt_nexuses_notify(struct srpt_share *share, const struct srpt_record *record)
{
	bool regrouped = !srpt_port_groups_equal(&share->record, record);
	bool reset = record->resets != share->record.resets;
	const struct srpt_registrant *registrant;
	struct srpt_nexus *nexus;

	lockdep_assert_held(&share->lock);
	list_for_each_entry(nexus, &share->nexuses, node) {
		registrant = srpt_record_find(record, &nexus->id);
		if (registrant)
			srpt_nexus_notify(nexus, registrant);
		if (reset) {
			nexus->attentions |= BIT(SRPT_ATTENTION_RESET);
			nexus->nr_aborts++;
		}
		if (regrouped)
			nexus->attentions |= BIT(SRPT_ATTENTION_ALUA);
	}
}

void srpt_nexuses_power_on(struct srpt_share *share)
{
	struct srpt_nexus *nexus;

	lockdep_assert_held(&share->lock);
	list_for_each_entry(nexus, &share->nexuses, node)
		nexus->attentions = BIT(SRPT_ATTENTION_POWER_ON);
}

void srpt_nexuses_free(struct srpt_share *share)
{
	struct srpt_nexus *nexus, *next;

	list_for_each_entry_safe(nexus, next, &share->nexuses, node)
		srpt_nexus_free(share, nexus);
}
