#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# File backstores on a slow device. "export" is the one that srptctl makes. "sync" and
# "buffered" get the control strings that targetcli writes.

# shellcheck source=selftests/bench/slow.sh
. "$(dirname "$0")/slow.sh"

# shellcheck disable=SC2153
through()
{
	serve_one disk && four_loads "$1" ours queued "$DISK" && stop_serving
}

# measure FILE-SYSTEM
measure()
{
	local file=$TMPDIR/$1/disk

	slow_device "$1" memory_backed=1 && mkdir "${file%/*}" && quietly "mkfs.$1" "$NULL_DEVICE" &&
		mount -t "$1" "$NULL_DEVICE" "${file%/*}" || return
	# Blocks that were never written would be read without the device.
	dd if=/dev/zero "of=$file" bs=16M count=$((SPAN_MIB / 16)) oflag=direct conv=fsync status=none &&
		four_loads "$1/export" local queued "$file" &&
		quietly srptctl backstore add disk "$file" && matches 1 "$LIO/core/*/disk" &&
		BACKSTORE["disk"]=${MATCHES[0]} && through "$1/export" || return

	four_loads "$1/sync,$1/buffered" local threads "$file" &&
		backstore_fileio disk "$file" $SPAN_MIB && through "$1/sync" &&
		backstore_fileio disk "$file" $SPAN_MIB fd_buffered_io=1 && through "$1/buffered" &&
		umount "${file%/*}" && rmdir "$NULL_BLK/$1"
}

must put /etc/machine-id 0123456789abcdef0123456789abcdef
must quiet_fabric
must use_driver ours
must measure ext4
must measure xfs
