#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh -d DIR [-t SECONDS] [NAME...]
#
# Runs the fuzzers built in DIR and prints KTAP. Without -t each makes a short,
# seeded run from its starting inputs. With -t each runs that long from a
# random seed and keeps its corpus in DIR/corpus/ for the next time.
set -uo pipefail
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

src=$(dirname "$0")
dir=
seconds=

usage() {
	echo "usage: $0 -d DIR [-t SECONDS] [NAME...]" >&2
	exit 2
}

# copy_seeds NAME CORPUS
copy_seeds() {
	local seed

	for seed in "$src/seeds/$1"/*; do
		case $seed in
		*/\*) ;;
		*.hex) printf '%b' "$(sed -E 's/#.*//; s/ *([0-9a-f]{2}) */\\x\1/g' "$seed" |
			tr -d '\n')" >"$2/$(basename "$seed" .hex)" ;;
		*) cp "$seed" "$2/" ;;
		esac || return
	done
}

# fuzz NAME: leaves libFuzzer's output in DIR/NAME.log
fuzz() {
	local corpus=$dir/corpus/$1
	local args=(-timeout=60 -print_final_stats=1 "-artifact_prefix=$dir/$1-")

	if [[ $seconds ]]; then
		args+=("-max_total_time=$seconds")
	else
		corpus+=.short
		rm -rf "$corpus"
		args+=(-seed=1 -runs=100000 -max_total_time=3)
	fi
	if [[ -f $src/$1.dict ]]; then
		args+=("-dict=$src/$1.dict")
	fi
	mkdir -p "$corpus" && copy_seeds "$1" "$corpus" || return
	"$dir/$1_fuzz" "${args[@]}" "$corpus" >"$dir/$1.log" 2>&1 ||
		fail "$(tail -n 60 "$dir/$1.log")" || return
	note "$(sed -n 's/^stat::number_of_executed_units: *//p' "$dir/$1.log") inputs"
}

while getopts d:t: option; do
	case $option in
	d) dir=$OPTARG ;;
	t) seconds=$OPTARG ;;
	*) usage ;;
	esac
done
shift $((OPTIND - 1))
[[ $dir ]] || usage

if (($# == 0)); then
	for file in "$src"/*_fuzz.c; do
		set -- "$@" "$(basename "$file" _fuzz.c)"
	done
fi

for name; do
	check "fuzz $name" fuzz "$name"
done
finish
