# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The software adapter's controls, which selftests/swib/control.c describes.

SWIB=/sys/kernel/debug/swib

# ports_active [PORT]: wait for both ends of that cable.
ports_active()
{
	wait_for 90 port_is swib0 "${1:-1}" ACTIVE && wait_for 30 port_is swib1 "${1:-1}" ACTIVE
}

# swib_replace DEVICE [LIMIT=VALUE...]: exchange it for one with these limits,
# and otherwise the default ones. A subnet manager on it does not survive.
swib_replace()
{
	put "$SWIB/$1/present" 0 && put "$SWIB/$1/limits" "default ${*:2}" &&
		put "$SWIB/$1/present" 1
}

# swib_counter DEVICE NAME: print it.
swib_counter()
{
	local text

	text=$'\n'$(< "$SWIB/$1/counters")
	[[ $text =~ $'\n'$2=([0-9]+) ]] || fail "$1 has no counter $2" || return
	echo "${BASH_REMATCH[1]}"
}

# swib_holding DEVICE: true once "stall" has caught a send queue.
swib_holding()
{
	local count

	read -r count < "$SWIB/$1/stalled" && holds "$count > 0"
}
