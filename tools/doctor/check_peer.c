// SPDX-License-Identifier: GPL-2.0
/* Whether one peer can be reached over RDMA, and through which port. */
#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <unistd.h>

#include "doctor.h"
#include "gid.h"
#include "probe.h"
#include "util/sys.h"

static void say_port(struct finding *finding, const struct rdma_port *port)
{
	__autofree char *firmware = sys_read(RDMA_DIR "/%s/fw_ver", port->device);

	finding_field(finding, "port", "%s", port->name);
	finding_field(finding, "link", "%s", rdma_link_name(port->link));
	if (firmware && *firmware)
		finding_field(finding, "firmware", "%s", firmware);
}

static const struct advice *advice_for(enum probe_stage stage, enum rdma_link link)
{
	static const struct advice address = {
		.certain = "Its address was not resolved, so no RDMA packet was sent.",
		.next = "Check that it answers ping. On InfiniBand, both ends need IPoIB up in one partition.",
	}, route = {
		.certain = "The subnet manager gave no path to it.",
		.likely = "Its port is down or on another subnet, or the two share no partition in which one is a full member.",
		.next = "Check its port's state, GID and P_Keys with 'srptctl doctor' or 'ibstat' there.",
	}, roce = {
		.certain = "Its address was resolved, but its connection manager did not answer.",
		.likely = "It has no RDMA device on that interface, uses the other RoCE version, or UDP port 4791 is blocked on the way.",
		.next = "Run 'rdma link' there, load rdma_cm, and check the switches and firewalls between.",
	}, request = {
		.certain = "There is a path to it, but its connection manager did not answer.",
		.next = "Load ib_srp there, and check that its port is active.",
	};

	if (stage == PROBE_ADDRESS)
		return &address;
	if (stage == PROBE_ROUTE)
		return &route;
	return link == LINK_ROCE ? &roce : &request;
}

static struct finding *report_probe(const struct machine *machine, const char *peer,
				    const struct rdma_port *port, struct probe probe)
{
	struct finding *finding;

	if (probe.stage == PROBE_ANSWERED) {
		finding = report_add(machine->report, LEVEL_NOTE, "peer-reachable",
				     "%s can be reached through port %s", peer, port->name);
		say_evidence(finding, "Its %s answered a request.",
			     port->link == LINK_IWARP ? "TCP stack" : "connection manager");
	} else if (probe.stage == PROBE_LOCAL) {
		finding = report_add(machine->report, LEVEL_WARNING, "peer-untested",
				     "%s would be reached through port %s, but could not be tried",
				     peer, port->name);
		say_evidence(finding, "librdmacm: %s.", strerror(probe.error));
		say_next(finding, "Install the adapter's userspace driver, which Debian has in ibverbs-providers.");
	} else {
		finding = report_add(machine->report, LEVEL_ERROR, "peer-unreachable",
				     "%s cannot be reached through port %s", peer, port->name);
		say_evidence(finding, "The attempt ended with: %s.", strerror(probe.error));
		finding_advise(finding, advice_for(probe.stage, port->link));
	}
	say_port(finding, port);
	return finding;
}

/* Connecting a datagram socket asks the routing table, and sends nothing. */
static int find_source(const struct addrinfo *peer, struct sockaddr_storage *source)
{
	int fd = socket(peer->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0), error = 0;
	socklen_t len = sizeof(*source);

	if (fd < 0)
		return errno;
	if (connect(fd, peer->ai_addr, peer->ai_addrlen) ||
	    getsockname(fd, (struct sockaddr *)source, &len))
		error = errno;
	close(fd);
	return error;
}

static void say_link(struct finding *finding, const struct link *link, struct id128 source)
{
	__autofree char *address = address_format(source);
	__autofree char *versions = NULL;
	struct strings types = {};

	finding_field(finding, "interface", "%s", link->name);
	finding_field(finding, "source", "%s", address);
	finding_field(finding, "MTU", "%u", link->mtu);
	if (link->port->link != LINK_ROCE)
		return;
	link_gid_types(link, source, &types);
	versions = strings_join(&types, ", ");
	finding_field(finding, "GID types", "%s", types.count ? versions : "none");
	strings_free(&types);
}

static void check_ip(const struct machine *machine, const char *name, const struct addrinfo *info)
{
	struct sockaddr_storage source = {}, peer = {};
	int error = find_source(info, &source);
	const struct link *link = NULL;
	struct finding *finding;
	struct id128 address;

	memcpy(&peer, info->ai_addr, info->ai_addrlen);
	if (!error && address_from_socket((struct sockaddr *)&source, &address))
		link = link_with(&machine->links, address);
	if (!link) {
		finding = report_add(machine->report, LEVEL_ERROR, "peer-no-route",
				     "there is no route to %s", name);
		say_evidence(finding, "The routing table says: %s.",
			     strerror(error ?: ENETUNREACH));
		say_next(finding, "Give an RDMA interface an address in its subnet and bring it up, or add a route through one.");
	} else if (!link->port) {
		finding = report_add(machine->report, LEVEL_ERROR, "peer-no-rdma",
				     "the route to %s has no RDMA device", name);
		say_evidence(finding, "It leaves through %s, which belongs to no RDMA port.",
			     link->name);
		say_next(finding, "Use the peer's address on the RDMA network: that of its RoCE or IPoIB interface.");
	} else if (check_link(machine, link)) {
		finding = report_probe(machine, name, link->port, probe_ip(&source, &peer));
		say_link(finding, link, address);
	}
}

static struct id128 port_gid(const struct rdma_port *port)
{
	struct id128 gid = {};

	id_parse(gid_format(port->gid).text, &gid);
	return gid;
}

/* The two may share only one partition, so each of the port's is tried. */
static struct probe probe_partitions(const struct rdma_port *port, struct id128 peer)
{
	struct probe best = { PROBE_LOCAL, ENOENT };

	for (unsigned int i = 0; best.stage != PROBE_ANSWERED; i++) {
		__autofree char *text = sys_read("%s/pkeys/%u", port->dir, i);
		uint16_t pkey = text ? strtoul(text, NULL, 0) : 0;
		struct probe probe;

		if (!text)
			break;
		if (!(pkey & ~PKEY_FULL))
			continue;
		probe = probe_gid(port_gid(port), peer, pkey);
		if (probe.stage >= best.stage)
			best = probe;
	}
	return best;
}

static void report_prefix(const struct machine *machine, const char *name,
			  const struct rdma_port *port)
{
	struct finding *finding = report_add(machine->report, LEVEL_ERROR, "prefix-mismatch",
					     "%s has another subnet prefix than port %s", name,
					     port->name);

	say_evidence(finding, "The port's prefix is %s.", gid_format_prefix(port->gid).text);
	say_certain(finding, "The subnet manager gives no path to a GID with another prefix.");
	say_next(finding, "Read the peer's GID again. If its driver assumes fe80::/64, set the subnet manager's subnet_prefix to that.");
}

/* A peer that was given by GUID has no prefix, and takes each port's. */
static void check_gid(const struct machine *machine, const char *name, struct id128 peer)
{
	struct report failures = {};
	struct machine trial = *machine;
	struct finding *finding;
	bool any = false;

	trial.report = &failures;
	vec_for_each(port, &machine->ports) {
		struct id128 gid = { port_gid(port).high, peer.low };
		struct probe probe;

		if (port->link != LINK_INFINIBAND)
			continue;
		any = true;
		if (!check_port_state(&trial, port))
			continue;
		if (peer.high && peer.high != gid.high) {
			report_prefix(&trial, name, port);
			continue;
		}
		probe = probe_partitions(port, gid);
		report_probe(probe.stage == PROBE_ANSWERED ? machine : &trial, name, port, probe);
	}
	/* If one port reaches the peer, the failures of the others are not reported. */
	if (machine->report->findings.count)
		report_free(&failures);
	else
		*machine->report = failures;
	if (any)
		return;
	finding = report_add(machine->report, LEVEL_ERROR, "peer-no-rdma",
			     "%s is on InfiniBand, and this host is not", name);
	say_evidence(finding, "No port in " RDMA_DIR " has that link layer.");
	say_next(finding, "On RoCE and iWARP, give the peer's IP address.");
}

bool check_peer(const struct machine *machine, const char *address)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM };
	size_t len = strlen(address);
	bool bracketed = len > 2 && *address == '[' && address[len - 1] == ']';
	__autofree char *bare = xstrndup(address + bracketed, len - 2 * (size_t)bracketed);
	struct addrinfo *info;
	struct id128 gid = {};

	/* A link-local IPv6 address looks like a GID, unless it names its interface. */
	if (guid_parse(address, &gid.low) || (id_parse(address, &gid) && id_is_gid(gid))) {
		check_gid(machine, address, gid);
		return true;
	}
	if (!strpbrk(bare, ".:") || getaddrinfo(bare, "9", &hints, &info))
		return false;
	check_ip(machine, bare, info);
	freeaddrinfo(info);
	return true;
}
