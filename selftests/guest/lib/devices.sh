# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Block devices that take a chosen time. It follows io.sh.

NULL_BLK=/sys/kernel/config/nullb

# plain_queue DISK: no scheduler, no merges, and requests of up to 1 MiB.
plain_queue()
{
	local queue=/sys/block/${1##*/}/queue

	put "$queue/scheduler" none && put "$queue/nomerges" 2 && put "$queue/max_sectors_kb" 1024
}

# null_device NAME [SETTING=VALUE...]: a null_blk device, unless it exists. Sets NULL_DEVICE.
null_device()
{
	local dir=$NULL_BLK/$1 pair

	[[ -d /sys/module/null_blk ]] || modprobe null_blk nr_devices=0 || return
	if [[ ! -d $dir ]]; then
		mkdir "$dir" || return
		for pair in max_sectors=2048 "${@:2}" power=1; do
			put "$dir/${pair%=*}" "${pair#*=}" || return
		done
	fi
	NULL_DEVICE=/dev/$1
	[[ -b $NULL_DEVICE ]] || NULL_DEVICE=/dev/nullb$(< "$dir/index")
	plain_queue "$NULL_DEVICE"
}

# backstore_busy NAME DEVICE sleep|spin MICROSECONDS: an iblock backstore that holds up
# whoever submits to it. Sets BUSY_DEVICE.
backstore_busy()
{
	load dm_busy && dm create "$1" --table "0 $(< "/sys/block/${2##*/}/size") busy ${*:2}" &&
		BUSY_DEVICE=/dev/dm-$(dm info -c --noheadings -o minor "$1") &&
		backstore_iblock "$1" "$BUSY_DEVICE"
}

# most_held NAME: sets MOST_HELD to the most submitters that have been in it at once.
most_held()
{
	read -r _ _ _ MOST_HELD < <(dm status "$1")
}
