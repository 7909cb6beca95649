#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Documentation/gateways.rst, in three guests. The first gateway is killed while
# guest/multipath.sh verifies I/O.
#
#   shared disk -+- gateway 1, 192.0.2.1 ------ 192.0.2.2 -+- initiator
#                +- gateway 2, 198.51.100.1 -- 198.51.100.2 -+

# shellcheck source=selftests/system/lib/guests.sh
. "$(dirname "$0")/lib/guests.sh"

truncate -s 16M "$SHARE/disk"
kbuild -s tools && "$LAB/modules" 6.12 > /dev/null || exit

for n in 1 2; do
	guest -q "$(cable $n on) -drive file=$sockets/share/disk,format=raw,if=virtio,file.locking=off" \
		-- selftests/system/guest/gateway.sh $n &> "$WORK/gateway-$n.log" &
	pids[n]=$!
done
await ready-1 "${pids[1]}" && await ready-2 "${pids[2]}"
guest -q "$(cable 1 off) $(cable 2 off)" -- selftests/system/guest/multipath.sh &
pids[0]=$!

await kill-1 "${pids[0]}"
kill "${pids[1]}"
wait "${pids[0]}" || exit
: > "$SHARE/done"
wait "${pids[2]}" || die "the second gateway failed: $(< "$WORK/gateway-2.log")"
