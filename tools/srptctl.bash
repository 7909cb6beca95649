# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for srptctl. Verbs, options and operands come from its help,
# and the names of objects from its lists.

# _srptctl_column N ARGUMENT...: print that column of a list, one cell a line.
_srptctl_column()
{
	"$program" "${@:2}" 2> /dev/null |
		awk -F '  +' -v n="$1" 'NR > 1 && NF > 1 && $n != "-" { print $n }'
}

# _srptctl_values KIND: print what can stand for a word of the help.
_srptctl_values()
{
	case $1 in
	TARGET)		_srptctl_column 1 target list; _srptctl_column 2 target list; echo all ;;
	BACKSTORE | NAME | LUN | DISK)	_srptctl_column 1 backstore list ;;
	*HOST*)		_srptctl_column 1 host list; _srptctl_column 1 group list
			_srptctl_column 3 acl list ;;
	GROUP)		_srptctl_column 2 alua list; _srptctl_column 1 group list ;;
	PORT)		_srptctl_column 1 ports ;;
	AREA)		printf '%s\n' cm login discovery tmf all ;;
	TABLE)		printf '%s\n' disk host ;;
	COLUMN)		printf '%s\n' name iops read write inflight latency wait backend transfer p99 \
				errors limit ;;
	TYPE)		printf '%s\n' block file ramdisk ;;
	RESOURCE)	compgen -G '/etc/srpt-ng.d/*.conf' | sed 's|.*/||; s/\.conf$//' ;;
	SHARING)	printf '%s\n' none uncoordinated ;;
	*FILE*NAME)	_srptctl_column 1 backstore list ;;
	esac
}

# _srptctl_kind HELP WORD...: print the help's name for what follows these words.
_srptctl_kind()
{
	local help=$1 usage=${1%%$'\n'*} word operands kind='' place=0

	shift
	for word; do
		if [[ $kind ]]; then
			kind=
		elif [[ $word != -* ]]; then
			((++place))
		elif [[ $help =~ $'\n  '"$word "([^ ]+) ]]; then
			kind=${BASH_REMATCH[1]}
		fi
	done
	read -r -a operands <<< "${usage#Usage: srptctl }"
	kind=${kind:-${operands[place]-}}
	echo "${kind//[][]/}"
}

_srptctl()
{
	local program=$1 typed=${COMP_LINE:0:COMP_POINT} words current help kind choice choices

	# Not COMP_WORDS, which splits GUIDs and port names at their colons.
	read -r -a words <<< "${typed#*[[:space:]]}_"
	current=${words[-1]%_}
	unset 'words[-1]'
	[[ ${words[0]-} != help ]] || words=("${words[@]:1}")
	COMPREPLY=()

	help=$("$program" help "${words[@]:0:2}" 2> /dev/null)
	if [[ $help == *'[VERB]'* && $current != -* ]]; then
		choices=$(awk -v n=$((${#words[@]} + 1)) '/^  [a-z]/ { print $n }' <<< "$help")
		((${#words[@]} < 2)) || choices=
	elif [[ $current == -* ]]; then
		((${#words[@]})) || help=$("$program" help status)$'\n  --version'
		choices=$(awk '/^  --/ { print $1 }' <<< "$help")$'\n--help'
	else
		kind=$(_srptctl_kind "$help" "${words[@]}")
		choices=$(_srptctl_values "$kind")
		[[ $kind != *FILE* && $kind != PATH ]] || compopt -o default 2> /dev/null
	fi

	# A label may hold anything, so it is quoted and never expanded.
	while IFS= read -r choice; do
		[[ $choice && $choice == "$current"* ]] || continue
		printf -v choice %q "${choice:${#current}-${#2}}"
		COMPREPLY+=("$choice")
	done < <(sort -u <<< "$choices")
}

complete -F _srptctl srptctl
