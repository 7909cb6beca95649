# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Resources and their shared disks. Source it after ctl.sh and conformance.sh.

CLUSTER=/sys/kernel/config/srpt_cluster
SERIAL=7d1c5b0e-3f6a-4c52-9e08-b4a1d2c3e5f7
RESOURCE=/etc/srpt-ng.d/san.conf
export SHARED_DISK=$CLUSTER/san/$SERIAL

# What srp_cases_shared can show with one machine.
SHARED_CASES=(a_reservation_holds_through_the_other_port_at_once
	preempt_and_abort_waits_for_the_victims_write_and_ends_its_others
	a_change_that_cannot_have_the_gate_is_busy_and_does_nothing
	a_command_at_the_gate_can_be_aborted_or_lose_its_channel
	of_two_full_queues_at_the_gate_one_is_aborted_and_one_served
	a_write_at_the_gate_does_not_follow_its_number_to_another_disk
	reserve_6_ends_on_a_reset_elsewhere_and_with_its_session
	request_sense_takes_a_unit_attention both_ports_report_the_same_groups
	of_racing_compares_one_wins a_compare_waits_for_one_that_is_stalled
	random_commands_get_the_answers_of_lio)
STRICT_CASES=(of_racing_compares_one_wins no_write_comes_between_the_halves_of_a_strict_compare)
MAKE_STRICT='s/sharing = /compare_and_write = "strict"; &/'

# resource_file SHARING STATE-DEVICE GUID KEYS-OF-ONE-TARGET KEYS-OF-THE-OTHER: the disk
# GATED and a ramdisk, for four hosts with that GUID.
resource_file()
{
	local ext acls=''

	for ext in 0 b c d; do
		acls+="\"0x000000000000000$ext$3\", "
	done
	mkdir -p "${RESOURCE%/*}" && cat > $RESOURCE <<- END
		version = 1;
		cluster = { name = "lab"; state_device = "$2"; };
		backstores = ({ name = "data"; path = "$GATED"; serial = "$SERIAL"; sharing = "$1"; },
		              { name = "ram"; type = "ramdisk"; size = 1M; });
		targets = ({ id = "0x200002045300001100045381300030b2"; port_number = 10; $4
		             luns = ("data", "ram"); acls = ($acls); },
		           { id = "0x200002045300001200045381300030b2"; port_number = 11; $5
		             luns = "data"; acls = ($acls); });
	END
}

# resource_tpg 1|2: print the folder of one of those targets.
resource_tpg()
{
	echo "$SRPT/0x200002045300001${1}00045381300030b2/tpgt_1"
}

# persist DISK OPTION...: a PERSISTENT RESERVE OUT, after any unit attentions.
persist()
{
	wait_for 30 quietly sg_persist --no-inquiry --read-keys "$1" &&
		quietly sg_persist --no-inquiry --out "${@:2}" "$1"
}

# is_shut_out DISK: a write gets a reservation conflict, for which sg3_utils exits with 24.
is_shut_out()
{
	wait_for 30 quietly sg_persist --no-inquiry --read-keys "$1" || return
	sg_raw --send=512 --infile=/dev/zero "$1" 2a 0 0 0 0 0 0 0 1 0 &> /dev/null
	equal $? 24 "the exit status of a write"
}

# Why libiscsi skips a test on a SCSI generic device, in Debian 12 and in Debian 13.
ISCSI_ONLY='only supported for iSCSI|Not an iSCSI device'

# libiscsi_passes DISK DISK: two paths to it. CUnit counts a test that is skipped as passed.
libiscsi_passes()
{
	local log=/run/lab/libiscsi.log ran failed tests=(PrinReadKeys PrinServiceactionRange
		PrinReportCapabilities ProutRegister ProutReserve ProutClear ProutPreempt
		MultipathIO.Simple MultipathIO.CompareAndWrite)

	iscsi-test-cu --dataloss --test "$(IFS=,; echo "${tests[*]/#/SCSI.}")" "$(sg_of "$1")" \
		"$(sg_of "$2")" &> $log
	read -r _ _ ran _ failed _ < <(grep '^ *tests ' $log)
	holds "$ran > 0" && equal "$failed" 0 "$(grep -B 3 FAILED $log)" &&
		equal "$(sed -n '/^Suite/,$p' $log | grep SKIPPED | grep -v -E "$ISCSI_ONLY")" "" "skips"
}

skip_iscsi_only()
{
	skip "$(grep -c -E "$ISCSI_ONLY" /run/lab/libiscsi.log) of libiscsi's tests" "they need iSCSI"
}
