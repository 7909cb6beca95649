// SPDX-License-Identifier: GPL-2.0
/* Looks for port counters that are rising. A total may be years old, so each is read twice. */
#include <inttypes.h>
#include <poll.h>
#include <time.h>

#include "doctor.h"

#define SAMPLE_MS		1000
/* A host that logs in with 64 channels stays below this. */
#define FLOOD_PER_SECOND	100

enum trouble { CABLE, LOSS, FILTER, MANAGEMENT, FLOOD };

static const struct advice advice[] = {
	[CABLE] = {
		.likely = "A bad cable, connector or transceiver, or a link that is being reset.",
		.next = "Reseat or replace the cable, and compare the counters at its other end.",
	},
	[LOSS] = {
		.likely = "Packets are being lost: congestion, a path MTU below the port's, a dead peer, or on RoCE a switch without flow control.",
		.next = "Check the switch's drop counters, and each peer with 'srptctl doctor ADDRESS'.",
	},
	[FILTER] = {
		.likely = "Packets carry a P_Key that this port does not have.",
		.next = "Compare pkey= in the initiators' login lines with the subnet manager's partitions.",
	},
	[MANAGEMENT] = {
		.likely = "Subnet management packets arrive faster than the port takes them.",
		.next = "Look for a second subnet manager, or a monitor that scans the fabric without a pause.",
	},
	[FLOOD] = {
		.likely = "A host retries a refused login, or repeats requests whose answers do not reach it.",
		.next = "'srptctl rejects' names the host if its logins reach the driver. If not, check its service_id and the path back to it.",
	},
};

/* Adapters have different subsets of these. */
static const struct counter {
	const char *file;
	enum trouble trouble;
} counters[] = {
	{ "counters/symbol_error", CABLE },
	{ "counters/link_error_recovery", CABLE },
	{ "counters/link_downed", CABLE },
	{ "counters/port_rcv_errors", CABLE },
	{ "counters/local_link_integrity_errors", CABLE },
	{ "hw_counters/link_downed", CABLE },
	{ "counters/port_xmit_discards", LOSS },
	{ "counters/excessive_buffer_overrun_errors", LOSS },
	{ "hw_counters/local_ack_timeout_err", LOSS },
	{ "hw_counters/packet_seq_err", LOSS },
	{ "hw_counters/out_of_sequence", LOSS },
	{ "hw_counters/retry_exceeded_err", LOSS },
	{ "hw_counters/completer_retry_err", LOSS },
	{ "hw_counters/out_of_seq_request", LOSS },
	{ "counters/port_xmit_constraint_errors", FILTER },
	{ "counters/port_rcv_constraint_errors", FILTER },
	{ "counters/VL15_dropped", MANAGEMENT },
	{ "cm_rx_msgs/req", FLOOD },
	{ "cm_rx_msgs/sidr_req", FLOOD },
	{ "cm_rx_duplicates/req", FLOOD },
	{ "cm_rx_duplicates/dreq", FLOOD },
};

struct sample {
	uint64_t values[ARRAY_SIZE(counters)];
	uint64_t ms;
};

static void take_sample(const struct rdma_port *port, struct sample *sample)
{
	struct timespec now;

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		sample->values[i] = port_number(port, counters[i].file);
	clock_gettime(CLOCK_MONOTONIC, &now);
	sample->ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void compare(const struct machine *machine, const struct rdma_port *port,
		    const struct sample *before)
{
	struct sample after;

	take_sample(port, &after);
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		enum trouble trouble = counters[i].trouble;
		uint64_t ms = after.ms - before->ms;
		uint64_t allowed = trouble == FLOOD ? FLOOD_PER_SECOND * ms / 1000 : 0;
		struct finding *finding;

		if (after.values[i] <= before->values[i] + allowed)
			continue;
		finding = report_add(machine->report, LEVEL_WARNING,
				     trouble >= MANAGEMENT ? "mad-flood" : "errors-rising",
				     "%s is rising on port %s", counters[i].file, port->name);
		say_evidence(finding, "It went from %" PRIu64 " to %" PRIu64 " in %" PRIu64 " ms.",
			     before->values[i], after.values[i], ms);
		finding_advise(finding, &advice[trouble]);
	}
}

void check_counters(const struct machine *machine)
{
	const struct rdma_ports *ports = &machine->ports;
	__autofree struct sample *before = NULL;

	if (!ports->count)
		return;
	before = xzalloc(ports->count * sizeof(*before));
	for (size_t i = 0; i < ports->count; i++)
		take_sample(&ports->item[i], &before[i]);
	poll(NULL, 0, SAMPLE_MS);
	for (size_t i = 0; i < ports->count; i++)
		compare(machine, &ports->item[i], &before[i]);
}
