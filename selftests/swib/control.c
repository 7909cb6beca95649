// SPDX-License-Identifier: GPL-2.0
/*
 * The controls, under /sys/kernel/debug/swib/:
 *
 * cable1, cable2   1 plugged, 0 pulled.
 * retry_ms         How long an RC request tries an unreachable QP before it
 *                  fails with status 12.
 * rnr_ms           The length of one wait for a receive to be posted.
 * copy_payload     0 for benchmarks: keys are still checked, but an RDMA of 512
 *                  bytes or more and a SEND's entries after the first are not
 *                  copied.
 * log_misuse       Whether a broken rule of the adapter (a queue overflow, a
 *                  bad local key, ...) logs "swibN: misuse: ...".
 * swibN/present    0 removes the adapter, 1 adds it.
 * swibN/limits     What the adapter gets when it is next added. Takes "default"
 *                  and key=value words; see swib_limit_table. The queue limits
 *                  bind RC QPs only, so management always works.
 * swibN/stall      "all" holds each RC send queue at its next request, "rdma"
 *                  at its next READ or WRITE; "none" resumes. A QP in error is
 *                  flushed regardless.
 * swibN/break      "srqs" fails the SRQs that have QPs. "all" is a fatal error: the
 *                  links drop, and RC QPs fail and refuse sends, until it is removed.
 * swibN/stalled    How many QPs are being held.
 * swibN/drop/MSG   Lose this many of the CM messages that the adapter sends.
 * swibN/counters   RC activity as key=value lines. Any write zeroes them.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/string.h>

#include "swib.h"

struct swib_settings swib_settings = {
	.retry_ms = 500,
	.rnr_ms = 20,
	.copy_payload = true,
	.log_misuse = true,
};

struct swib_limit {
	const char *name;
	size_t offset;
	u32 min, max, initial;
};

#define SWIB_LIMIT(field, ...) \
	{ #field, offsetof(struct swib_limits, field), __VA_ARGS__ }

static const struct swib_limit swib_limit_table[] = {
	/* RDMA READs that a QP may issue, and serve, at once. */
	SWIB_LIMIT(max_qp_init_rd_atom, 0, 255, 16),
	SWIB_LIMIT(max_qp_rd_atom, 0, 255, 16),
	SWIB_LIMIT(max_send_sge, 1, SWIB_MAX_SGE, 30),
	SWIB_LIMIT(max_recv_sge, 1, SWIB_MAX_SGE, 30),
	SWIB_LIMIT(max_sge_rd, 1, SWIB_MAX_SGE, 30),
	SWIB_LIMIT(max_qp_wr, 1, SWIB_MAX_WR, SWIB_MAX_WR),
	/* A longer queue is advertised but fails, as if memory were short. */
	SWIB_LIMIT(enomem_above_wr, 0, SWIB_MAX_WR, SWIB_MAX_WR),
	/* 1: no RC QP can be moved to RTS, as if the firmware refused. */
	SWIB_LIMIT(rts_fails, 0, 1, 0),
	SWIB_LIMIT(max_cqe, 1, SZ_256K, SZ_256K),
	SWIB_LIMIT(max_srq, 0, 1024, 1024),
	SWIB_LIMIT(max_srq_wr, 1, SWIB_MAX_WR, SWIB_MAX_WR),
	SWIB_LIMIT(max_inline, 0, 1024, 256),
	SWIB_LIMIT(cq_moderation, 0, 1, 1),
	/* Vector N interrupts CPU N, modulo the number of CPUs. */
	SWIB_LIMIT(comp_vectors, 1, 256, 4),
	/* 0: setting the Device Management capability silently has no effect. */
	SWIB_LIMIT(dm_bit, 0, 1, 1),
	/* With this default, libibverbs binds a provider that makes a system call of every verb. */
	SWIB_LIMIT(driver_id, 1, 255, RDMA_DRIVER_QIB),
	SWIB_LIMIT(max_sgl_rd, 0, SWIB_MAX_SGE, 0),
	/* These two take the values of the enums in swib.h. */
	SWIB_LIMIT(inline_habit, 0, SWIB_INLINE_LOSES_TAIL, SWIB_INLINE_WORKS),
	SWIB_LIMIT(missed_habit, 0, SWIB_MISSED_STAYS_UNARMED, SWIB_MISSED_REPORTED),
	/* 1: a WRITE of no entries takes the first of its list, if it has a list. */
	SWIB_LIMIT(empty_takes_sge, 0, 1, 0),
	/* 0: a QP on an SRQ never reports Last WQE Reached. */
	SWIB_LIMIT(last_wqe, 0, 1, 1),
	/* 1: a send whose wr_id fits 32 bits has no completion. It stands for one such ID. */
	SWIB_LIMIT(small_wr_ids_lost, 0, 1, 0),
	/* Not 0: addresses are bus addresses of this many bits; see dma.c. */
	SWIB_LIMIT(dma_bits, 0, 64, 0),
	/* 1: its ports are iWARP. They carry nothing, and listen only on IPv4. */
	SWIB_LIMIT(iwarp, 0, 1, 0),
	/* A longer RDMA READ or WRITE moves only this many bytes, and succeeds. */
	SWIB_LIMIT(truncates_above, 0, SWIB_MAX_MESSAGE, SWIB_MAX_MESSAGE),
	/* 1: the responder refuses a WRITE of no bytes. */
	SWIB_LIMIT(empty_write_fails, 0, 1, 0),
};

static const char * const swib_counter_names[SWIB_COUNTERS] = {
	[SWIB_SEND_POSTS] = "send_posts",
	[SWIB_SEND_WRS] = "send_wrs",
	[SWIB_RECV_POSTS] = "recv_posts",
	[SWIB_RECV_WRS] = "recv_wrs",
	[SWIB_SEND_COMPLETIONS] = "send_completions",
	[SWIB_RECV_COMPLETIONS] = "recv_completions",
	[SWIB_INTERRUPTS] = "interrupts",
	[SWIB_HELD_INTERRUPTS] = "held_interrupts",
	[SWIB_INLINE_SENDS] = "inline_sends",
	[SWIB_RDMA_READS] = "rdma_reads",
	[SWIB_RDMA_WRITES] = "rdma_writes",
	[SWIB_RNR_WAITS] = "rnr_waits",
	[SWIB_MISUSES] = "misuses",
};

static const char * const swib_stall_names[] = {
	[SWIB_STALL_NONE] = "none",
	[SWIB_STALL_ALL] = "all",
	[SWIB_STALL_RDMA] = "rdma",
};

static const char * const swib_cm_names[SWIB_CM_ATTRS] = {
	"req", "mra", "rej", "rep", "rtu", "dreq", "drep",
};

static struct dentry *swib_debugfs;

static u32 *swib_limit_field(struct swib_limits *limits, unsigned int i)
{
	return (void *)limits + swib_limit_table[i].offset;
}

void swib_limits_reset(struct swib_limits *limits)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(swib_limit_table); i++)
		*swib_limit_field(limits, i) = swib_limit_table[i].initial;
}

static int swib_limit_parse(struct swib_limits *limits, char *word)
{
	const char *key = strsep(&word, "=");
	unsigned int i;
	u32 value;

	if (!word && !strcmp(key, "default")) {
		swib_limits_reset(limits);
		return 0;
	}

	for (i = 0; i < ARRAY_SIZE(swib_limit_table); i++) {
		const struct swib_limit *limit = &swib_limit_table[i];

		if (strcmp(key, limit->name))
			continue;
		if (!word || kstrtou32(word, 0, &value) ||
		    value < limit->min || value > limit->max) {
			pr_info("swib: %s takes a number from %u to %u\n", key,
				limit->min, limit->max);
			return -EINVAL;
		}
		*swib_limit_field(limits, i) = value;
		return 0;
	}

	pr_info("swib: no limit is named %s; read the file for the names\n", key);
	return -EINVAL;
}

static int swib_limits_store(struct swib_slot *slot, char *text)
{
	struct swib_limits limits;
	char *word;
	int ret = 0;

	mutex_lock(&swib_control_mutex);
	limits = slot->limits;
	while (!ret && (word = strsep(&text, "\n ")))
		if (*word)
			ret = swib_limit_parse(&limits, word);
	if (!ret)
		slot->limits = limits;
	mutex_unlock(&swib_control_mutex);
	return ret;
}

static void swib_limits_show(struct swib_slot *slot, struct seq_file *m)
{
	unsigned int i;

	mutex_lock(&swib_control_mutex);
	for (i = 0; i < ARRAY_SIZE(swib_limit_table); i++)
		seq_printf(m, "%s=%u\n", swib_limit_table[i].name,
			   *swib_limit_field(&slot->limits, i));
	mutex_unlock(&swib_control_mutex);
}

static int swib_present_store(struct swib_slot *slot, char *text)
{
	bool present;
	int ret;

	ret = kstrtobool(text, &present);
	if (ret)
		return ret;

	mutex_lock(&swib_control_mutex);
	if (present)
		ret = swib_slot_fill(slot);
	else
		swib_slot_empty(slot);
	mutex_unlock(&swib_control_mutex);
	return ret;
}

static void swib_present_show(struct swib_slot *slot, struct seq_file *m)
{
	seq_printf(m, "%d\n", !!READ_ONCE(slot->dev));
}

static int swib_stall_store(struct swib_slot *slot, char *text)
{
	int stall = sysfs_match_string(swib_stall_names, text);

	if (stall < 0)
		return stall;
	swib_stall_set(slot, stall);
	return 0;
}

static void swib_stall_show(struct swib_slot *slot, struct seq_file *m)
{
	seq_printf(m, "%s\n", swib_stall_names[READ_ONCE(slot->stall)]);
}

static int swib_break_store(struct swib_slot *slot, char *text)
{
	bool only_srqs = sysfs_streq(text, "srqs");

	if (!only_srqs && !sysfs_streq(text, "all"))
		return -EINVAL;
	mutex_lock(&swib_control_mutex);
	if (slot->dev)
		swib_break(slot->dev, only_srqs);
	mutex_unlock(&swib_control_mutex);
	return 0;
}

static void swib_break_show(struct swib_slot *slot, struct seq_file *m)
{
	seq_puts(m, "srqs all\n");
}

static void swib_stalled_show(struct swib_slot *slot, struct seq_file *m)
{
	seq_printf(m, "%u\n", swib_stall_count(slot));
}

static int swib_counters_store(struct swib_slot *slot, char *text)
{
	int cpu;

	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr(slot->counters, cpu), 0,
		       sizeof(struct swib_counters));
	return 0;
}

static void swib_counters_show(struct swib_slot *slot, struct seq_file *m)
{
	int i, cpu;

	for (i = 0; i < SWIB_COUNTERS; i++) {
		u64 sum = 0;

		for_each_possible_cpu(cpu)
			sum += per_cpu_ptr(slot->counters, cpu)->value[i];
		seq_printf(m, "%s=%llu\n", swib_counter_names[i], sum);
	}
}

static const struct swib_file_type {
	const char *name;
	void (*show)(struct swib_slot *slot, struct seq_file *m);
	int (*store)(struct swib_slot *slot, char *text);
} swib_file_types[] = {
	{ "present", swib_present_show, swib_present_store },
	{ "limits", swib_limits_show, swib_limits_store },
	{ "stall", swib_stall_show, swib_stall_store },
	{ "break", swib_break_show, swib_break_store },
	{ "stalled", swib_stalled_show },
	{ "counters", swib_counters_show, swib_counters_store },
};

static struct swib_file {
	const struct swib_file_type *type;
	struct swib_slot *slot;
} swib_files[SWIB_ADAPTERS][ARRAY_SIZE(swib_file_types)];

static int swib_file_show(struct seq_file *m, void *unused)
{
	const struct swib_file *f = m->private;

	f->type->show(f->slot, m);
	return 0;
}

static int swib_file_open(struct inode *inode, struct file *file)
{
	return single_open(file, swib_file_show, inode->i_private);
}

static ssize_t swib_file_write(struct file *file, const char __user *buf,
			       size_t count, loff_t *pos)
{
	const struct swib_file *f = file_inode(file)->i_private;
	char *text;
	int ret;

	if (!f->type->store || count >= PAGE_SIZE)
		return -EINVAL;

	text = memdup_user_nul(buf, count);
	if (IS_ERR(text))
		return PTR_ERR(text);
	ret = f->type->store(f->slot, text);
	kfree(text);
	if (ret)
		return ret;
	return count;
}

static const struct file_operations swib_file_fops = {
	.owner = THIS_MODULE,
	.open = swib_file_open,
	.read = seq_read,
	.write = swib_file_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static int swib_cable_show(void *cable, u64 *value)
{
	*value = swib_cable_plugged((uintptr_t)cable);
	return 0;
}

static int swib_cable_store(void *cable, u64 value)
{
	if (value > 1)
		return -EINVAL;

	mutex_lock(&swib_control_mutex);
	swib_cable_set((uintptr_t)cable, value);
	mutex_unlock(&swib_control_mutex);
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(swib_cable_fops, swib_cable_show, swib_cable_store,
			 "%llu\n");

static void swib_control_add_slot(struct swib_slot *slot,
				  struct swib_file *files)
{
	struct dentry *dir = debugfs_create_dir(slot->name, swib_debugfs);
	struct dentry *drop = debugfs_create_dir("drop", dir);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(swib_file_types); i++) {
		const struct swib_file_type *type = &swib_file_types[i];

		files[i] = (struct swib_file){ .type = type, .slot = slot };
		debugfs_create_file(type->name, type->store ? 0600 : 0400, dir,
				    &files[i], &swib_file_fops);
	}
	for (i = 0; i < SWIB_CM_ATTRS; i++)
		debugfs_create_atomic_t(swib_cm_names[i], 0600, drop,
					&slot->drop[i]);
}

void swib_control_start(void)
{
	struct swib_settings *settings = &swib_settings;
	struct dentry *dir = debugfs_create_dir("swib", NULL);
	char name[8];
	uintptr_t i;

	swib_debugfs = dir;
	debugfs_create_u32("retry_ms", 0600, dir, &settings->retry_ms);
	debugfs_create_u32("rnr_ms", 0600, dir, &settings->rnr_ms);
	debugfs_create_bool("copy_payload", 0600, dir, &settings->copy_payload);
	debugfs_create_bool("log_misuse", 0600, dir, &settings->log_misuse);

	for (i = 0; i < SWIB_PORTS; i++) {
		snprintf(name, sizeof(name), "cable%lu", i + 1);
		debugfs_create_file_unsafe(name, 0600, dir, (void *)i,
					   &swib_cable_fops);
	}
	for (i = 0; i < SWIB_ADAPTERS; i++)
		swib_control_add_slot(&swib_slots[i], swib_files[i]);
}

void swib_control_stop(void)
{
	debugfs_remove(swib_debugfs);
}
