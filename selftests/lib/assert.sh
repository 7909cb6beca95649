# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Assertions for shell tests, on the host and in guests. Each returns non-zero,
# after saying why, when it does not hold.

# note TEXT: print a diagnostic, which may have several lines.
note()
{
	local text=$*

	echo "# ${text//$'\n'/$'\n# '}" >&2
}

# fail REASON: say why, and return 1.
fail()
{
	note "$@"
	return 1
}

# equal GOT EXPECTED [WHAT]
equal()
{
	[[ $1 == "$2" ]] || fail "${3:-value}: got '$1', expected '$2'"
}

# differs GOT OTHER: neither may be empty, as the output of a failed command is.
differs()
{
	[[ $1 && $2 && $1 != "$2" ]] || fail "'$1' and '$2' are not two different values"
}

# contains TEXT PART: an empty PART would be in any text, so it fails.
contains()
{
	[[ $2 && $1 == *"$2"* ]] || fail "no '$2' in: $1"
}

# lacks TEXT PART: an empty TEXT would lack anything, so it fails.
lacks()
{
	[[ $1 && $1 != *"$2"* ]] || fail "expected some text without '$2', got: $1"
}

# capture VARIABLE COMMAND...: keep its output for a later comparison. It fails if
# there is none, since two empty values would be equal.
capture()
{
	local -n capture_into=$1

	capture_into=$("${@:2}") || fail "failed: ${*:2}" || return
	[[ $capture_into ]] || fail "no output from: ${*:2}"
}

# holds EXPRESSION: an arithmetic comparison, such as "$posts <= 10".
holds()
{
	(($1)) || fail "not true: $1"
}

# not COMMAND...: COMMAND runs, and answers no. Unlike with "!", it is a failure
# if the command is missing, times out or is killed, or if grep, cmp or diff cannot
# read a file.
not()
{
	local not_status=0 not_highest=123

	[[ $1 != @(grep|cmp|diff|test) ]] || not_highest=1
	"$@" || not_status=$?
	((not_status)) || return 1
	((not_status <= not_highest)) || fail "no answer, but exit status $not_status: $*"
}

# quietly COMMAND...: show its output only if it fails.
quietly()
{
	local output

	output=$("$@" 2>&1) || fail "$1 failed: $output"
}
