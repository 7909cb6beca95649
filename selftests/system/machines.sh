#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module compiles and links for other machines, with warnings as errors.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"
# shellcheck source=selftests/host/common.sh
. selftests/host/common.sh

# builds_for KERNEL PART...: the module's ELF header has each PART.
builds_for()
{
	local dir header part

	dir=$("$LAB/modules" "$1" 2> "$WORK/$1.log") || fail "$(tail -n 20 "$WORK/$1.log")" || return
	capture header readelf -h "$dir/ib_srpt.ko" || return
	for part in "${@:2}"; do
		contains "$header" "$part" || return
	done
}

check "arm64" builds_for arm64 AArch64
check "s390x, which is big-endian" builds_for s390x 'IBM S/390' 'big endian'
check "i386, which has 32 bits" builds_for i386 'Intel 80386' ELF32
finish
