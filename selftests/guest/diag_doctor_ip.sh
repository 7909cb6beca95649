#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl doctor on RoCE: the guest is broken in one way at a time.
#
#	rxe0 on lab0				plain, 198.51.100.1, no RDMA
#	rxe1 on near, 203.0.113.1 <-- veth -->	far, 203.0.113.2, no RDMA

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/diag.sh
. "$(dirname "$0")/lib/diag.sh"

# portal_gives ADDRESS PART IDS
portal_gives()
{
	put "$TPG/attrib/portals" "$1:$RDMA_PORT" && doctor_says "$2" "$3"
}

rising_counter_is_found()
{
	local pid status

	while ip link set near down && ip link set near up; do :; done &
	pid=$!
	wait_for 60 doctor_says hw_counters/link_downed errors-rising
	status=$?
	kill "$pid"
	wait "$pid"
	return "$status"
}

# A soft-RoCE port has room for 1024 GIDs.
fill_gid_table()
{
	local i

	for ((i = 0; i < 1024; i++)); do
		echo "address add 10.0.$((i / 256)).$((i % 256))/32 dev lab0"
	done | ip -batch - && ip address add 192.0.2.99/24 dev lab0
}

bad_usage()
{
	local text

	text=$(srptctl doctor "$1" 2>&1)
	equal $? 2 "exit code" && contains "$text" "not an IP address, a GID or a port GUID"
}

must rxe_up
must load veth
must ip netns add far
defer ip netns delete far
must ip -batch - << END
link add plain type dummy
address add 198.51.100.1/24 dev plain
link set plain up
link add near type veth peer name far netns far
address add 203.0.113.1/24 dev near
link set near up
END
must ip -n far -batch - << END
address add 203.0.113.2/24 dev far
link set far up
END
must target_load
must backstore_ramdisk disk 4
must target_export disk

check "a target on RoCE without a portal" doctor_says "$TARGET_IP (lab0)" 'link-layer target-offline'
check "a portal on loopback" portal_gives 127.0.0.1 "$TARGET_IP (lab0)" 'portal-loopback target-offline'
check "a portal on an interface with no RDMA device" \
	portal_gives 198.51.100.1 "on plain" 'portal-no-rdma target-offline'
sample doctor-portal "$(srptctl doctor)"
check "a portal that no interface has" portal_gives 192.0.2.77 192.0.2.77 'portal-no-address target-offline'
must rdma link add rxe1 type rxe netdev near
check "a portal on another port" portal_gives 203.0.113.1 rxe1:1 'portal-wrong-port target-offline'
check "a healthy guest gets no finding" portal_gives "[$TARGET_IP6]" '"findings"' ''
must put "$TPG/attrib/portals" "$TARGET_IP:$RDMA_PORT"
must srp_login_ip ch_count=1
check "nor with a host logged in" doctor_finds ''
must log_out

must fill_gid_table
check "a portal for which the GID table has no room" portal_gives 192.0.2.99 lab0 'roce-no-gid target-offline'
must ip address flush dev lab0 to 10.0.0.0/8
must put "$TPG/attrib/portals" "$TARGET_IP:$RDMA_PORT"
must ip link set lab0 mtu 1100
check "too small an MTU" doctor_finds roce-mtu
check "its command raises it" doctor_cures roce-mtu
must ip link set lab0 down
check "an interface that is down" wait_for 30 doctor_finds 'port-down target-offline'
check "its command brings it up" doctor_cures port-down
check "a link that keeps going down" rising_counter_is_found

# Soft-RoCE stops looping packets back once its link has been down.
must soft_links_down
must rxe_up
must ip link set near up
must rdma link add rxe1 type rxe netdev near
check "a peer is reached, through a port that is named" \
	doctor_says '"GID types": "RoCE v2"' peer-reachable "$INITIATOR_IP"
check "a peer without an RDMA device is not" \
	wait_for 30 doctor_says "did not answer" peer-unreachable 203.0.113.2
check "nor one that is absent" doctor_says "not resolved" peer-unreachable 203.0.113.3
check "nor one behind an interface without RDMA" doctor_says plain peer-no-rdma 198.51.100.2
check "nor one without a route" doctor_finds peer-no-route '[2001:db8:1::1]'
check "a host name is bad usage" bad_usage storage1
finish
