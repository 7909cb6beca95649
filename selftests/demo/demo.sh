#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make demo" runs in a guest. One kernel plays every part:
#
#   target swib0 port 1 <-- cable --> swib1 port 1, a host that is allowed in
#          swib0 port 2 <-- cable --> swib1 port 2, a host that is not

# shellcheck source=selftests/guest/lib/helpers.sh
. "$SRPT_TOP/selftests/guest/lib/helpers.sh"
# shellcheck source=selftests/demo/steps.sh
. "$SRPT_TOP/selftests/demo/steps.sh"

finds()
{
	found=$("$@") && [[ $found ]]
}

# discover PORT: set found to the line that ibsrpdm prints on that port.
discover()
{
	local command=(ibsrpdm -c -d "$(umad_of swib1 "$1")")

	echo "\$ ${command[*]}"
	wait_for 30 finds "${command[@]}"
	echo "$found"
}

step "Linux $(uname -r) is running in a guest. Starting software InfiniBand and opensm"
ib_up
opensm_start 2
show "modprobe ib_srpt"
show "srptctl ports"

step "On the target: export a new 64 MiB disk to one host"
mkdir -p /srv /mnt/demo
show "srptctl export /srv/demo.img --size 64M --port swib0:1 --port swib0:2 --allow alice=0x$(port_guid swib1 1)"

step "On that host: find the target, and log in with the stock initiator"
load sd_mod
show "modprobe ib_srp"
discover 1
show "echo $found > /sys/class/infiniband_srp/srp-swib1-1/add_target"
srp_hosts
SRP_HOST=${SRP_HOSTS[0]}
srp_disks
echo "The new disk is $DISK."

step "Write files, mount the disk afresh, and verify them"
cd "$TMPDIR"
show "mkfs.ext4 -q $DISK && mount $DISK /mnt/demo"
show "head -c 8M /dev/urandom | split -b 2M - /mnt/demo/file-"
show "sha256sum /mnt/demo/file-* > sums"
show "umount /mnt/demo && blockdev --flushbufs $DISK && mount $DISK /mnt/demo"
show "sha256sum --check sums"

step "On the target: who is logged in"
show "srptctl sessions"

step "Another host, which was not allowed in, tries"
discover 2
if show "echo $found > /sys/class/infiniband_srp/srp-swib1-2/add_target" 2> /dev/null; then
	fail "it got in"
fi
echo "The login fails, and all that this host learns is:"
dmesg -t | grep REJECTED

step "On the target: why"
show "srptctl rejects"

umount /mnt/demo
step "Done. \"selftests/lab/run --shell\" gives you a guest of your own."
