#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# As many named targets as Device Management can list, and one more.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

# fill FORMAT COUNT: sets TPGS to one more than COUNT, the last still a port target.
fill()
{
	local i name

	TPGS=()
	for ((i = 1; i <= $2 + 1; i++)); do
		# shellcheck disable=SC2059
		printf -v name "$1" "$i"
		TPGS+=("$SRPT/$name/tpgt_1")
	done
	mkdir -p "${TPGS[@]}" || return
	for name in "${TPGS[@]:0:$2}"; do
		attribs "$name" ports=swib0:1 && put "$name/enable" 1 || return
	done
}

# past_the_limit COUNT WORDS
past_the_limit()
{
	klog_mark
	check "$1 are discovered" wait_for 30 discovers "$1"
	check "one more is refused" refuses "${TPGS[-1]}/attrib/ports" swib0:1 "No space left"
	check "with the limit in the log" klog_has "$2"
	must attribs "${TPGS[0]}" ports=auto
	check "until another makes room" attribs "${TPGS[-1]}" ports=swib0:1
	must rmdir "${TPGS[@]}" "${TPGS[@]%/*}"
}

must ib_up
must target_load
must fill 0x30000000%08x00045381300030b2 255
past_the_limit 255 "ioc_guid 0x00045381300030b2 has 255 targets"
must fill 0x300000000000000000045381%08x 254
past_the_limit 254 "254 ioc_guids are in use"
check "a port with no target withdraws from discovery" \
	srpt_count_is 1 ports port=swib0:1 discovery=off
finish
