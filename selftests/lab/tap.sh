# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Judging one test program by its TAP output and exit status, on the host and
# in a guest. A result is the line "NAME pass|fail|skip PASSED FAILED SKIPPED".

# Anything in the kernel log that matches this fails the test.
# shellcheck disable=SC2034
KERNEL_REPORT='WARNING:|\bBUG[: ]|Oops|Kernel panic|general protection|UBSAN:|ODEBUG:|DMA-API: .*(device driver|cacheline)|INFO: (task .* blocked|.*detected.* stall|trying to register)|list_(add|del) corruption|refcount_t:|suspected memory leak|unregister_netdevice: waiting|swib[01]: misuse:'

judge_begin()
{
	judge_passed=0 judge_failed=0 judge_skipped=0 judge_plan=
}

# judge_line LINE: count it, and print it nested in the runner's own TAP.
judge_line()
{
	case $1 in
	'not ok'*)		((++judge_failed)) ;;
	'ok '*'# SKIP'*)	((++judge_skipped)) ;;
	'ok '*)			((++judge_passed)) ;;
	1..[0-9]*)		judge_plan=${1#1..} judge_plan=${judge_plan%% *} ;;
	esac
	printf '# %s\n' "$1"
}

# judge_end NUMBER NAME STATUS [PROBLEM]: print the test's TAP line and set
# judge_result. Return 1 if the test failed.
judge_end()
{
	local number=$1 name=$2 status=$3 problem=${4-} verdict=pass
	local ran=$((judge_passed + judge_failed + judge_skipped))

	if [[ $problem ]]; then
		:
	elif ((judge_failed)); then
		problem="$judge_failed of $ran failed"
	elif ((status != 0 && status != 4)); then
		problem="exit status $status"
	elif [[ $judge_plan != "$ran" ]]; then
		problem="planned ${judge_plan:-nothing}, ran $ran"
	elif ((status == 0 && ran == 0)); then
		problem="checked nothing"
	fi

	if [[ $problem ]]; then
		verdict=fail
		((judge_failed)) || judge_failed=1
		echo "not ok $number $name # $problem"
	elif ((judge_passed == 0)); then
		verdict=skip
		((judge_skipped)) || judge_skipped=1
		echo "ok $number $name # SKIP"
	else
		echo "ok $number $name"
	fi
	judge_result="$name $verdict $judge_passed $judge_failed $judge_skipped"
	[[ $verdict != fail ]]
}

# totals FILE...: sum up results. Return 1 if any failed, or none passed.
totals()
{
	awk '{ passed += $3; failed += $4; skipped += $5 }
	     $2 == "fail" { print "# FAILED: " $1 }
	     END {
		printf "%s%d passed, %d failed, %d skipped\n", prefix, passed, failed, skipped
		exit failed || !passed
	     }' prefix="${TOTALS_PREFIX-}" "$@"
}
