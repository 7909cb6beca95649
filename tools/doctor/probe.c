// SPDX-License-Identifier: GPL-2.0
/* Sends a connection request through librdmacm, and reports how far it got. */
#include <endian.h>
#include <errno.h>
#include <infiniband/ib.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <unistd.h>

#include "probe.h"

#define PROBE_MS	(PROBE_SECONDS * 1000)
#define DISCARD_PORT	9

/* Returns 0 if the next event is @wanted, or else a negative errno. */
static int await(struct rdma_cm_id *id, enum rdma_cm_event_type wanted)
{
	struct pollfd channel = { .fd = id->channel->fd, .events = POLLIN };
	struct rdma_cm_event *event;
	int error = 0;

	if (TEMP_FAILURE_RETRY(poll(&channel, 1, PROBE_MS)) <= 0)
		return -ETIMEDOUT;
	if (rdma_get_cm_event(id->channel, &event))
		return -errno;
	/* Being accepted proves as much as being rejected. */
	if (event->event != wanted && event->event != RDMA_CM_EVENT_ESTABLISHED)
		error = event->status < 0 ? event->status : -EPROTO;
	rdma_ack_cm_event(event);
	return error;
}

static int resolve_address(struct rdma_cm_id *id, const void *source, const void *peer)
{
	if (rdma_resolve_addr(id, (void *)source, (void *)peer, PROBE_MS))
		return -errno;
	return await(id, RDMA_CM_EVENT_ADDR_RESOLVED);
}

static int resolve_route(struct rdma_cm_id *id)
{
	return rdma_resolve_route(id, PROBE_MS) ? -errno : await(id, RDMA_CM_EVENT_ROUTE_RESOLVED);
}

static struct probe run(struct rdma_cm_id *id, const void *source, const void *peer)
{
	struct ibv_qp_init_attr queue = {
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};
	struct rdma_conn_param nothing = {};
	int error = resolve_address(id, source, peer);

	if (error)
		return (struct probe){ PROBE_ADDRESS, -error };
	error = resolve_route(id);
	if (error)
		return (struct probe){ PROBE_ROUTE, -error };
	if (rdma_create_qp(id, NULL, &queue))
		return (struct probe){ PROBE_LOCAL, errno };
	error = rdma_connect(id, &nothing) ? -errno : await(id, RDMA_CM_EVENT_REJECTED);
	rdma_destroy_qp(id);
	/* On iWARP the refusal is TCP's. */
	if (error && error != -ECONNREFUSED)
		return (struct probe){ PROBE_REQUEST, -error };
	return (struct probe){ PROBE_ANSWERED, 0 };
}

static struct probe probe(enum rdma_port_space space, const void *source, const void *peer)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct probe result = { PROBE_LOCAL, errno };
	struct rdma_cm_id *id;

	if (!channel)
		return result;
	if (rdma_create_id(channel, &id, NULL, space)) {
		result.error = errno;
	} else {
		result = run(id, source, peer);
		rdma_destroy_id(id);
	}
	rdma_destroy_event_channel(channel);
	return result;
}

static struct sockaddr_storage with_port(const struct sockaddr_storage *address, uint16_t port)
{
	struct sockaddr_storage copy = *address;

	if (copy.ss_family == AF_INET)
		((struct sockaddr_in *)&copy)->sin_port = htobe16(port);
	else
		((struct sockaddr_in6 *)&copy)->sin6_port = htobe16(port);
	return copy;
}

struct probe probe_ip(const struct sockaddr_storage *source, const struct sockaddr_storage *peer)
{
	struct sockaddr_storage from = with_port(source, 0), to = with_port(peer, DISCARD_PORT);

	return probe(RDMA_PS_TCP, &from, &to);
}

static struct sockaddr_ib ib_address(struct id128 gid, uint16_t pkey, uint16_t port)
{
	return (struct sockaddr_ib){
		.sib_family = AF_IB,
		.sib_pkey = htobe16(pkey),
		.sib_addr.sib_addr64 = { htobe64(gid.high), htobe64(gid.low) },
		.sib_sid = htobe64(RDMA_IB_PS_IB | port),
		.sib_sid_mask = htobe64(port ? UINT64_MAX : RDMA_IB_IP_PS_MASK),
	};
}

struct probe probe_gid(struct id128 source, struct id128 peer, uint16_t pkey)
{
	struct sockaddr_ib from = ib_address(source, pkey, 0);
	struct sockaddr_ib to = ib_address(peer, pkey, DISCARD_PORT);

	return probe(RDMA_PS_IB, &from, &to);
}
