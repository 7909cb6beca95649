#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Kernels that the lab lacks: 5.10 with a header changed, as a backport or a fault would.
# OFED_DIR puts the changed headers in front of the kernel's own.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"
# shellcheck source=selftests/host/common.sh
. selftests/host/common.sh

SOURCE=$WORK/source
CHANGED=$WORK/changed

# change HEADER SED-SCRIPT: this is now the only change.
change()
{
	local original=("$kernel"/usr/src/linux-headers-*-common/include)

	rm -rf "$CHANGED" "$SOURCE/srpt_probes.h" && mkdir -p "$CHANGED/include" &&
		touch "$CHANGED/Module.symvers" &&
		cp -r "${original[0]}"/{rdma,target} "$CHANGED/include" &&
		sed -i "$2" "$CHANGED/include/$1"
}

build()
{
	kbuild -C "$kernel/build" M="$SOURCE" OFED_DIR="$CHANGED" KCFLAGS=-Werror "$@" &> "$WORK/output"
}

# finds HEADER SED-SCRIPT FEATURE...: and no other.
finds()
{
	change "$1" "$2" && build drivers/compat.o || fail "$(< "$WORK/output")" || return
	equal "$(sed -n 's/^#define SRPT_HAVE_//p' "$SOURCE/srpt_probes.h" | xargs)" "${*:3}"
}

# stops HEADER SED-SCRIPT PART: the compiler's own message has PART.
stops()
{
	change "$1" "$2" && not build drivers/compat.o && contains "$(< "$WORK/output")" "$3" &&
		contains "$(< "$WORK/output")" 'srpt-ng cannot tell what this kernel has' &&
		test ! -e "$SOURCE/srpt_probes.h"
}

# The structure is as before, so the module suits the kernel.
serves_io()
{
	build modules || fail "$(< "$WORK/output")" || return
	# shellcheck disable=SC2016
	quietly "$LAB/run" -k 5.10 -- bash -c '. selftests/guest/lib/common.sh
		ib_up && load target_core_mod rdma_cm && insmod "$0" && mkdir $SRPT &&
		backstore_ramdisk disk 4 && target_export disk && srp_login_ib && srp_disks &&
		fio_verify "$DISK" --size=4m' "$SOURCE/ib_srpt.ko"
}

kernel=$("$LAB/kernel" 5.10) && mkdir "$SOURCE" &&
	cp -r Kbuild VERSION drivers include "$SOURCE" || exit

check "a backport changes its own answer, and no other" \
	finds target/target_core_fabric.h s/target_sess_cmd_list_set_waiting/target_stop_session/ \
	STOP_SESSION LUN_RESET_MUTEX NAMELESS_SHRINKER
check "a header that does not compile stops the build" \
	stops rdma/ib_cm.h '1i #error "damaged"' damaged
check "so does an interface that is neither the old one nor the new" \
	stops rdma/ib_cm.h 's/^int ib_cm_listen(/&int more, /' ib_cm_listen
check "and so does a missing function that has no shim" \
	stops rdma/rdma_cm.h /rdma_lock_handler/d rdma_lock_handler
check "a kernel without LIO's reset mutex is known as such" \
	finds target/target_core_base.h s/lun_reset_mutex/hidden/ NAMELESS_SHRINKER
check "and the module that is built for it serves verified I/O" serves_io
finish
