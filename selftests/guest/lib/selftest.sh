# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For the tests of "srptctl selftest". It brings in io.sh and ctl.sh.

# shellcheck source=selftests/guest/lib/io.sh
. "$SRPT_TOP/selftests/guest/lib/io.sh"
# shellcheck source=selftests/guest/lib/ctl.sh
. "$SRPT_TOP/selftests/guest/lib/ctl.sh"

# No step of a sound adapter may time out, however slow the guest is.
PATIENCE=--timeout=300

# scratch_count_is COUNT: so many scratch targets, ramdisks and logins to them.
scratch_count_is()
{
	local targets=("$SRPT"/0x*73656c6674657374) hbas=("$LIO"/core/rd_mcp_999*) file id logins=0

	for file in /sys/class/scsi_host/*/ioc_guid; do
		read -r id < "$file" && [[ $id == 0x73656c6674657374 ]] && ((++logins))
	done
	equal "${#targets[@]} ${#hbas[@]} $logins" "$1 $1 $1" "scratch targets, ramdisks and logins"
}

# selftest_exits CODE [ARGUMENT...]: and leaves nothing behind. Sets OUT.
selftest_exits()
{
	ctl_exits "$1" selftest "$PATIENCE" "${@:2}" && scratch_count_is 0
}

# selftest_start PORT: return once it does I/O. Sets VERB to its process, and SCRATCH to its TPG.
selftest_start()
{
	srptctl selftest "$PATIENCE" --port "$1" &> "$TMPDIR/verb" &
	VERB=$!
	wait_for 300 scratch_is_written || return
	SCRATCH=$SRPT/${VALUES[0]}/tpgt_1
}

scratch_is_written()
{
	local targets=("$SRPT"/0x*73656c6674657374)

	((${#targets[@]})) && total_above 0 sessions writes "target=${targets[0]##*/}" &&
		srpt_values sessions target "target=${targets[0]##*/}"
}

# selftest_ends CODE: wait for the one that was started. Sets OUT.
selftest_ends()
{
	local status=0

	wait "$VERB" 2> /dev/null || status=$?
	OUT=$(< "$TMPDIR/verb")
	equal "$status" "$1" "exit code after '$OUT'"
}
