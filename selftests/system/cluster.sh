#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two gateways serve one disk with sharing = "cluster", on real corosync and the DLM. The
# first is also the initiator, and runs the checks. This script is the power switch.
#
#   state device, disk -+- gw1, 192.0.2.1 -+
#                       +- gw2, 192.0.2.2 -+
#
# Corosync and the DLM use 198.51.100.1 and 2, on the same cable.

# shellcheck source=selftests/system/lib/guests.sh
. "$(dirname "$0")/lib/guests.sh"

"$LAB/setup" "$LAB/cluster.packages" && kbuild -s tools build/guest/srp_cases_shared &&
	"$LAB/modules" "${SRPT_CLUSTER_KERNEL:=6.12}" > /dev/null || exit
drives=
for disk in state data; do
	truncate -s 64M "$SHARE/$disk"
	drives+=" -drive file=$sockets/share/$disk,format=raw,if=virtio,file.locking=off"
done

guest -k "$SRPT_CLUSTER_KERNEL" -q "$(cable 1 on)$drives" -- selftests/system/guest/cluster_peer.sh \
	&> "$WORK/gw2.log" &
pids[2]=$!
until [[ -e $sockets/1 ]]; do
	kill -0 "${pids[2]}" || die "gw2 did not start: $(< "$WORK/gw2.log")"
	sleep 0.2
done
guest -k "$SRPT_CLUSTER_KERNEL" -q "$(cable 1 off)$drives" -- selftests/system/guest/cluster.sh &
pids[1]=$!

while kill -0 "${pids[1]}" 2> /dev/null && [[ ! -e $SHARE/switch-off ]]; do
	kill -0 "${pids[2]}" 2> /dev/null || die "gw2 ended by itself: $(tail -n 60 "$WORK/gw2.log")"
	sleep 0.2
done
kill "${pids[2]}"
wait "${pids[2]}"
: > "$SHARE/is-off"
wait "${pids[1]}"
