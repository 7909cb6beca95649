// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/driver/ib_srpt: the lists that are too long for a configfs page. Each
 * of those here is made whole at its first read, so its lines agree with each other.
 */

#include <linux/seq_file.h>

#include "srpt.h"
#include "cluster/cluster.h"
#include "engine/disk.h"
#include "engine/pool.h"
#include "report/events.h"
#include "report/journal.h"
#include "report/proc.h"
#include "login/session.h"

#define SRPT_PROC_DIR	"driver/" KBUILD_MODNAME

static void srpt_show_counters(struct seq_file *file, const u64 *counters)
{
	static const char *const keys[SRPT_NR_COUNTERS] = {
		[SRPT_COUNT_COMMANDS] = "commands",
		[SRPT_COUNT_READS] = "reads",
		[SRPT_COUNT_WRITES] = "writes",
		[SRPT_COUNT_READ_BYTES] = "read_bytes",
		[SRPT_COUNT_WRITE_BYTES] = "write_bytes",
		[SRPT_COUNT_IMMEDIATE_WRITES] = "immediate_writes",
		[SRPT_COUNT_ERRORS] = "errors",
		[SRPT_COUNT_ABORTS] = "aborts",
		[SRPT_COUNT_RESETS] = "resets",
		[SRPT_COUNT_FLUSHES] = "flushes",
		[SRPT_COUNT_SEND_POSTS] = "send_posts",
		[SRPT_COUNT_SEND_WRS] = "send_wrs",
		[SRPT_COUNT_SEND_COMPLETIONS] = "send_completions",
		[SRPT_COUNT_RECV_POSTS] = "recv_posts",
		[SRPT_COUNT_SQ_WAITS] = "sq_waits",
		[SRPT_COUNT_BUFFER_WAITS] = "buffer_waits",
		[SRPT_COUNT_ALLOCATIONS] = "allocations",
	};
	int i;

	for (i = 0; i < SRPT_NR_COUNTERS; i++)
		seq_printf(file, " %s=%llu", keys[i], counters[i]);
}

static unsigned int srpt_acl_nr_luns(struct se_node_acl *se_acl)
{
	struct se_dev_entry *entry;
	unsigned int count = 0;

	rcu_read_lock();
	hlist_for_each_entry_rcu(entry, &se_acl->lun_entry_hlist, link)
		count++;
	rcu_read_unlock();
	return count;
}

static void srpt_show_host_name(struct seq_file *file, const char *key,
				const struct srpt_host *host)
{
	seq_puts(file, key);
	seq_escape(file, host->name, SRPT_PROC_ESCAPES);
}

static void srpt_session_add_counters(const struct srpt_session *session, u64 *sums)
{
	const struct srpt_channel *channel;
	int i;

	for (i = 0; i < SRPT_NR_COUNTERS; i++)
		sums[i] += session->counters[i];
	list_for_each_entry(channel, &session->channels, session_node)
		if (channel->engine)
			srpt_engine_add_counters(channel->engine, sums);
}

static void srpt_show_session(struct seq_file *file, const struct srpt_session *session)
{
	u64 counters[SRPT_NR_COUNTERS] = {};
	const struct srpt_channel *first;

	srpt_session_add_counters(session, counters);
	first = list_first_entry(&session->channels, struct srpt_channel, session_node);

	seq_printf(file, "session=%llu target=%s tpg=%s acl=%s dynamic=%d initiator=" SRPT_ID_FMT,
		   session->engines.id, session->target->wwn->name, session->target->tpg_name,
		   session->se_acl->initiatorname, !to_srpt_acl(session->se_acl)->named,
		   session->initiator.ext, session->initiator.guid);
	seq_printf(file, " peer=%s port=%s:%u cm=%s state=%s channels=%u age_s=%lld", session->peer,
		   srpt_port_device_name(session->port), session->port->num,
		   first->request.origin.rdma_cm ? "rdma" : "ib",
		   session->nr_open ? "live" : "closing", session->nr_open,
		   ktime_get_boottime_seconds() - session->started);
	seq_printf(file, " queue_depth=%u max_it_iu=%u max_ti_iu=%u immediate=%d luns=%u",
		   first->params.credits, first->params.max_it_iu, first->params.max_ti_iu,
		   !!first->params.imm_offset, srpt_acl_nr_luns(session->se_acl));
	srpt_show_counters(file, counters);
	srpt_show_host_name(file, " host=", session->host);
	seq_putc(file, '\n');
}

static void srpt_show_sessions(struct seq_file *file)
{
	const struct srpt_session *session;

	list_for_each_entry(session, &srpt_sessions, node)
		srpt_show_session(file, session);
}

static void srpt_show_rates(struct seq_file *file, struct srpt_rates limits)
{
	seq_printf(file, " max_iops=%llu max_bytes_per_sec=%llu\n", limits.max_iops,
		   limits.max_bytes_per_sec);
}

static void srpt_show_hosts(struct seq_file *file)
{
	const struct srpt_session *session;
	u64 counters[SRPT_NR_COUNTERS];
	unsigned int nr_sessions;
	struct srpt_host *host;

	list_for_each_entry(host, &srpt_hosts, node) {
		memcpy(counters, host->counters, sizeof(counters));
		nr_sessions = 0;
		list_for_each_entry(session, &host->sessions, host_node) {
			srpt_session_add_counters(session, counters);
			nr_sessions++;
		}
		srpt_show_host_name(file, "host=", host);
		seq_printf(file, " sessions=%u buffer_bytes=%llu", nr_sessions,
			   READ_ONCE(host->account.bytes));
		srpt_show_counters(file, counters);
		srpt_show_rates(file, srpt_throttle_limits(&host->consumer.throttle));
	}
}

static void srpt_show_disk(const struct srpt_disk_info *info, void *file)
{
	seq_printf(file, "disk=%s state=%s channels=%u held=%u buffer_bytes=%llu", info->name,
		   info->closed ? "closed" : "open", info->nr_lanes, info->nr_held,
		   info->buffer_bytes);
	srpt_show_rates(file, info->limits);
}

static void srpt_show_disks(struct seq_file *file)
{
	srpt_disks_visit(srpt_show_disk, file);
}

static void srpt_show_limit(u32 id, const struct srpt_rates *limits, void *file)
{
	seq_printf(file, "index=%u", id);
	srpt_show_rates(file, *limits);
}

static void srpt_show_limits(struct seq_file *file)
{
	srpt_disk_limits_visit(srpt_show_limit, file);
}

static void srpt_show_channel(struct seq_file *file, const struct srpt_channel *channel)
{
	const struct srpt_engine *engine = channel->engine;
	u64 counters[SRPT_NR_COUNTERS] = {};
	struct srpt_engine_info info;

	seq_printf(file, "channel=%u session=%llu state=%s queue_depth=%u read_depth=%u",
		   channel->request.id, channel->session->engines.id,
		   srpt_channel_state_key(channel), channel->params.credits,
		   channel->params.depths.initiator_depth);
	if (engine) {
		srpt_engine_get_info(engine, &info);
		seq_printf(file, " qpn=%u cpu=%d vector=%u credits=%d active=%u", info.qp_num,
			   info.affinity.cpu, info.affinity.vector, info.credits, info.nr_active);
		seq_printf(file, " sq_size=%u max_sge=%u max_inline=%u srq=%d", info.sq_size,
			   info.max_sge, info.max_inline, info.shares_rq);
		srpt_engine_add_counters(engine, counters);
	} else {
		seq_puts(file, " qpn=- cpu=- vector=- credits=- active=0");
		seq_puts(file, " sq_size=- max_sge=- max_inline=- srq=-");
	}
	srpt_show_counters(file, counters);
	seq_putc(file, '\n');
}

static void srpt_show_channels(struct seq_file *file)
{
	const struct srpt_channel *channel;

	list_for_each_entry(channel, &srpt_channels, node)
		srpt_show_channel(file, channel);
}

static const char *srpt_port_link_key(const struct srpt_port *port)
{
	if (rdma_protocol_iwarp(srpt_port_ibdev(port), port->num))
		return "iwarp";
	return srpt_port_is_ib(port) ? "infiniband" : "roce";
}

static void srpt_show_ports(struct seq_file *file)
{
	const struct srpt_port *port;
	union ib_gid gid;

	list_for_each_entry(port, &srpt_ports, node) {
		srpt_port_gid(port, &gid);
		seq_printf(file, "port=%s:%u guid=0x%016llx gid=" SRPT_GID_FMT,
			   srpt_port_device_name(port), port->num, port->guid, &gid);
		seq_printf(file, " link=%s state=%s discovery=%s", srpt_port_link_key(port),
			   srpt_port_state_key(port), srpt_discovery_state(&port->discovery));
		seq_printf(file, " rejects=%lld\n", atomic64_read(&port->rejects));
	}
}

static void srpt_show_pools(struct seq_file *file)
{
	const struct srpt_port *port;
	struct srpt_pool_usage usage;

	list_for_each_entry(port, &srpt_ports, node) {
		if (port != port->device->ports)
			continue;
		srpt_pool_usage(port->device->adapter.pool, &usage);
		seq_printf(file, "device=%s bytes=%llu idle_bytes=%llu limit_bytes=%llu",
			   srpt_port_device_name(port), usage.bytes, usage.idle_bytes,
			   usage.limit_bytes);
		seq_printf(file, " allocations=%llu frees=%llu\n", usage.allocations, usage.frees);
	}
}

static struct srpt_proc_file {
	const char *name;
	void (*show)(struct seq_file *file);
} srpt_proc_files[] = {
	{ "sessions", srpt_show_sessions },
	{ "channels", srpt_show_channels },
	{ "hosts", srpt_show_hosts },
	{ "disks", srpt_show_disks },
	{ "reservations", srpt_show_reservations },
	{ "ports", srpt_show_ports },
	{ "pool", srpt_show_pools },
	{ "limits", srpt_show_limits },
	{ "causes", srpt_show_causes },
};

static int srpt_proc_show(struct seq_file *file, void *unused)
{
	const struct srpt_proc_file *which = file->private;

	if (which->show == srpt_show_ports)
		srpt_ports_query();
	mutex_lock(&srpt_mutex);
	which->show(file);
	mutex_unlock(&srpt_mutex);
	return 0;
}

int srpt_proc_init(void)
{
	struct proc_dir_entry *dir = proc_mkdir(SRPT_PROC_DIR, NULL);
	bool made;
	size_t i;

	if (!dir)
		return -ENOMEM;
	made = proc_create("journal", 0400, dir, &srpt_journal_proc_ops) &&
	       proc_create_seq("events", 0400, dir, &srpt_events_seq_ops) &&
	       proc_create_seq_private("stats", 0400, dir, &srpt_stats_seq_ops,
				       sizeof(struct srpt_stats_info), NULL);
	for (i = 0; made && i < ARRAY_SIZE(srpt_proc_files); i++)
		made = proc_create_single_data(srpt_proc_files[i].name, 0400, dir, srpt_proc_show,
					       &srpt_proc_files[i]);
	if (made)
		return 0;
	srpt_proc_exit();
	return -ENOMEM;
}

void srpt_proc_exit(void)
{
	remove_proc_subtree(SRPT_PROC_DIR, NULL);
}
