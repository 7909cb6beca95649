# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the host's half of a test with several guests. Those in "pids" end with the test.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "${BASH_SOURCE[0]}")/host.sh"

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

# A guest that was switched off gave no verdict, but its log has any report of its kernel.
finish()
{
	kill "${pids[@]}" 2> /dev/null
	wait
	rm -r "$sockets"
	! grep -a -s -E -m 1 -A 40 "$KERNEL_REPORT" "$WORK"/*.log | sed 's/^/# /' | grep '' || exit 1
}

# A socket's path must be short, and QEMU's arguments are split at spaces.
sockets=$(mktemp -d) pids=()
trap finish EXIT
ln -s "$SHARE" "$sockets/share"
