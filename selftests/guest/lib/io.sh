# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the io_* and fault_* tests and the soak share. It brings in common.sh and
# swib.sh.

# shellcheck source=selftests/guest/lib/common.sh
. "$SRPT_TOP/selftests/guest/lib/common.sh"
# shellcheck source=selftests/guest/lib/swib.sh
. "$SRPT_TOP/selftests/guest/lib/swib.sh"

# large_commands MIB: print options for add_target that keep so large a command
# whole, however its pages lie. The initiator must have indirect_sg_entries=2048.
large_commands()
{
	echo "max_sect=16384,sg_tablesize=$(($1 * 256))"
}

# matches COUNT PATTERN: that many files match. Sets MATCHES to them.
matches()
{
	local IFS=

	# shellcheck disable=SC2206
	MATCHES=($2)
	equal ${#MATCHES[@]} "$1" "files that match $2"
}

# file_is FILE TEXT
file_is()
{
	local text

	text=$(< "$1") && equal "$text" "$2" "$1"
}

# total LIST KEY [KEY=VALUE...]: srpt_sum without a subshell. Sets TOTAL.
total()
{
	srpt_values "$@" && TOTAL=$((${VALUES[*]/#/+}))
}

# total_above NUMBER LIST KEY [KEY=VALUE...]
total_above()
{
	total "${@:2}" && { ((TOTAL > $1)) || fail "$3 in $2: got $TOTAL, expected over $1"; }
}

# total_is NUMBER LIST KEY [KEY=VALUE...]
total_is()
{
	total "${@:2}" && equal "$TOTAL" "$1" "$3 in $2"
}

# every_channel_has KEY: none has 0 for it.
every_channel_has()
{
	srpt_values channels "$1" || return
	[[ " ${VALUES[*]} " != *' 0 '* ]] || fail "a channel has no $1"
}

# credits_are_home: nothing is in flight, and the initiator has every credit.
credits_are_home()
{
	total_is 0 channels active && total channels queue_depth && total_is "$TOTAL" channels credits
}

journal_is_empty()
{
	file_is /proc/driver/ib_srpt/journal ""
}

sessions_end()
{
	wait_for "${1:-30}" srpt_count_is 0 sessions
}

# log_out: and wait until the target has let go.
log_out()
{
	srp_logout_all && sessions_end
}

unloads_cleanly()
{
	log_out && target_unload && test ! -e /proc/driver/ib_srpt
}

# rport_set ATTRIBUTE=VALUE...: the initiator's timers, such as reconnect_delay.
rport_set()
{
	local pair

	for pair; do
		put "/sys/class/srp_remote_ports/port-${SRP_HOST#host}:1/${pair%%=*}" "${pair#*=}" ||
			return
	done
}

# allow_large_commands DISK...
allow_large_commands()
{
	local disk

	for disk; do
		put "/sys/block/${disk##*/}/queue/max_sectors_kb" 8192 || return
	done
}

# write_block FILE [DISK] and holds_block FILE [DISK]: the disk's first 64 KiB.
write_block()
{
	test -b "${2:-$DISK}" && dd if="$1" of="${2:-$DISK}" bs=64k count=1 oflag=direct status=none
}

holds_block()
{
	dd if="${2:-$DISK}" bs=64k count=1 iflag=direct status=none | cmp -s - "$1" ||
		fail "${2:-$DISK} does not hold ${1##*/}"
}

# new_block FILE
new_block()
{
	head -c 65536 /dev/urandom > "$1"
}

# round_trip [DISK]: the cheapest proof that a disk works.
round_trip()
{
	new_block "$TMPDIR/block" && write_block "$TMPDIR/block" "$@" &&
		holds_block "$TMPDIR/block" "$@"
}

# start_load DEPTH DISK...: writes from both CPUs, and so on two channels of each
# disk, until the first error.
start_load()
{
	local depth=$1 IFS=:

	shift
	fio --thread --clocksource=clock_gettime --ioengine=libaio --direct=1 --rw=randwrite \
		--bs=16k --iodepth=$((depth * $#)) --norandommap --time_based --runtime=3600 \
		--filename="$*" --allow_file_create=0 --nice=10 \
		--name=0 --cpus_allowed=0 --name=1 --cpus_allowed=1 &> /dev/null &
	load_pid=$!
}

# make_initiator_give_up: on a dead path. It notices only when it sends, and until
# then a logout waits for each command's timeout.
make_initiator_give_up()
{
	rport_set fast_io_fail_tmo=0 reconnect_delay=off || return
	test_unit_ready "$DISK" &> /dev/null || true
}

no_hosts_left()
{
	matches 0 '/sys/class/srp_host/*' && matches 0 '/sys/bus/workqueue/devices/scsi_tmf_*'
}

# stop_load: by logging every host out at once.
stop_load()
{
	local port

	for port in /sys/class/srp_remote_ports/*; do
		put "$port/reconnect_delay" off && put "$port/delete" 1 || return
	done
	[[ -z ${load_pid-} ]] || wait "$load_pid"
	load_pid=
	wait_for 120 no_hosts_left
}

# scratch_fs: mount an ext4 at SCRATCH. Unlike tmpfs it can be frozen, and takes
# direct I/O on every kernel.
scratch_fs()
{
	SCRATCH=$TMPDIR/scratch
	modprobe brd rd_nr=1 rd_size=98304 && mkdir "$SCRATCH" &&
		mkfs.ext4 -q -b 4096 -O ^has_journal /dev/ram0 && mount -t ext4 /dev/ram0 "$SCRATCH"
}

# backstore_mapped NAME: an iblock backstore of 8 MiB that "dm suspend NAME"
# stalls, on /dev/ram0. DM_TABLE is its table.
backstore_mapped()
{
	local minor

	DM_TABLE='0 16384 linear /dev/ram0 0'
	load dm_mod && modprobe brd rd_nr=1 rd_size=8192 && dm create "$1" --table "$DM_TABLE" &&
		minor=$(dm info -c --noheadings -o minor "$1") && backstore_iblock "$1" "/dev/dm-$minor"
}

dm()
{
	dmsetup --noudevsync --nolockfs "$@"
}

# backstores_of_every_kind: sets KINDS to their names. Each has 24 MiB or more.
backstores_of_every_kind()
{
	KINDS=(ramdisk iblock buffered async pscsi)
	if [[ $SRPT_KERNEL == newest ]]; then
		KINDS=(ramdisk iblock buffered pscsi)
		skip "asynchronous fileio" "on this kernel it also fails through tcm_loop, without SRP"
	fi
	scratch_fs && scsi_debug_up add_host=2 per_host_store=1 || return
	wait_for 60 matches 2 '/dev/sd*' &&
		backstore_ramdisk ramdisk 24 &&
		backstore_iblock iblock "${MATCHES[0]}" &&
		backstore_fileio buffered "$SCRATCH/buffered" 24 fd_buffered_io=1 &&
		backstore_fileio async "$SCRATCH/async" 24 fd_async_io=1 &&
		backstore_pscsi pscsi "${MATCHES[1]}"
}
