/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Trace events. The channel number and the tag follow a command; "seq" numbers
 * a channel's work requests, and joins a response to its post and completion.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM srpt

#if !defined(SRPT_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define SRPT_TRACE_H

#include <linux/tracepoint.h>
#include <rdma/ib_verbs.h>

#include "srpt_states.h"
#include "srpt_wire.h"

TRACE_DEFINE_ENUM(SRPT_CMD_IDLE);
TRACE_DEFINE_ENUM(SRPT_CMD_HELD);
TRACE_DEFINE_ENUM(SRPT_CMD_FETCHING_TABLE);
TRACE_DEFINE_ENUM(SRPT_CMD_FETCHING_DATA);
TRACE_DEFINE_ENUM(SRPT_CMD_AT_GATE);
TRACE_DEFINE_ENUM(SRPT_CMD_EXECUTING);
TRACE_DEFINE_ENUM(SRPT_CMD_MANAGING);
TRACE_DEFINE_ENUM(SRPT_CMD_RESPONDING);

TRACE_DEFINE_ENUM(SRPT_CHANNEL_WAITING);
TRACE_DEFINE_ENUM(SRPT_CHANNEL_ACCEPTED);
TRACE_DEFINE_ENUM(SRPT_CHANNEL_LIVE);
TRACE_DEFINE_ENUM(SRPT_CHANNEL_CLOSING);
TRACE_DEFINE_ENUM(SRPT_CHANNEL_DRAINING);

TRACE_DEFINE_ENUM(SRPT_DIR_NONE);
TRACE_DEFINE_ENUM(SRPT_DIR_OUT);
TRACE_DEFINE_ENUM(SRPT_DIR_IN);

TRACE_EVENT(srpt_channel_state,
	    TP_PROTO(u32 channel, enum srpt_channel_state state),
	    TP_ARGS(channel, state),
	    TP_STRUCT__entry(__field(u32, channel)
			     __field(u32, state)),
	    TP_fast_assign(__entry->channel = channel;
			   __entry->state = state;),
	    TP_printk("channel=%u state=%s", __entry->channel,
		      __print_symbolic(__entry->state,
				       { SRPT_CHANNEL_WAITING, "fencing" },
				       { SRPT_CHANNEL_ACCEPTED, "accepted" },
				       { SRPT_CHANNEL_LIVE, "live" },
				       { SRPT_CHANNEL_CLOSING, "closing" },
				       { SRPT_CHANNEL_DRAINING, "draining" }))
);

TRACE_EVENT(srpt_cmd_receive,
	    TP_PROTO(u32 channel, const struct srpt_iu *iu),
	    TP_ARGS(channel, iu),
	    TP_STRUCT__entry(__field(u64, tag)
			     __field(u64, lun)
			     __field(u32, channel)
			     __field(u32, len)
			     __field(u32, nr_descs)
			     __field(u8, opcode)
			     __field(u8, dir)),
	    TP_fast_assign(__entry->tag = iu->tag;
			   __entry->lun = iu->lun;
			   __entry->channel = channel;
			   __entry->len = iu->data_len;
			   __entry->nr_descs = iu->nr_descs;
			   __entry->opcode = iu->cdb[0];
			   __entry->dir = iu->dir;),
	    TP_printk("channel=%u tag=0x%llx lun=%llu opcode=0x%02x dir=%s len=%u descriptors=%u",
		      __entry->channel, __entry->tag, __entry->lun, __entry->opcode,
		      __print_symbolic(__entry->dir, { SRPT_DIR_NONE, "none" },
				       { SRPT_DIR_OUT, "out" }, { SRPT_DIR_IN, "in" }),
		      __entry->len, __entry->nr_descs)
);

TRACE_EVENT(srpt_tmf_receive,
	    TP_PROTO(u32 channel, const struct srpt_iu *iu),
	    TP_ARGS(channel, iu),
	    TP_STRUCT__entry(__field(u64, tag)
			     __field(u64, lun)
			     __field(u64, task_tag)
			     __field(u32, channel)
			     __field(u8, function)),
	    TP_fast_assign(__entry->tag = iu->tag;
			   __entry->lun = iu->lun;
			   __entry->task_tag = iu->task_tag;
			   __entry->channel = channel;
			   __entry->function = iu->function;),
	    TP_printk("channel=%u tag=0x%llx lun=%llu function=0x%02x task=0x%llx",
		      __entry->channel, __entry->tag, __entry->lun, __entry->function,
		      __entry->task_tag)
);

DECLARE_EVENT_CLASS(srpt_cmd_class,
		    TP_PROTO(u32 channel, u64 tag, enum srpt_cmd_state state),
		    TP_ARGS(channel, tag, state),
		    TP_STRUCT__entry(__field(u64, tag)
				     __field(u32, channel)
				     __field(u32, state)),
		    TP_fast_assign(__entry->tag = tag;
				   __entry->channel = channel;
				   __entry->state = state;),
		    TP_printk("channel=%u tag=0x%llx state=%s", __entry->channel, __entry->tag,
			      __print_symbolic(__entry->state,
					       { SRPT_CMD_IDLE, "done" },
					       { SRPT_CMD_HELD, "held" },
					       { SRPT_CMD_FETCHING_TABLE, "fetching_table" },
					       { SRPT_CMD_FETCHING_DATA, "fetching_data" },
					       { SRPT_CMD_AT_GATE, "at_gate" },
					       { SRPT_CMD_EXECUTING, "executing" },
					       { SRPT_CMD_MANAGING, "managing" },
					       { SRPT_CMD_RESPONDING, "responding" }))
);

DEFINE_EVENT(srpt_cmd_class, srpt_cmd_state,
	     TP_PROTO(u32 channel, u64 tag, enum srpt_cmd_state state),
	     TP_ARGS(channel, tag, state)
);

DEFINE_EVENT(srpt_cmd_class, srpt_cmd_abort,
	     TP_PROTO(u32 channel, u64 tag, enum srpt_cmd_state state),
	     TP_ARGS(channel, tag, state)
);

TRACE_EVENT(srpt_cmd_respond,
	    TP_PROTO(u32 channel, u64 tag, const struct srpt_result *result, u32 credits, u64 seq),
	    TP_ARGS(channel, tag, result, credits, seq),
	    TP_STRUCT__entry(__field(u64, tag)
			     __field(u64, seq)
			     __field(u32, channel)
			     __field(u32, residual)
			     __field(u32, credits)
			     __field(u8, status)
			     __field(u8, code)),
	    TP_fast_assign(__entry->tag = tag;
			   __entry->seq = seq;
			   __entry->channel = channel;
			   __entry->residual = result->residual;
			   __entry->credits = credits;
			   __entry->status = result->status;
			   __entry->code = result->has_code ? result->code : 0;),
	    TP_printk("channel=%u tag=0x%llx status=0x%02x code=%u residual=%u credits=%u seq=%llu",
		      __entry->channel, __entry->tag, __entry->status, __entry->code,
		      __entry->residual, __entry->credits, __entry->seq)
);

TRACE_EVENT(srpt_post_send,
	    TP_PROTO(u32 channel, u64 first, u64 last),
	    TP_ARGS(channel, first, last),
	    TP_STRUCT__entry(__field(u64, first)
			     __field(u64, last)
			     __field(u32, channel)),
	    TP_fast_assign(__entry->first = first;
			   __entry->last = last;
			   __entry->channel = channel;),
	    TP_printk("channel=%u seq=%llu..%llu", __entry->channel, __entry->first, __entry->last)
);

/* A receive has seq 0. srpt_seq_to_wr_id() has set the top and bottom bits of a send's ID. */
DECLARE_EVENT_CLASS(srpt_wc_class,
		    TP_PROTO(u32 channel, const struct ib_wc *wc),
		    TP_ARGS(channel, wc),
		    TP_STRUCT__entry(__field(u64, seq)
				     __field(u32, channel)
				     __field(u32, status)
				     __field(u32, vendor_err)),
		    TP_fast_assign(__entry->seq = wc->wr_id & 1 ? wc->wr_id << 1 >> 2 : 0;
				   __entry->channel = channel;
				   __entry->status = wc->status;
				   __entry->vendor_err = wc->status ? wc->vendor_err : 0;),
		    TP_printk("channel=%u seq=%llu status=%u vendor_err=0x%x", __entry->channel,
			      __entry->seq, __entry->status, __entry->vendor_err)
);

DEFINE_EVENT(srpt_wc_class, srpt_wc_send,
	     TP_PROTO(u32 channel, const struct ib_wc *wc),
	     TP_ARGS(channel, wc)
);

DEFINE_EVENT(srpt_wc_class, srpt_wc_flush,
	     TP_PROTO(u32 channel, const struct ib_wc *wc),
	     TP_ARGS(channel, wc)
);

DEFINE_EVENT(srpt_wc_class, srpt_wc_error,
	     TP_PROTO(u32 channel, const struct ib_wc *wc),
	     TP_ARGS(channel, wc)
);

#endif /* SRPT_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE srpt_trace
#include <trace/define_trace.h>
