#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# IOPS by the clock, over soft-RoCE on two CPUs. The drivers take turns, so that a
# change in the host's load shows as spread and not as a difference.

# shellcheck source=selftests/bench/rig.sh
. "$(dirname "$0")/rig.sh"

must rxe_up
must initiator_load cmd_sg_entries=255
for round in 1 2 3 4 5; do
	for driver in ours in-tree; do
		must serve $driver srp_login_ip
		for load in "${LOADS[@]}"; do
			for direction in read write; do
				must run_load "$load" $direction 300ms 1s
				record wall round=$round driver=$driver "load=$load" direction=$direction "iops=$IOPS"
			done
		done
	done
done
