#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl doctor on the module: absent, the kernel's own, outdated, or built for
# another RDMA stack. The module's file changes only in the guest's overlay.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/diag.sh
. "$(dirname "$0")/lib/diag.sh"

MODULE=$(modinfo -n ib_srpt)
IN_TREE=("/lib/modules/$(uname -r)"/kernel/drivers/infiniband/ulp/srpt/ib_srpt.ko*)

# patch_module SECTION TEXT OFFSET: change a byte at that distance from TEXT.
patch_module()
{
	local at part=$TMPDIR/section

	objcopy --dump-section "$1=$part" "$TMPDIR/module" /dev/null &&
		at=$(grep -a -b -o -m 1 -F "$2" "$part") || return
	printf X | dd of="$part" bs=1 seek=$((${at%%:*} + $3)) conv=notrunc status=none &&
		objcopy --update-section "$1=$part" "$TMPDIR/module" "$MODULE"
}

must rxe_up
must cp "$MODULE" "$TMPDIR/module"
defer cp "$TMPDIR/module" "$MODULE"
check "a module that is not loaded" doctor_says "$MODULE" driver-not-loaded

# A vendor's RDMA modules export the same symbols with other versions.
if [[ $(modprobe --show-modversions "$MODULE" 2> /dev/null) ]]; then
	must patch_module __versions ib_register_client -8
	must refused modprobe ib_srpt
	check "one that was built for another ib_core" \
		doctor_says "ib_core.ko has another version of ib_register_client" ofed-mismatch
else
	skip "one that was built for another ib_core" "this kernel's modules have no symbol versions"
fi

must cp "${IN_TREE[0]}" "$MODULE"
check "only the kernel's own is installed" doctor_finds driver-not-installed
must modprobe ib_srpt
check "and loaded" doctor_says "dkms status" driver-in-tree
must cp "$TMPDIR/module" "$MODULE"
check "ours has been installed since" doctor_says "modprobe -r" driver-in-tree
must rmmod ib_srpt

must target_load
check "ours is loaded" doctor_finds no-targets
must patch_module .modinfo srcversion= 11
check "another build has been installed since" doctor_finds 'driver-outdated no-targets'
finish
