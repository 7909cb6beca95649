// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing out buffer space, so that it has a ceiling and nobody can take it all.
 *
 * A lane admits commands against an allowance of its own, and comes here only to
 * raise or lower that. An allowance is charged to four accounts: its adapter, its
 * disk, its host, and the share that this host has of this disk.
 *
 * The limits move with what is free, as a switch's do for its ports. A disk or a
 * host may hold less than is still free, and a share an eighth of the difference.
 * What a stalled disk or a dead host holds is never returned, but each of them
 * takes only a fraction of what the earlier ones have left.
 */

#include <linux/hashtable.h>
#include <linux/slab.h>

#include "srpt.h"
#include "engine/private.h"

#define SRPT_SHARE_DIVISOR	8
/* A share's first command may be larger, or one of the largest size could never start. */
#define SRPT_FIRST_DIVISOR	3
/* Up to this size, and for its first command, a share may draw on the reserve. */
#define SRPT_SMALL_SHARE	SZ_2M
/* How many waiters of an account each return of space tries. The tick covers the rest. */
#define SRPT_RETRY_BATCH	8
#define SRPT_RECALL_INTERVAL	(HZ / 10)

/* The smallest srpt_pool_mib is 1. */
static_assert(SRPT_FIRST_DIVISOR * SRPT_MAX_CMD_COST <= SZ_1M + SRPT_RESERVE_BYTES);

/* What one host holds for one disk, over all its channels. */
struct srpt_share {
	struct hlist_node hash_node;
	struct srpt_account account;
	struct srpt_account *disk;
	struct srpt_account *host;
	unsigned int nr_claims;
};

/* Covers every account, the shares, and the claims' fields that say so. */
static DEFINE_SPINLOCK(srpt_budget_lock);
static DEFINE_HASHTABLE(srpt_shares, 10);
unsigned int srpt_nr_waiting_claims __read_mostly;

void srpt_account_init(struct srpt_account *account)
{
	account->bytes = 0;
	INIT_LIST_HEAD(&account->waiters);
}

/* Returns NULL if @claim may have @bytes more, and otherwise the account that is in the way. */
static struct srpt_account *srpt_claim_obstacle(const struct srpt_claim *claim, u64 bytes)
{
	struct srpt_budget *budget = claim->budget;
	struct srpt_share *share = claim->share;
	struct srpt_account *larger = share->disk->bytes > share->host->bytes ? share->disk :
										share->host;
	bool first = !share->account.bytes;
	u64 total = share->account.bytes + bytes;
	u64 limit = budget->limit + (first || total <= SRPT_SMALL_SHARE ? SRPT_RESERVE_BYTES : 0);
	u64 needed = budget->account.bytes +
		     total * (first ? SRPT_FIRST_DIVISOR : SRPT_SHARE_DIVISOR);

	if (needed + larger->bytes <= limit)
		return NULL;
	if (!first)
		return &share->account;
	return needed <= limit ? larger : &budget->account;
}

static void srpt_claim_charge(const struct srpt_claim *claim, s64 bytes)
{
	struct srpt_share *share = claim->share;

	lockdep_assert_held(&srpt_budget_lock);
	share->account.bytes += bytes;
	WRITE_ONCE(share->disk->bytes, share->disk->bytes + bytes);
	WRITE_ONCE(share->host->bytes, share->host->bytes + bytes);
	claim->budget->account.bytes += bytes;
}

/* Puts @claim last among the waiters of @account or, for NULL, ends its wait. */
static void srpt_claim_await(struct srpt_claim *claim, struct srpt_account *account)
{
	if (claim->awaited)
		list_del(&claim->wait_node);
	if (account)
		list_add_tail(&claim->wait_node, &account->waiters);
	if (!account != !claim->awaited)
		WRITE_ONCE(srpt_nr_waiting_claims, srpt_nr_waiting_claims + (account ? 1 : -1));
	WRITE_ONCE(claim->awaited, account);
}

static void srpt_account_retry(struct srpt_account *account)
{
	struct srpt_account *obstacle;
	struct srpt_claim *claim;
	int i;

	for (i = 0; i < SRPT_RETRY_BATCH && !list_empty(&account->waiters); i++) {
		claim = list_first_entry(&account->waiters, struct srpt_claim, wait_node);
		obstacle = srpt_claim_obstacle(claim, claim->wanted);
		/* The channels of one share take strict turns, so that large commands get in. */
		if (obstacle == account && account == &claim->share->account)
			return;
		srpt_claim_await(claim, obstacle);
		if (obstacle)
			continue;
		srpt_claim_charge(claim, claim->wanted);
		claim->granted += claim->wanted;
		srpt_engine_review(claim->engine);
	}
}

static void srpt_claim_refund(const struct srpt_claim *claim, u64 bytes)
{
	srpt_claim_charge(claim, -(s64)bytes);
	/* Those that hold nothing come before the share that has just held this. */
	srpt_account_retry(&claim->budget->account);
	srpt_account_retry(claim->share->disk);
	srpt_account_retry(claim->share->host);
	srpt_account_retry(&claim->share->account);
}

/* Lowers the allowance to @allowance. The chunks go back before anybody is promised them. */
static void srpt_claim_shrink(struct srpt_claim *claim, u64 allowance)
{
	u64 bytes = claim->allowance - allowance;

	if (claim->allowance <= allowance)
		return;
	WRITE_ONCE(claim->allowance, allowance);
	srpt_cache_lower_limit(&claim->engine->cache, bytes);
	spin_lock(&srpt_budget_lock);
	srpt_claim_refund(claim, bytes);
	spin_unlock(&srpt_budget_lock);
}

static void srpt_claim_raise(struct srpt_claim *claim, u64 bytes)
{
	WRITE_ONCE(claim->allowance, claim->allowance + bytes);
	claim->engine->cache.limit += bytes;
}

/* Idle allowance counts as free, so its owners are asked for it when somebody has to wait. */
static void srpt_budget_recall(struct work_struct *work)
{
	struct srpt_budget *budget = container_of(work, struct srpt_budget, recall_work.work);
	struct srpt_claim *claim;

	spin_lock(&srpt_budget_lock);
	budget->last_recall = jiffies;
	list_for_each_entry(claim, &budget->claims, budget_node) {
		if (!READ_ONCE(claim->allowance) || claim->awaited)
			continue;
		WRITE_ONCE(claim->recalled, true);
		srpt_engine_review(claim->engine);
	}
	spin_unlock(&srpt_budget_lock);
}

static void srpt_budget_plan_recall(struct srpt_budget *budget)
{
	unsigned long since = jiffies - budget->last_recall;

	queue_delayed_work(srpt_control_wq, &budget->recall_work,
			   since < SRPT_RECALL_INTERVAL ? SRPT_RECALL_INTERVAL - since : 0);
}

/* Raises the allowance until @cost more fits. Returns what is in the way of that, or NULL. */
static struct srpt_account *srpt_claim_try(struct srpt_claim *claim, u32 cost)
{
	struct srpt_account *own = &claim->share->account, *obstacle;
	u64 missing;

	srpt_claim_raise(claim, claim->granted);
	claim->granted = 0;
	if (claim->used + cost <= claim->allowance)
		return NULL;
	if (own->bytes && !list_empty(&own->waiters) && own->waiters.next != &claim->wait_node)
		return own;

	missing = claim->used + cost - claim->allowance;
	obstacle = srpt_claim_obstacle(claim, missing);
	if (!obstacle) {
		srpt_claim_charge(claim, missing);
		srpt_claim_raise(claim, missing);
	}
	return obstacle;
}

/**
 * srpt_claim_grow() - make room in an allowance for one more command
 * @claim: one whose allowance is too small
 * @cost: the command's
 *
 * Context: under the engine's lock.
 * Return: false if the claim now waits. srpt_engine_review() is called when it
 * has been granted the space, and the caller must then ask again.
 */
bool srpt_claim_grow(struct srpt_claim *claim, u32 cost)
{
	struct srpt_account *obstacle;

	spin_lock(&srpt_budget_lock);
	/* A claim that waits keeps nothing idle, or two of them could wait for each other. */
	while ((obstacle = srpt_claim_try(claim, cost)) && claim->allowance > claim->used) {
		spin_unlock(&srpt_budget_lock);
		srpt_claim_shrink(claim, claim->used);
		spin_lock(&srpt_budget_lock);
	}
	if (obstacle && !claim->awaited)
		srpt_budget_plan_recall(claim->budget);
	if (obstacle != claim->awaited)
		srpt_claim_await(claim, obstacle);
	claim->wanted = cost;
	spin_unlock(&srpt_budget_lock);
	return !obstacle;
}

/* Ends the claim's wait, as the command that it waited for no longer does. */
void srpt_claim_cancel(struct srpt_claim *claim)
{
	spin_lock(&srpt_budget_lock);
	srpt_claim_await(claim, NULL);
	srpt_claim_refund(claim, claim->granted);
	claim->granted = 0;
	spin_unlock(&srpt_budget_lock);
}

/* Returns the allowance that is not in use, if it was recalled or somebody waits for it. */
void srpt_claim_yield(struct srpt_claim *claim)
{
	const struct srpt_share *share = claim->share;

	if (READ_ONCE(claim->recalled)) {
		WRITE_ONCE(claim->recalled, false);
		/* Commands that have been answered keep their buffers until a send is signalled. */
		claim->engine->want_signal = true;
	} else if (list_empty(&share->account.waiters) && list_empty(&share->disk->waiters) &&
		   list_empty(&share->host->waiters) &&
		   list_empty(&claim->budget->account.waiters)) {
		return;
	}
	srpt_claim_shrink(claim, claim->used);
}

/* Returns the allowance that was not needed since the last tick. */
void srpt_claim_tick(struct srpt_claim *claim)
{
	srpt_claim_shrink(claim, claim->peak);
	claim->peak = claim->used;
}

int srpt_claim_init(struct srpt_claim *claim, struct srpt_engine *engine, struct srpt_account *disk)
{
	struct srpt_share *share, *fresh = kzalloc(sizeof(*fresh), SRPT_GFP);
	struct srpt_account *host = engine->params.host;
	unsigned long key = (uintptr_t)disk ^ hash_ptr(host, 32);

	if (!fresh)
		return -ENOMEM;
	*claim = (struct srpt_claim){ .engine = engine, .budget = &engine->params.adapter->budget };

	spin_lock(&srpt_budget_lock);
	hash_for_each_possible(srpt_shares, share, hash_node, key)
		if (share->disk == disk && share->host == host)
			break;
	if (!share) {
		swap(share, fresh);
		srpt_account_init(&share->account);
		share->disk = disk;
		share->host = host;
		hash_add(srpt_shares, &share->hash_node, key);
	}
	share->nr_claims++;
	claim->share = share;
	list_add_tail(&claim->budget_node, &claim->budget->claims);
	spin_unlock(&srpt_budget_lock);
	kfree(fresh);
	return 0;
}

/* No command may be using the claim. Afterwards nothing here knows its engine. */
void srpt_claim_exit(struct srpt_claim *claim)
{
	struct srpt_share *share = claim->share;

	srpt_claim_cancel(claim);
	srpt_claim_shrink(claim, 0);
	spin_lock(&srpt_budget_lock);
	list_del(&claim->budget_node);
	if (!--share->nr_claims) {
		hash_del(&share->hash_node);
		kfree(share);
	}
	spin_unlock(&srpt_budget_lock);
}

void srpt_budget_init(struct srpt_budget *budget, u64 limit)
{
	srpt_account_init(&budget->account);
	budget->limit = limit;
	budget->last_recall = jiffies - SRPT_RECALL_INTERVAL;
	INIT_LIST_HEAD(&budget->claims);
	INIT_DELAYED_WORK(&budget->recall_work, srpt_budget_recall);
}

void srpt_budget_exit(struct srpt_budget *budget)
{
	cancel_delayed_work_sync(&budget->recall_work);
	WARN_ON_ONCE(budget->account.bytes);
}
