#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Documentation/gateways.rst, in three guests. The first gateway is killed while
# guest/multipath.sh verifies I/O.
#
#   shared disk -+- gateway 1, 192.0.2.1 ------ 192.0.2.2 -+- initiator
#                +- gateway 2, 198.51.100.1 -- 198.51.100.2 -+

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"

# cable NUMBER on|off: QEMU's arguments for one end. "on" is the end that listens.
cable()
{
	echo "-netdev stream,id=net$1,server=$2,addr.type=unix,addr.path=$sockets/$1" \
		"-device virtio-net-pci,netdev=net$1,mac=52:54:00:00:0$1:0${#2}"
}

# guest ARGUMENT...: in place of this shell. Every guest can write to SHARE.
guest()
{
	exec "$LAB/run" --no-build --no-slub-debug -c 1 -m 1024 -t 1200 \
		-q "-virtfs local,path=$sockets/share,mount_tag=share,security_model=none" "$@"
}

# await FILE PID: until the file exists. Fails if that process ends first.
await()
{
	until [[ -e $SHARE/$1 ]]; do
		kill -0 "$2" 2> /dev/null || die "a guest ended before '$1': $(tail "$WORK"/*.log)"
		sleep 0.5
	done
}

finish()
{
	kill "${pids[@]}" 2> /dev/null
	rm -r "$sockets"
}

# A socket's path must be short, and QEMU's arguments are split at spaces.
sockets=$(mktemp -d) pids=()
trap finish EXIT
ln -s "$SHARE" "$sockets/share"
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
