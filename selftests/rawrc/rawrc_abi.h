/* SPDX-License-Identifier: GPL-2.0 */
/*
 * /dev/rawrc: one reliable connection for each open file, whose every step and
 * byte is the caller's choice. It knows nothing of SRP. For test guests only.
 *
 *	RAWRC_CONNECT, RAWRC_WAIT for the REP, RAWRC_ACCEPT, mmap()
 *	write() sends one message; RAWRC_WAIT gives those that arrive
 */
#ifndef RAWRC_ABI_H
#define RAWRC_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define RAWRC_PRIVATE_BYTES	92
#define RAWRC_RECEIVE_BYTES	256
#define RAWRC_MAX_SEND_BYTES	16384
/* What soft-iWARP can put under one key. */
#define RAWRC_MAX_MEMORY_BYTES	(1024 * 1024)

struct rawrc_connect {
	/* The IB CM, unless @rdma_cm. */
	char device[64];
	__u64 service_id;
	__u8 dgid[16];
	__u16 dlid;
	__u16 pkey;
	__u8 port;
	__u8 cm_timeout;	/* 4.096 us << this, both ways */
	__u8 cm_retries;
	__u8 unreliable;	/* ask for a UC connection */

	/* The RDMA CM: a sockaddr_in or sockaddr_in6 each. Family 0 is any source. */
	__u32 source[7];
	__u32 destination[7];
	__u8 rdma_cm;

	__u8 responder_resources;
	__u8 initiator_depth;
	__u8 retries;
	__u8 rnr_retries;
	__u8 private_len;
	__u8 private_data[RAWRC_PRIVATE_BYTES];
};

/* Makes the QP ready on the REP's terms, and registers memory for the peer. */
struct rawrc_accept {
	__u32 memory_bytes;
	__u32 no_rtu;
	/* Results. */
	__u64 address;
	__u32 rkey;
};

enum rawrc_event_type {
	RAWRC_NOTHING,		/* the wait timed out */
	RAWRC_REP,
	RAWRC_REJ,		/* @status is the reason */
	RAWRC_MRA,
	RAWRC_DISCONNECTED,
	RAWRC_CM_ERROR,		/* @status is an errno */
	RAWRC_MESSAGE,
	RAWRC_QP_ERROR,		/* @status is that of the first failed completion */
	RAWRC_RESOLVED,		/* RAWRC_CONNECT takes these itself */
};

struct rawrc_event {
	__u32 timeout_ms;	/* the only input */
	__u32 type;
	__s32 status;
	/* As the REP has them on the wire. */
	__u8 responder_resources;
	__u8 initiator_depth;
	__u8 ack_delay;
	__u8 srq;
	__u32 len;
	__u8 data[RAWRC_RECEIVE_BYTES];
};

/* The private data of a DREQ, through the IB CM. */
struct rawrc_farewell {
	__u8 data[16];
};

#define RAWRC_CONNECT		_IOW('R', 0xe0, struct rawrc_connect)
#define RAWRC_WAIT		_IOWR('R', 0xe1, struct rawrc_event)
#define RAWRC_ACCEPT		_IOWR('R', 0xe2, struct rawrc_accept)
/* Answers the REP with a REJ. The argument is the reason. */
#define RAWRC_REJECT		_IO('R', 0xe3)
/* Answers the REP with an MRA. */
#define RAWRC_DELAY		_IO('R', 0xe4)
#define RAWRC_DISCONNECT	_IOW('R', 0xe5, struct rawrc_farewell)
/* Fails the QP and tells nobody, like a host that has crashed. */
#define RAWRC_VANISH		_IO('R', 0xe6)

#endif
