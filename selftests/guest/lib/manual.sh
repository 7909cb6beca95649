# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the manual's examples as they are written, but for large sizes and the names of
# adapters and of the initiator's disk. What the manual shows of their output must appear.

shopt -s extglob

# blocks PAGE HEADING: set LINES to the indented lines of that section.
blocks()
{
	local line previous='' heading=''

	LINES=()
	while IFS= read -r line; do
		[[ $line != @(===|---)* ]] || heading=$previous
		previous=$line
		[[ $heading != "$2" || $line != '   '* ]] || LINES+=("${line:3}")
	done < "$SRPT_TOP/Documentation/$1.rst"
	((${#LINES[@]})) || fail "$1 has no example under \"$2\""
}

# shows LINE: OUT has it, with any text for "..." and any width of columns.
shows()
{
	local rest=${1//+( )/ } text=$OUT part

	while [[ $text == *'  '* ]]; do
		text=${text//  / }
	done
	while [[ $rest ]]; do
		part=${rest%%...*} rest=${rest:${#part}+3}
		[[ $text == *"$part"* ]] || fail "no '$1' in: $OUT" || return
		text=${text#*"$part"}
	done
}

# follow PAGE HEADING
follow()
{
	local line disk=${DISK-}

	blocks "$@" || return
	for line in "${LINES[@]}"; do
		line=${line//mlx5_/swib} line=${line//sdX/${disk##*/}}
		line=${line//100G/32M} line=${line//200G/64M}
		if [[ $line == ?(target|initiator)'# '* ]]; then
			OUT=$(eval "${line#*# }" 2>&1) || fail "$line: $OUT" || return
		else
			shows "$line" || return
		fi
	done
}
