#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random faults under verified writes lose no acknowledged write. "make soak"
# sets the number of faults and the seed; otherwise each kind comes up, in a
# fixed order. The seed repeats the faults, but not their timing.
#
#   soak-writer -> ib_srp, 2 channels -> cable 1 -> iblock -> dm -> /dev/ram0
# lab: parallel numa

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/soak.sh
. "$(dirname "$0")/lib/soak.sh"

# Dealt in shuffled rounds. Those that leave the channels up are the cheapest,
# and come more often.
DECK=(cable_pull relogin unannounced_relogin relogin_in_stall abort relogin_in_abort acl_removed
      sessions_closed target_disabled lun_reset{,} reset_in_stall lun_unmapped{,} lun_added{,}
      backend_errors{,} backend_stall{,} adapter_stall{,})

# roll LIMIT: set ROLL to a number below it. Subshells would reseed RANDOM.
roll()
{
	state=$(((state * 1103515245 + 12345) & 0x7fffffff))
	ROLL=$(((state >> 8) % $1))
}

# Up to a tenth of a second.
moment()
{
	roll 100
	printf -v ROLL 0.%03d "$ROLL"
	pause "$ROLL"
}

# A reset fails if it meets the initiator's own recovery, which is as good.
reset()
{
	sg_reset --no-esc "$1" "$DISK" &> /dev/null || true
}

cable_pull()
{
	put "$SWIB/cable1" 0 && moment && put "$SWIB/cable1" 1 && opensm_sweep && ports_active &&
		reset --host
}

relogin()
{
	reset --host
}

unannounced_relogin()
{
	put "$SWIB/swib1/drop/dreq" 2 && reset --host && put "$SWIB/swib1/drop/dreq" 0
}

# in_stall COMMAND...: begin it while the backend holds writes.
in_stall()
{
	local pid

	dm suspend disk || return
	"$@" &
	pid=$!
	moment && moment && dm resume disk && wait "$pid"
}

relogin_in_stall()
{
	in_stall unannounced_relogin
}

lun_reset()
{
	reset --device
}

reset_in_stall()
{
	in_stall lun_reset
}

backend_stall()
{
	in_stall true
}

login_is_waiting()
{
	srpt_values channels channel state=fencing
}

# If the initiator logs in anew, it has nothing left to abort. Its session's count
# then starts again, or the login waits for the stalled writes.
gave_up()
{
	login_is_waiting || { total sessions aborts && ((TOTAL != $1)); }
}

stall_until_abort()
{
	total sessions aborts && dm suspend disk && wait_for 60 gave_up "$TOTAL"
}

abort()
{
	stall_until_abort && dm resume disk
}

# login_arrived PID WRITES: it may get through only if the stall has caught no write.
login_arrived()
{
	login_is_waiting || { (($2 == 0)) && not kill -0 "$1"; }
}

relogin_in_abort()
{
	local pid stalled

	stall_until_abort && read -r _ stalled < "/sys/block/${DISK##*/}/inflight" || return
	relogin &
	pid=$!
	wait_for 60 login_arrived "$pid" "$stalled" && dm resume disk && wait "$pid"
}

acl_removed()
{
	acl_remove "$acl" && moment && acl_add "$acl" 0
}

sessions_closed()
{
	put "$TPG/acls/$acl/close_sessions" 1
}

target_disabled()
{
	target_disable && moment && target_enable
}

lun_unmapped()
{
	rm "$TPG/acls/$acl/lun_0/lun" && moment && ln -s "$TPG/lun/lun_0" "$TPG/acls/$acl/lun_0/lun"
}

# Or removed again. Either raises a unit attention on the busy LUN.
lun_added()
{
	local dir=$TPG/acls/$acl/lun_1

	if [[ -d $dir ]]; then
		remove_with_links "$dir"
	else
		mkdir "$dir" && ln -s "$TPG/lun/lun_1" "$dir/lun"
	fi
}

backend_errors()
{
	dm load disk --table '0 16384 error' && dm resume disk &&
		dm load disk --table "$DM_TABLE" && dm resume disk
}

adapter_stall()
{
	put "$SWIB/swib0/stall" all && moment && put "$SWIB/swib0/stall" none
}

start_writer()
{
	mkfifo "$TMPDIR"/{ask,answer} || return
	soak-writer "$DISK" /dev/ram0 "$seed" < "$TMPDIR/ask" > "$TMPDIR/answer" &
	writer=$!
	exec {ask}> "$TMPDIR/ask" {answer}< "$TMPDIR/answer"
	rm "$TMPDIR"/{ask,answer} && writes_go_on
}

writes_go_on()
{
	echo >&"$ask"
	read -r -t $((120 * SRPT_TEST_SLOWDOWN)) -u "$answer" writes failures ||
		fail "the writer is stuck or has ended; channels: $(< /proc/driver/ib_srpt/channels)"
}

stop_writer()
{
	exec {ask}>&- {answer}<&-
	wait "$writer"
}

soak()
{
	local n left=() fault

	for ((n = 1; n <= faults; n++)); do
		((${#left[@]})) || left=("${DECK[@]}")
		roll ${#left[@]}
		fault=${left[ROLL]}
		left=("${left[@]:0:ROLL}" "${left[@]:ROLL+1}")
		echo "<7>soak: fault $n: $fault" > /dev/kmsg
		"$fault" && writes_go_on || fail "at fault $n, $fault, with seed $seed" || return
		((n % 50 && n < faults)) ||
			note "$n faults: $writes writes acknowledged, $failures requests failed"
	done
}

# A lost link sets the initiator's reconnect timer, and a host reset leaves it running.
abort_meets_reconnect()
{
	cable_pull && abort && writes_go_on
}

read_until_told()
{
	until [[ -e $TMPDIR/enough ]]; do
		dd if="$DISK" of=/dev/null bs=4k count=256 iflag=direct status=none 2> /dev/null
	done
	rm "$TMPDIR/enough"
}

# Now and then a stall finds every thread of the writer verifying.
stall_holds_only_reads()
{
	local reader

	kill -STOP "$writer" || return
	read_until_told &
	reader=$!
	pause 0.5 && relogin_in_abort && touch "$TMPDIR/enough" && wait "$reader" &&
		kill -CONT "$writer" && writes_go_on
}

writer_notices_a_loss()
{
	start_writer 2> "$TMPDIR/errors" && kill -STOP "$writer" &&
		dd if=/dev/zero of=/dev/ram0 bs=1M count=2 oflag=direct status=none &&
		kill -CONT "$writer" && not stop_writer && contains "$(< "$TMPDIR/errors")" "lost write"
}

must soak_options ${#DECK[@]}
state=$seed
trap '' PIPE

must quiet_console
must ib_up
must put "$SWIB/retry_ms" 50
must target_load
must backstore_mapped disk
must backstore_ramdisk spare 1
must target_export disk
must lun_add 1 spare
acl=$(initiator_id)
# No key expires, so an RDMA READ that comes too late fetches data for the writer to find.
must initiator_load never_register=1 register_always=0
must srp_login_ib ch_count=2,queue_size=16,cmd_sg_entries=40
must srp_disks
must rport_set reconnect_delay=1 fast_io_fail_tmo=5
# Commands that a LUN reset takes get no answer, and wait for this.
must put "/sys/block/${DISK##*/}/queue/io_timeout" 1000
must start_writer

check "writes go on after each of $faults faults" soak || finish
check "and after a stall that the initiator reconnects into" abort_meets_reconnect || finish
check "and after a login into a stall that holds only reads" stall_holds_only_reads || finish
check "every acknowledged write is on the disk and on its backing device" stop_writer
check "the initiator ends up with all its credits" wait_for 30 credits_are_home
check "the writer would have noticed a lost write" writer_notices_a_loss
check "the module unloads" unloads_cleanly
finish
