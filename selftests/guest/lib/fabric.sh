# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The networks inside a guest.
#
#   InfiniBand	target swib0 port N <-- cable --> port N swib1, initiator
#   soft-RoCE	rxe0 on the dummy link lab0, which has both ends' addresses
#   iWARP	siw0, likewise (debug kernel only)
#
# Each *_up sets TARGET_DEV and INITIATOR_DEV, which other helpers default to.

TARGET_IP=192.0.2.1
INITIATOR_IP=192.0.2.2
TARGET_IP6=2001:db8::1
INITIATOR_IP6=2001:db8::2
RDMA_PORT=5555

declare -A OPENSM_PID=()

# port_gid DEVICE [PORT]: print it as 32 hex digits.
port_gid()
{
	local gid

	read -r gid < "/sys/class/infiniband/$1/ports/${2:-1}/gids/0" && echo "${gid//:/}"
}

# port_guid DEVICE [PORT]: print it as 16 hex digits.
port_guid()
{
	local gid

	gid=$(port_gid "$@") && echo "${gid:16}"
}

# port_is DEVICE PORT STATE: DOWN, INIT, ARMED or ACTIVE.
port_is()
{
	local state

	read -r _ state < "/sys/class/infiniband/$1/ports/$2/state" &&
		equal "$state" "$3" "state of $1 port $2"
}

# umad_of DEVICE [PORT]: print the device file that ibsrpdm -d takes.
umad_of()
{
	local dir

	for dir in /sys/class/infiniband_mad/umad*; do
		[[ $(< "$dir/ibdev") == "$1" && $(< "$dir/port") == "${2:-1}" ]] || continue
		echo "/dev/infiniband/${dir##*/}"
		return
	done
	fail "$1 port ${2:-1} has no umad device"
}

# opensm_start [PORT [OPTION...]]: each cable is a subnet with a manager of its
# own. That runs on the initiator's side, and outlives the target's port.
opensm_start()
{
	local port=${1:-1} dir=$TMPDIR/opensm-${1:-1}

	mkdir -p "$dir"
	OSM_TMP_DIR=$dir OSM_CACHE_DIR=$dir opensm -F /dev/null -f "$dir/log" \
		-g "0x$(port_guid swib1 "$port")" "${@:2}" &> "$dir/output" &
	OPENSM_PID[$port]=$!
	# Or a plain "wait" in the test would wait for it.
	disown $!
	wait_for 90 port_is swib0 "$port" ACTIVE && wait_for 30 port_is swib1 "$port" ACTIVE
}

# opensm_sweep [PORT]: make it look at the subnet again.
opensm_sweep()
{
	kill -HUP "${OPENSM_PID[${1:-1}]}"
}

# Asked politely, opensm takes ten seconds to go.
opensm_stop()
{
	local pid

	for pid in "${OPENSM_PID[@]}"; do
		kill -KILL "$pid" && wait_for 30 test ! -e "/proc/$pid" || return
	done
	OPENSM_PID=()
}

# ib_up: port 1 becomes active. For port 2 as well, follow
# with "opensm_start 2".
ib_up()
{
	TARGET_DEV=swib0 INITIATOR_DEV=swib1
	load ib_umad ib_uverbs swib && opensm_start 1
}

# ipoib_link DEVICE [PORT]: print the name of its network interface.
ipoib_link()
{
	local dir

	for dir in "/sys/class/infiniband/$1"/device/net/* /sys/class/net/ib*; do
		[[ $(tr -d : < "$dir/address") == *"$(port_guid "$@")" ]] || continue
		echo "${dir##*/}"
		return
	done
	fail "$1 port ${2:-1} has no IPoIB interface"
}

# ipoib_up: after ib_up, give both ends of cable 1 their addresses. The
# initiator's is in a network namespace, or packets would never leave loopback.
ipoib_up()
{
	local target initiator

	load ib_ipoib && target=$(ipoib_link swib0) && initiator=$(ipoib_link swib1) &&
		ip netns add initiator && defer ip netns delete initiator || return
	INITIATOR_NETNS=initiator
	ip -batch - <<- END || return
		link set $initiator netns initiator
		address add $TARGET_IP/24 dev $target
		address add $TARGET_IP6/64 dev $target nodad
		link set $target up
	END
	ip -n initiator -batch - <<- END || return
		address add $INITIATOR_IP/24 dev $initiator
		address add $INITIATOR_IP6/64 dev $initiator nodad
		link set $initiator up
	END
	wait_for 60 has_link_local -n initiator address show dev "$initiator" &&
		wait_for 60 has_link_local address show dev "$target"
}

# has_link_local IP-ARGUMENT...: true once the link has a carrier, and its
# multicast groups have had the time that duplicate address detection takes.
has_link_local()
{
	[[ $(ip -6 -o "$@" scope link -tentative) ]]
}

# soft_link_up NAME TYPE
soft_link_up()
{
	TARGET_DEV=$1 INITIATOR_DEV=$1
	ip -batch - <<- END || return
		link add lab0 address 02:00:00:00:00:01 mtu 9000 type dummy
		address add $TARGET_IP/24 dev lab0
		address add $INITIATOR_IP/24 dev lab0
		address add $TARGET_IP6/64 dev lab0 nodad
		address add $INITIATOR_IP6/64 dev lab0 nodad
		link set lab0 up
	END
	rdma link add "$1" type "$2" netdev lab0 && wait_for 30 port_is "$1" 1 ACTIVE
}

# Older kernels do not load its checksum by themselves; newer ones have no such module.
rxe_load()
{
	load crc32_generic 2> /dev/null
	load rdma_rxe
}

rxe_up()
{
	load dummy && rxe_load && soft_link_up rxe0 rxe
}

siw_up()
{
	load dummy siw && soft_link_up siw0 siw
}

# Remove every soft-RoCE and iWARP device.
soft_links_down()
{
	local dir

	for dir in /sys/class/infiniband/{rxe,siw}*; do
		rdma link delete "${dir##*/}" || return
	done
	[[ ! -e /sys/class/net/lab0 ]] || ip link delete lab0
}
