#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A guest runs the driver that was just built, whatever the host has installed.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"
# shellcheck source=selftests/host/common.sh
. selftests/host/common.sh

# on_host_with SCRIPT COMMAND: run COMMAND in a guest, whose copy of the host's files
# SCRIPT has changed. The guest's first shell reads BASH_ENV before anything else.
on_host_with()
{
	echo "unset BASH_ENV; $1" > "$WORK/change"
	"$LAB/run" --no-build --no-slub-debug -c 1 -a "BASH_ENV=\"$WORK/change\"" -- \
		bash -c "$2" &> "$WORK/output"
}

ignores_installed_kernel()
{
	on_host_with "mkdir -p /lib/modules/$release /etc/modprobe.d
		      ln -s '$modules'/* /lib/modules/$release
		      echo options ib_srpt srpt_srq_size=77 > /etc/modprobe.d/site.conf" \
		'modprobe -a swib ib_srpt && test -d /proc/driver/ib_srpt &&
		 grep -v -x 77 /sys/module/ib_srpt/parameters/srpt_srq_size' ||
		fail "$(< "$WORK/output")"
}

refuses_another_driver()
{
	local in_tree=$modules/kernel/drivers/infiniband/ulp/srpt/ib_srpt.ko

	! on_host_with "mkdir /run/modprobe.d
			echo install ib_srpt insmod \"'$in_tree'\" > /run/modprobe.d/swap.conf" true &&
		grep -q 'modprobe ib_srpt does not load' "$WORK/output" && return
	fail "$(< "$WORK/output")"
}

kernel=$("$LAB/kernel" 6.12) || exit
release=$(< "$kernel/release")
modules=$kernel/lib/modules/$release
check "a host that has the guest's kernel installed does not lend it its modules" \
	ignores_installed_kernel
check "a guest that gets another ib_srpt runs nothing" refuses_another_driver
finish
