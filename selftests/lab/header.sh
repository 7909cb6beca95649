# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Reading the "# lab:" lines of a guest test, which "run --help" describes. It follows
# host.sh.

declare -A needs excluded

# exclude FILE only|not KERNELS REASON
exclude()
{
	local name

	[[ $4 ]] || die "$1: say why, as in '# lab: $2 $3: REASON'"
	for name in ${3//,/ }; do
		is_kernel "$name" || die "$1: no kernel '$name': choose from ${KERNELS[*]}"
	done
	for name in "${KERNELS[@]}"; do
		if [[ ,$3, == *,$name,* ]]; then
			[[ $2 == only ]] || excluded[$name]=$4
		else
			[[ $2 == not ]] || excluded[$name]=$4
		fi
	done
}

# read_header FILE: set "needs" to what the test asks of its guest, and "excluded" to
# the reason for each kernel that cannot run it. Tests with the same "guest_kind" can
# share a boot.
read_header()
{
	local line lines word words

	needs=() excluded=() guest_kind=
	mapfile -t lines < "$1"
	for line in "${lines[@]}"; do
		[[ $line == '# lab: '* ]] || continue
		if [[ $line =~ ^'# lab: '(only|not)\ ([^ :]+):?\ *(.*)$ ]]; then
			exclude "$1" "${BASH_REMATCH[@]:1}"
			continue
		fi
		read -ra words <<< "${line#'# lab: '}"
		for word in "${words[@]}"; do
			case $word in
			timeout=* | cpus=* | memory=*)
				[[ ${word#*=} =~ ^[1-9][0-9]*$ ]] || die "$1: '$word' needs a number"
				needs[${word%%=*}]=${word#*=} ;;
			append=* | qemu=*)
				needs[${word%%=*}]+=" ${word#*=}" ;;
			parallel | numa | exact | track | alone | healthy)
				needs[$word]=1 ;;
			kernels=*)
				die "$1: an exclusion needs a reason: '# lab: only ${word#*=}: REASON'" ;;
			*)	die "$1: unknown word '$word' after '# lab:' (see selftests/lab/run --help)" ;;
			esac
		done
	done
	for word in cpus memory append qemu parallel numa exact track; do
		guest_kind+="${needs[$word]-}|"
	done
	guest_kind+=${needs[alone]:+$1}
}
