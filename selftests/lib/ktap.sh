# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Test points for shell tests, on the kernel's ktap_helpers.sh.
#
#	must rxe_up			# a failure here ends the test
#	check "what should hold" some_function its arguments
#	skip "what else should hold" "why it cannot be tried here"
#	finish

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../../build/kselftest/ktap_helpers.sh" || {
	echo "The kernel's KTAP helpers are missing: run 'make build/kselftest'." >&2
	exit 1
}
# shellcheck source=selftests/lib/assert.sh
. "${BASH_SOURCE[0]%/*}/assert.sh"

# report KTAP-FUNCTION ARGUMENT...: print one result. The kernel's helpers expand
# patterns in their arguments, and assign to these three variables.
report()
{
	local - description result directive

	set -f
	((KTAP_TESTNO > 1)) || ktap_print_header
	"$@"
}

# check NAME COMMAND...: one test point, which passes if COMMAND succeeds.
check()
{
	if (($# > 1)) && "${@:2}"; then
		report ktap_test_pass "$1"
	else
		report ktap_test_fail "$1"
		return 1
	fi
}

# skip NAME REASON: a test point that cannot be tried here. ktap_test_skip() has
# no place for the reason.
skip()
{
	report __ktap_test ok "$1" "SKIP $2"
	((++KTAP_CNT_SKIP))
}

# check_unless REASON NAME COMMAND...: skip the point if REASON is not empty.
check_unless()
{
	if [[ $1 ]]; then
		skip "$2" "$1"
	else
		check "${@:2}"
	fi
}

# must COMMAND...: a step without which the rest of the test means nothing.
must()
{
	"$@" && return
	report ktap_test_fail "line ${BASH_LINENO[0]}: $*"
	finish
}

# skip_rest NAME REASON: end a test whose remaining points cannot be tried here.
skip_rest()
{
	skip "$@"
	finish
}

# The last line of every test. KTAP allows the plan to follow the results.
finish()
{
	ktap_set_plan $((KTAP_TESTNO - 1))
	if ((KTAP_CNT_PASS + KTAP_CNT_FAIL == 0)); then
		ktap_print_totals
		exit $((KTAP_CNT_SKIP ? KSFT_SKIP : KSFT_FAIL))
	fi
	ktap_finished
}
