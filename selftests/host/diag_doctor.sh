#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl doctor, under ASan and UBSan, on made-up sysfs trees: only the faults that
# no guest can have. Soft-RoCE knows no v1, and no software port has hardware counters.

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

SRPTCTL=$PWD/build/tools/san/srptctl
SRPTCTL_ROOT=$(mktemp -d)
export SRPTCTL_ROOT
trap 'rm -rf "$SRPTCTL_ROOT"' EXIT
PORT=$SRPTCTL_ROOT/sys/class/infiniband/mlx4_0/ports/1

# put FILE TEXT: at once, since the doctor may be reading.
put()
{
	mkdir -p "${1%/*}" && echo "$2" > "$1.new" && mv "$1.new" "$1"
}

# finds IDS [PART]
finds()
{
	local report ids

	report=$("$SRPTCTL" doctor --json)
	ids=$(jq -r '[.findings[].id] | join(" ")' <<< "$report")
	[[ $ids == "$1" && $report == *"${2-}"* ]] || fail "expected '$1' and '${2-}' in: $report"
}

# finds_while_rising COUNTER IDS [PART]
finds_while_rising()
{
	local n=0 status

	while put "$PORT/counters/$1" $((++n)); do
		sleep 0.05
	done &
	finds "${@:2}"
	status=$?
	kill $! && wait $!
	return "$status"
}

put "$PORT/state" "4: ACTIVE"
put "$PORT/link_layer" Ethernet
put "$PORT/gids/0" fe80:0000:0000:0000:0211:22ff:fe33:4455
put "$PORT/gid_attrs/types/0" "IB/RoCE v1"
check "an adapter that has only RoCE v1" finds roce-v1 "no entry of type RoCE v2"
put "$PORT/gid_attrs/types/1" "RoCE v2"
put "$PORT/counters/symbol_error" 65535
check "one with both versions, and old errors, gets no finding" finds ""
check "symbol errors that rise" finds_while_rising symbol_error errors-rising cable
check "discards that rise" finds_while_rising port_xmit_discards errors-rising "being lost"
check "P_Key violations that rise" finds_while_rising port_rcv_constraint_errors errors-rising P_Key
check "management packets that are dropped" finds_while_rising VL15_dropped mad-flood VL15_dropped
put "$SRPTCTL_ROOT/sys/kernel/config/rdma_cm/mlx4_0/ports/1/default_roce_mode" "IB/RoCE v1"
check "a CM that is set to v1" finds roce-v1 default_roce_mode
finish
