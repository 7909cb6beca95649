// SPDX-License-Identifier: GPL-2.0
/* The table of causes, for the module and for srptctl. */

#include "srpt_causes.h"
#include "srpt_layout.h"

const struct srpt_class_info srpt_cause_classes[SRPT_NR_CAUSE_CLASSES] = {
	[SRPT_CLASS_REFUSED]	= { "refused", "refused login" },
	[SRPT_CLASS_FAILED]	= { "failed", "login failed" },
	[SRPT_CLASS_LOST]	= { "lost", "lost channel" },
};

const struct srpt_cause_info srpt_causes[SRPT_NR_CAUSES] = {
	[SRPT_CAUSE_NONE] = {
		"none", SRPT_CLASS_REFUSED, 0, 0, ""
	},
	[SRPT_CAUSE_SHORT_REQUEST] = {
		"short_request", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ESTABLISH, 0,
		"the request has {got} bytes and a LOGIN_REQ has {expected}; check that the peer is an SRP initiator"
	},
	[SRPT_CAUSE_BAD_OPCODE] = {
		"bad_opcode", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ESTABLISH, 0,
		"the request has opcode {detail} and a LOGIN_REQ has 0x00; check that the peer is an SRP initiator"
	},
	[SRPT_CAUSE_BAD_ACTION] = {
		"bad_action", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ESTABLISH, 0,
		"multichannel action {got} is reserved; the initiator must send 0 or 1"
	},
	[SRPT_CAUSE_IU_TOO_SMALL] = {
		"iu_too_small", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ESTABLISH, 0,
		"it asks for IUs of {got} bytes and a command needs {expected}; raise its max_it_iu_size"
	},
	[SRPT_CAUSE_IU_TOO_LARGE] = {
		"iu_too_large", SRPT_CLASS_REFUSED, SRPT_REJ_IU_TOO_LARGE, 0,
		"it asks for IUs of {got} bytes and the limit is {expected}; log in with max_it_iu_size={expected} or fewer cmd_sg_entries, or raise the module parameter srp_max_req_size"
	},
	[SRPT_CAUSE_NO_READ_RESOURCES] = {
		"no_read_resources", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ESTABLISH, 0,
		"no write could be fetched: the REQ offers {got} responder resources and our adapter issues {detail} RDMA READs; both must be at least 1"
	},
	[SRPT_CAUSE_SUPERSEDED] = {
		"superseded", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ESTABLISH, 0,
		"a newer login with the same port IDs took its place; if this repeats, give each path or host its own initiator_ext"
	},
	[SRPT_CAUSE_NO_RESOURCES] = {
		"no_resources", SRPT_CLASS_REFUSED, SRPT_REJ_NO_RESOURCES, 0,
		"setting up the channel failed with error {error}; if this repeats, free memory or lower attrib/queue_depth"
	},
	[SRPT_CAUSE_TOO_MANY_LOGINS] = {
		"too_many_logins", SRPT_CLASS_REFUSED, SRPT_REJ_NO_RESOURCES, 0,
		"{expected} logins are under way, which is the limit; the initiator can try again"
	},
	[SRPT_CAUSE_NOT_READY] = {
		"not_ready", SRPT_CLASS_REFUSED, SRPT_REJ_NO_RESOURCES, 0,
		"the adapter was coming or going, or the session was being closed; the initiator can try again"
	},
	[SRPT_CAUSE_OLD_CHANNELS_BUSY] = {
		"old_channels_busy", SRPT_CLASS_REFUSED, SRPT_REJ_NO_RESOURCES, 0,
		"commands from its earlier channels are stuck in a backend and could overwrite newer data; check the backing devices"
	},
	[SRPT_CAUSE_HOST_CHANNEL_LIMIT] = {
		"host_channel_limit", SRPT_CLASS_REFUSED, SRPT_REJ_CHANNEL_LIMIT, 0,
		"this host has {got} channels and the limit is {expected}; lower its ch_count, or raise {tpg}/attrib/max_channels"
	},
	[SRPT_CAUSE_CHANNEL_LIMIT] = {
		"channel_limit", SRPT_CLASS_REFUSED, SRPT_REJ_CHANNEL_LIMIT, 0,
		"there are {got} channels in all and the limit is {expected}; raise the module parameter srpt_max_channels"
	},
	[SRPT_CAUSE_UNKNOWN_TARGET] = {
		"unknown_target", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ASSOCIATE, 0,
		"no target has id_ext {id_ext} and ioc_guid {ioc_guid}; this port serves {detail}; copy both from a target's login_info"
	},
	[SRPT_CAUSE_WRONG_PORT] = {
		"wrong_port", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ASSOCIATE, 1,
		"{tpg} is not served{detail} on this port; log in through a line of its login_info, change its attrib/ports and attrib/portals, or give this port a target"
	},
	[SRPT_CAUSE_WRONG_PARTITION] = {
		"wrong_partition", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ASSOCIATE, 2,
		"P_Key {detail} is not in {tpg}/attrib/pkeys; add it, or log in with another pkey"
	},
	[SRPT_CAUSE_DISABLED] = {
		"disabled", SRPT_CLASS_REFUSED, SRPT_REJ_NO_RESOURCES, 3,
		"the target is disabled; write 1 to {tpg}/enable"
	},
	[SRPT_CAUSE_NO_ACL] = {
		"no_acl", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ASSOCIATE, 4,
		"no ACL admits this host; to allow it, create {tpg}/acls/{initiator} and map LUNs there"
	},
	[SRPT_CAUSE_WRONG_SOURCE] = {
		"wrong_source", SRPT_CLASS_REFUSED, SRPT_REJ_CANNOT_ASSOCIATE, 5,
		"its ACL does not admit it from {peer}; to allow that, add it to {tpg}/acls/{acl}/attrib/source"
	},
	[SRPT_CAUSE_REP_REJECTED] = {
		"rep_rejected", SRPT_CLASS_FAILED, 0, 0,
		"the initiator answered our REP with REJ reason {got} {detail}; see the initiator's log"
	},
	[SRPT_CAUSE_REP_TIMEOUT] = {
		"rep_timeout", SRPT_CLASS_FAILED, 0, 0,
		"no RTU and no command followed our REP ({detail}); check the path from this port to the initiator, and its log"
	},
	[SRPT_CAUSE_TRANSPORT_ERROR] = {
		"transport_error", SRPT_CLASS_LOST, 0, 0,
		"{detail}"
	},
	[SRPT_CAUSE_PROTOCOL_ERROR] = {
		"protocol_error", SRPT_CLASS_LOST, 0, 0,
		"{detail}"
	},
	[SRPT_CAUSE_PEER_TIMEOUT] = {
		"peer_timeout", SRPT_CLASS_LOST, 0, 0,
		"the host has not answered for {got} s (attrib/peer_timeout_secs is {detail}); check its cable, port and power"
	},
};
