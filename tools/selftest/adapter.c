// SPDX-License-Identifier: GPL-2.0
/* Reads an adapter's driver and firmware from sysfs, and uses the doctor's links and probe. */
#include <errno.h>
#include <net/if.h>
#include <netdb.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapter.h"
#include "doctor/link.h"
#include "gid.h"
#include "job.h"
#include "util/sys.h"
#include "util/text.h"

enum place { DEVICE_LINK, DEVICE_FILE, PORT_FILE, NETDEV_FILE };

static const struct {
	const char *name, *file;
	enum place place;
} sources[NR_ADAPTER_FACTS] = {
	{ "driver", "device/driver", DEVICE_LINK },
	{ "driver_version", "device/driver/module/version", DEVICE_FILE },
	{ "firmware", "fw_ver", DEVICE_FILE },
	{ "model", "hca_type", DEVICE_FILE },
	{ "board", "board_id", DEVICE_FILE },
	{ "pci_vendor", "device/vendor", DEVICE_FILE },
	{ "pci_device", "device/device", DEVICE_FILE },
	{ "iommu", "device/iommu_group/type", DEVICE_FILE },
	{ "rate", "rate", PORT_FILE },
	{ "mtu", "mtu", NETDEV_FILE },
};

const char *adapter_fact_name(size_t index)
{
	return sources[index].name;
}

static char *read_fact(const struct rdma_port *port, enum place place, const char *file)
{
	__autofree char *link = NULL;

	if (place == DEVICE_FILE)
		return sys_read(RDMA_DIR "/%s/%s", port->device, file);
	if (place == PORT_FILE)
		return sys_read("%s/%s", port->dir, file);
	if (place == NETDEV_FILE)
		return port->netdev ? sys_read("/sys/class/net/%s/%s", port->netdev, file) : NULL;
	link = sys_readlink(RDMA_DIR "/%s/%s", port->device, file);
	return link ? xstrdup(basename(link)) : NULL;
}

void adapter_describe(struct adapter_facts *facts, const struct rdma_port *port)
{
	for (size_t i = 0; i < NR_ADAPTER_FACTS; i++) {
		__autofree char *raw = read_fact(port, sources[i].place, sources[i].file);
		__autofree char *text = text_trim(raw ?: "");

		snprintf(facts->text[i], sizeof(facts->text[i]), "%s", text);
	}
}

char *adapter_address(const struct rdma_port *port)
{
	/* An interface may be under several ports, so the others are not offered. */
	struct rdma_port copy = *port;
	const struct id128 *best = NULL;
	struct links links = {};
	char *text;

	links_read(&links, &(struct rdma_ports){ &copy, 1 });
	vec_for_each(link, &links)
		vec_for_each(address, &link->addresses)
			if (link->port && link->flags & IFF_UP &&
			    address->high != DEFAULT_SUBNET_PREFIX &&
			    (!best || (best->high && !address->high)))
				best = address;
	text = best ? address_format(*best) : NULL;
	links_free(&links);
	return text;
}

static struct probe probe_self(const struct rdma_port *port, const char *address,
			       const char *login_line)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM };
	const char *pkey = strstr(login_line, "pkey=");
	struct sockaddr_storage self = {};
	struct addrinfo *info;
	struct id128 gid;

	if (!address && pkey && id_parse(gid_format(port->gid).text, &gid))
		return probe_gid(gid, gid, strtoul(str_after(pkey, "pkey="), NULL, 16));
	if (!address || getaddrinfo(address, NULL, &hints, &info))
		return (struct probe){ PROBE_LOCAL, EINVAL };
	memcpy(&self, info->ai_addr, info->ai_addrlen);
	freeaddrinfo(info);
	return probe_ip(&self, &self);
}

/*
 * The probe loads the adapter's userspace driver, which the target does not need. It runs
 * in a process of its own, so that a fault there does not end the test.
 */
struct probe adapter_probe_self(const struct rdma_port *port, const char *address,
				const char *login_line)
{
	struct probe *result = job_shared_alloc(sizeof(*result));
	pid_t pid;

	*result = (struct probe){ PROBE_LOCAL, ECHILD };
	pid = fork();
	if (!pid) {
		*result = probe_self(port, address, login_line);
		_exit(0);
	}
	if (pid > 0)
		waitpid(pid, NULL, 0);
	return *result;
}
