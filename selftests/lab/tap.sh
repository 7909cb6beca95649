# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Judging one test program by its TAP output and exit status, on the host and
# in a guest. A file of results has these lines, where TEST is PLACE/NAME:
#
#   result TEST pass|fail|skip PASSED FAILED SKIPPED
#   skip TEST WHAT-AND-WHY		one for each skip that is counted
#   time TEST CPU-SECONDS

# Anything in the kernel log that matches this fails the test.
# shellcheck disable=SC2034
KERNEL_REPORT='WARNING:|\bBUG[: ]|Oops|Kernel panic|general protection|UBSAN:|ODEBUG:|DMA-API: .*(device driver|cacheline)|INFO: (task .* blocked|.*detected.* stall|trying to register)|list_(add|del) corruption|refcount_t:|suspected memory leak|unregister_netdevice: waiting|swib[01]: misuse:'

judge_begin()
{
	judge_passed=0 judge_failed=0 judge_skipped=0 judge_plan='' judge_skips=()
}

# judge_line LINE: count it, and print it nested in the runner's own TAP.
judge_line()
{
	case $1 in
	'not ok'*)		((++judge_failed)) ;;
	'ok '*'# SKIP'*)	((++judge_skipped)); judge_skips+=("${1#ok * }") ;;
	'1..0 # SKIP'*)		judge_plan=0; judge_skips+=("${1#* }") ;;
	'ok '*)			((++judge_passed)) ;;
	1..[0-9]*)		judge_plan=${1#1..} judge_plan=${judge_plan%% *} ;;
	esac
	printf '# %s\n' "$1"
}

# judge_end NUMBER PLACE/NAME STATUS [PROBLEM]: print the test's TAP line, and set
# judge_result to its lines for a file of results. Return 1 if the test failed.
judge_end()
{
	local number=$1 name=${2#*/} status=$3 problem=${4-} verdict=pass skip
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
	elif ((ran == 0 && ${#judge_skips[@]} == 0)); then
		problem="skipped without a reason"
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
	judge_result="result $2 $verdict $judge_passed $judge_failed $judge_skipped"
	for skip in "${judge_skips[@]}"; do
		judge_result+=$'\n'"skip $2 $skip"
	done
	[[ $verdict != fail ]]
}

# skip_result PLACE/NAME REASON: print the result of a test that is left out.
skip_result()
{
	printf '%s\n' "result $1 skip 0 0 1" "skip $1 $2"
}

# totals FILE...: name the skips and failures, and sum up. Return 1 if any test failed,
# or none passed.
totals()
{
	awk '$1 == "skip" { sub(/# SKIP */, "-- "); $1 = "# SKIPPED:"; $2 = $2 ":"; print }
	     $1 != "result" || $2 ~ /\/guest-of-/ && seen[$2]++ { next }
	     { passed += $4; failed += $5; skipped += $6 }
	     $3 == "fail" { failures = failures "# FAILED: " $2 "\n" }
	     END {
		printf "%s%s%d passed, %d failed, %d skipped\n", failures, prefix, passed, failed, skipped
		exit failed || !passed
	     }' prefix="${TOTALS_PREFIX-}" "$@"
}
