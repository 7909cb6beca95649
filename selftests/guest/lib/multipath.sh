# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# multipathd on the two paths to one disk.

MAP=/dev/mapper/mpatha

active_paths()
{
	equal "$(dmsetup status mpatha | grep -o ':[0-9]* A ' | wc -l)" "$1" "active paths"
}

# multipath_start NO-PATH-RETRY: once both paths have been announced.
multipath_start()
{
	load dm_multipath dm_round_robin || return
	cat > /etc/multipath.conf <<- END
		defaults {
			user_friendly_names yes
			find_multipaths no
			polling_interval 1
			max_polling_interval 2
			uid_attribute ""
			reservation_key 0xabc
		}
		overrides {
			path_grouping_policy multibus
			path_selector "round-robin 0"
			no_path_retry $1
		}
	END
	defer rm -r /etc/multipath.conf /etc/multipath /run/udev
	multipathd -d -s &> "$TMPDIR/multipathd" &
	wait_for 120 active_paths 2 || fail "$(< "$TMPDIR/multipathd")" || return
	dmsetup mknodes mpatha
}
