# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# For the tests of the log, the journal and the doctor.

# fits TEXT REGEX
fits()
{
	[[ $1 =~ $2 ]] || fail "nothing matches '$2' in: $1"
}

# refused LOGIN-COMMAND...
refused()
{
	not "$@" 2> /dev/null || fail "this got in: $*"
}

# driver_log [PART]: set LOG to the driver's lines since klog_mark that have PART.
driver_log()
{
	local line lines

	LOG=()
	mapfile -t lines <<< "$(klog)"
	[[ ${lines[0]} ]] || fail "the kernel log cannot be read back to the mark" || return
	for line in "${lines[@]}"; do
		[[ $line != "ib_srpt: "*"${1-}"* ]] || LOG+=("$line")
	done
}

# logged COUNT [PART]
logged()
{
	driver_log "${2-}" || return
	((${#LOG[@]} == $1)) ||
		fail "${#LOG[@]} lines with '${2-}', not $1:$(printf '\n%s' "${LOG[@]}")"
}

# last_command TEXT: set COMMAND to what follows the last "Run:".
last_command()
{
	contains "$1" "  Run:      " || return
	COMMAND=${1##*  Run:      }
	COMMAND=${COMMAND%%$'\n'*}
}

# sample NAME TEXT: keep output with the run's logs, for the manual to quote.
sample()
{
	echo "$2" > "/run/lab/sample-$1.txt"
}

# Starting jq costs more than a run of the doctor, so one process reads every report
# of a test. For each it prints the IDs, how many are problems, and how many lack advice.
start_report_reader()
{
	mkfifo "$TMPDIR"/{reports,summaries} || return
	exec {reports_fd}<> "$TMPDIR/reports" {summaries_fd}<> "$TMPDIR/summaries"
	jq --unbuffered --raw-input --raw-output 'try (fromjson | .findings | [
		(map(.id) | unique | join(" ")), (map(select(.level != "note")) | length),
		(map(select(.evidence == [] or (.level != "note" and .next == []))) | length)
		] | map(tostring) | join("|")) catch "no report"' <&"$reports_fd" >&"$summaries_fd" &
	disown $!
}

# doctor_finds IDS [ADDRESS]: exactly these findings, in any order. Sets REPORT to
# the JSON. Each must have evidence, and unless it is a note a next step.
doctor_finds()
{
	local status=0 ids problems lacking

	[[ ${reports_fd-} ]] || start_report_reader || return
	REPORT=$(srptctl doctor --json "${@:2}") || status=$?
	echo "${REPORT//$'\n'/}" >&"$reports_fd"
	IFS='|' read -r -t $((120 * SRPT_TEST_SLOWDOWN)) -u "$summaries_fd" ids problems lacking ||
		fail "jq did not answer" || return
	equal "$ids" "$1" findings || fail "${REPORT//$'\n'/}" || return
	equal "$status" $((problems ? 3 : 0)) "exit code" &&
		equal "$lacking" 0 "findings without evidence or a next step"
}

# doctor_says PART IDS [ADDRESS]
doctor_says()
{
	doctor_finds "${@:2}" && contains "$REPORT" "$1"
}

# doctor_cures ID: running that finding's command leaves nothing to find.
doctor_cures()
{
	local cure

	capture cure jq -e -r --arg id "$1" 'first(.findings[] | select(.id == $id) | .commands[0])' \
		<<< "$REPORT" && quietly eval "$cure" && wait_for 60 doctor_finds ''
}
