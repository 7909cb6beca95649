# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The host's half of a Pacemaker cluster: the switch, the disks and the power.
#
#   initiator, 192.0.2.2 -+- gw1, 192.0.2.11 -+- the disk and the state device
#                         +- gw2, 192.0.2.12 -+
#                         +- gw3, 192.0.2.13 -+
#
# The initiator's guest runs the test. Gateway N has power while SHARE has a file
# wanted-N, and powered-N is there for as long as its guest may be running.

# shellcheck source=selftests/system/lib/guests.sh
. "$(dirname "${BASH_SOURCE[0]}")/guests.sh"

# drive NAME [OPTION]: QEMU's arguments for a disk, which is made if it is missing.
drive()
{
	truncate -s 128M "$SHARE/$1.img"
	echo "-drive file=$sockets/share/$1.img,format=raw,if=virtio,file.locking=off${2:+,$2}"
}

# drives GATEWAY [OPTION]: each has its own under DRBD, and none with Ceph.
drives()
{
	case $SRPT_STORAGE in
	san)	echo "$(drive data "${2-}") $(drive state "${2-}")" ;;
	drbd)	echo "$(drive "data-$1" "${2-}") $(drive "state-$1" "${2-}")" ;;
	esac
}

# The switch is a hub in the initiator's QEMU, whose sockets wait for a gateway to return.
switch()
{
	local n

	echo -n "-netdev hubport,id=own,hubid=0 -device virtio-net-pci,netdev=own,mac=52:54:00:00:00:02"
	for ((n = 1; n <= SRPT_GATEWAYS; n++)); do
		echo -n " -netdev stream,id=net$n,server=on,addr.type=unix,addr.path=$sockets/$n" \
			"-netdev hubport,id=port$n,hubid=0,netdev=net$n"
	done
}

power_on()
{
	: > "$SHARE/powered-$1"
	guest -t 86400 -q "$(cable "$1" off) $(drives "$1") -pidfile $sockets/pid-$1" \
		-- selftests/system/guest/pacemaker_gateway.sh "$1" &>> "$WORK/gw$1.log" &
	pids[$1]=$!
}

power_off()
{
	until [[ -s $sockets/pid-$1 ]] || ! kill -0 "${pids[$1]}"; do
		sleep 0.1
	done
	kill -KILL "$(< "$sockets/pid-$1")"
	wait "${pids[$1]}"
	unset "pids[$1]"
	rm -f "$sockets/pid-$1" "$SHARE"/{ready,ask,isolated}-"$1" "$SHARE/powered-$1"
}

# run_rack san|drbd|rbd GATEWAYS SCRIPT: until that script has ended on the initiator.
run_rack()
{
	local n lists=("$LAB"/{packages,cluster.packages,pacemaker.packages})

	export SRPT_STORAGE=$1 SRPT_GATEWAYS=$2
	[[ $1 != rbd ]] || lists+=("$LAB/ceph.packages")
	"$LAB/setup" "${lists[@]}" "$TOP/tools/packages" && kbuild -s tools build/guest/soak-writer &&
		"$LAB/modules" 6.12 > /dev/null || return
	guest -t 86400 -m 2048 -q "$(switch) $(drives 1 readonly=on)" -- "$3" &
	pids[0]=$!
	while kill -0 "${pids[0]}" 2> /dev/null; do
		for ((n = 1; n <= SRPT_GATEWAYS; n++)); do
			if [[ -z ${pids[n]-} ]]; then
				[[ ! -e $SHARE/wanted-$n ]] || power_on $n
			elif ! kill -0 "${pids[n]}" 2> /dev/null; then
				die "gw$n ended by itself: $(tail -n 100 "$WORK/gw$n.log")"
			elif [[ ! -e $SHARE/wanted-$n ]]; then
				power_off $n
			fi
		done
		sleep 0.2
	done
	wait "${pids[0]}"
}
