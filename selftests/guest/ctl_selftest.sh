#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "srptctl selftest" on sound adapters: on a new machine, beside a target that is in use,
# and when it is interrupted or killed.
# shellcheck disable=SC2317,SC2016

# shellcheck source=selftests/guest/lib/selftest.sh
. "$(dirname "$0")/lib/selftest.sh"

# answers FILTER EXPECTED: about the JSON in OUT, which follows the lines on standard error.
answers()
{
	equal "$(jq -c "$1" <<< "{${OUT#*\{}")" "$2" "$1"
}

# Prints all that the self-test must leave as it is.
state()
{
	snapshot && cat $CONF /var/lib/srpt-ng/* && echo $CONF* /sys/class/scsi_device/* &&
		srpt_values channels channel state=live && echo "${VALUES[*]}"
}

unchanged()
{
	state | quietly diff "$TMPDIR/state" -
}

# The processes of the verb that was started: its job, and itself.
signal_all()
{
	local job

	read -r job _ < <(pgrep -d " " -P "$VERB")
	kill "-$1" "$job" "$VERB"
}

# Stopped first, or one would start to clean up when it sees the other die.
kill_all()
{
	signal_all STOP && signal_all KILL
}

is_not_discovered()
{
	local found

	capture found ibsrpdm -c -d "$(umad_of swib1)" && lacks "$found" 73656c6674657374
}

# Even with the right port ID, from the other end of the cable.
admits_no_other_port()
{
	local acls=("$SCRATCH"/acls/*) id

	id=${acls[0]##*/0x}
	not srp_login "$(< "$SCRATCH/login_info"),initiator_ext=${id:0:16}" 2> /dev/null &&
		srpt_count_is 1 journal event=refused &&
		file_is "${acls[0]}/attrib/source" "0x$(port_guid swib0)"
}

is_no_block_device()
{
	matches 1 '/sys/class/scsi_device/*:49663/device/scsi_generic/*' && matches 1 '/sys/block/sd*'
}

is_not_saved()
{
	ctl save - && lacks "$OUT" selftest && ctl_says "Nothing to change" apply &&
		ctl save && scratch_count_is 1
}

must ctl_begin
must rxe_up
check "soft-RoCE passes on a machine that has loaded nothing" \
	eval 'selftest_exits 0 && said "rxe0:1 (roce): passed" max_it_iu= "1 of 1 active port passed"'
check "and the driver can be unloaded again" rmmod ib_srpt
check "no file was made" matches 0 "$CONF* /var/lib/srpt-ng/*"

must ip -batch - <<< $'address flush dev lab0 scope global\naddress add 2001:db8::1/64 dev lab0 nodad'
must ip link add bare up type dummy
must defer ip link delete bare
must rdma link add rxe1 type rxe netdev bare
must ib_up
check "all ports at once: one is without an address" selftest_exits 3 --json
check "InfiniBand and RoCE over IPv6 pass" answers '[.ports[] | .name + " " + .result]' \
	'["rxe0:1 passed","rxe1:1 no-address","swib0:1 passed","swib0:2 inactive","swib1:1 passed","swib1:2 inactive"]'
check "each with every step" answers '[.ports[2].steps[] | select(.passed).name] | join(" ")' \
	'"setup login scan io idle reset logout cleanup"'
check "and with its numbers" answers '.ports[2] | [.negotiated.channels, .negotiated.queue_depth,
	.negotiated.max_sge, .verified.largest_bytes, .verified.bytes > 16e6]' '[2,128,8,524288,true]'
check "the driver saw no fault" answers '[.findings[].id, .kernel_log[]]' '["selftest-no-address"]'
check "and the adapter no broken rule" equal "$(swib_counter swib0 misuses)" 0
check "a port that is asked for must be active" \
	eval 'selftest_exits 3 --port swib0:2 && said "[no-subnet-manager]"'
must soft_links_down

must truncate -s 4M "$TMPDIR/disk"
must ctl export "$TMPDIR/disk" --port swib0:1 --allow "$(port_guid swib1)" --save
must srp_login_ib
must srp_disks
must new_block "$TMPDIR/block"
must write_block "$TMPDIR/block"
must eval 'state > "$TMPDIR/state"'

must selftest_start swib0:1
must signal_all STOP
check "discovery does not list the scratch target" is_not_discovered
check "another port cannot log in" admits_no_other_port
check "the scratch disk is no block device" is_no_block_device
check "save and apply neither wait for it, nor store or remove it" is_not_saved
check "a second self-test leaves it alone" \
	eval 'ctl_exits 1 selftest --timeout 10 && said "another selftest" && scratch_count_is 1'
must signal_all CONT
check "it then passes beside a target that is in use" selftest_ends 0
check "which is as it was, with its session and its files" unchanged

must selftest_start swib0:1
must kill -TERM "$VERB"
check "an interruption is reported" eval 'selftest_ends 1 && said "swib0:1 (infiniband): interrupted"'
check "and cleaned up" unchanged

must selftest_start swib0:1
must kill -KILL "$VERB"
must selftest_ends 137
check "it cleans up when the verb alone is killed" wait_for 60 unchanged

must selftest_start swib0:1
must kill_all
must selftest_ends 137
check "when all of it is killed, what is left is not saved" is_not_saved
check "and the next run removes it" \
	eval 'selftest_exits 3 --port swib0:2 && said "removed what an earlier" && wait_for 30 unchanged'
check "the disk that was in use has its data" holds_block "$TMPDIR/block"

must selftest_start swib0:1
must kill_all
must selftest_ends 137
check "clear removes it too" eval 'ctl clear --yes && test ! -e $SRPT && backstores_are'
finish
