/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_BUDGET_H
#define SRPT_BUDGET_H

#include <linux/list.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

/* An adapter's buffers may pass srpt_pool_mib by this much, and no more. */
#define SRPT_RESERVE_BYTES	(48 * SZ_1M)

/* The buffer space that an adapter, a disk or a host has been promised. Under the budget lock. */
struct srpt_account {
	u64 bytes;
	struct list_head waiters;	/* claims that ask again when @bytes falls */
};

/* The buffer space of one adapter. */
struct srpt_budget {
	struct srpt_account account;
	u64 limit;
	struct list_head claims;
	struct delayed_work recall_work;
	unsigned long last_recall;
};

/* One lane's part of a budget. */
struct srpt_claim {
	/* Under the engine's lock. */
	u64 used;		/* by the commands that have been admitted */
	u64 allowance;		/* what they may use without asking */
	u64 peak;		/* of @used, since the last tick */

	struct srpt_engine *engine;
	struct srpt_budget *budget;
	struct srpt_share *share;

	/* Under the budget lock. */
	struct list_head budget_node;
	struct list_head wait_node;
	struct srpt_account *awaited;	/* whose list @wait_node is in, or NULL */
	u32 wanted;
	u32 granted;		/* charged while it waited, and not yet part of @allowance */
	bool recalled;		/* It has been asked for the allowance that it does not use. */
};

/* How many claims are waiting, on all adapters. */
extern unsigned int srpt_nr_waiting_claims;

void srpt_account_init(struct srpt_account *account);
void srpt_budget_init(struct srpt_budget *budget, u64 limit);
void srpt_budget_exit(struct srpt_budget *budget);

/* The engine's lock must be held for these. */
int srpt_claim_init(struct srpt_claim *claim, struct srpt_engine *engine,
		    struct srpt_account *disk);
void srpt_claim_exit(struct srpt_claim *claim);
bool srpt_claim_grow(struct srpt_claim *claim, u32 cost);
void srpt_claim_cancel(struct srpt_claim *claim);
void srpt_claim_yield(struct srpt_claim *claim);
void srpt_claim_tick(struct srpt_claim *claim);

#endif /* SRPT_BUDGET_H */
