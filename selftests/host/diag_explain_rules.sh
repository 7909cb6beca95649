#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The rules of srptctl explain: each pattern has a sample that gives its finding, and
# each message in the kernel's initiator, transport class and target has a rule.
# shellcheck disable=SC2317

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

# This runs the tool hundreds of times. diag_explain.sh runs the samples under ASan.
SRPTCTL=build/tools/srptctl
RULES=(tools/explain/rules/*.rules)

# samples FILE: print the ID, the role, the start of the title and the text of each.
samples()
{
	awk -F '\t' -v file="$1" '
		/^[a-z]/ {
			split($0, word, " ")
			id = word[1]; sub("/.*", "", id); title = ""
			if (word[2] && !role[id]) role[id] = word[2]
		}
		$2 == "title" { title = $3; sub(/[[{].*/, "", title) }
		$2 == "sample" && FILENAME == file { print id "\t" role[id] "\t:" title "\t" $3 }
	' "${RULES[@]}"
}

samples_give_their_findings()
{
	local id role title text output count=0 status=0

	while IFS=$'\t' read -r id role title text; do
		output=$("$SRPTCTL" explain --verbose <<< "$text" 2>&1)
		((++count))
		if [[ $role == @(context|unknown) ]]; then
			[[ $output == @(*'nothing recognised'*|'Nothing is wrong'*) ]]
		else
			[[ $output == *": ${title#:}"*" [$id]"* ]]
		fi || fail "no $id for '$text': $output" || status=1
	done < <(samples "$1")
	holds "$count > 0" && return $status
}

# none AWK-PROGRAM: it prints what is wrong with the rules, and must print nothing.
none()
{
	local found

	found=$(awk -F '\t' "$1" "${RULES[@]}") && equal "$found" "" mistakes
}

# classified FILE PREFIX LEAST: explain knows each message of this kernel file, of which
# there are at least so many.
classified()
{
	local messages message status=0

	mapfile -t messages < <(selftests/explain/formats "$2" "$SOURCE/drivers/$1")
	for message in "${messages[@]}"; do
		"$SRPTCTL" explain <<< "$message" &> /dev/null ||
			fail "no rule knows: $message" || status=1
	done
	note "${#messages[@]} messages"
	holds "${#messages[@]} >= $3" && return $status
}

# ids: the IDs of the findings in standard input, each once.
ids()
{
	"$SRPTCTL" explain --json 2> /dev/null | jq -r '[.findings[].id] | unique | join(" ")'
}

# A message of this driver may be unknown, but no rule for another program may match it.
own_messages_are_not_misread()
{
	local messages found id

	messages=$(selftests/explain/formats 'ib_srpt: ' drivers/*.c drivers/*/*.c) &&
		holds "$(wc -l <<< "$messages") >= 25" && found=$(ids <<< "$messages") &&
		[[ $found == *srpt-ng-setting* ]] || fail "they were not read: ${found-}" || return
	for id in $found; do
		[[ $id == @(srpt-ng-*|listen-failed|adapter-unusable) ]] ||
			fail "read as $id: $("$SRPTCTL" explain --verbose <<< "$messages" | grep -A 3 -F "[$id]")" ||
			return
	done
}

# causes_are_known CLASS WORDS ID: the log line of each cause of this class gives only this ID.
causes_are_known()
{
	local lines

	lines=$(sed -n "/\", SRPT_CLASS_$1,.*,\$/{n; s/^\t*\"//; s/\"\$//; s/{[a-z_]*}/7/g
		s/^/ib_srpt: $2 from 0x1 (192.0.2.2) to 0x2 on rxe0:1: /p}" drivers/wire/causes.c)
	equal "$(ids <<< "$lines")" "$3" "the findings"
}

# shellcheck disable=SC2016
{
	check "each pattern is followed by a sample" none '
		pattern && $2 != "sample" { print pattern }
		{ pattern = $2 == "match" ? $3 : "" }'
	check "patterns are in lower case" none '$2 == "match" && $3 ~ /[A-Z]/'
	check "rules refer only to keys, IDs and topics that exist" none '
		/^[a-z]/ { split($0, word, " "); known[word[1]]; sub("/.*", "", word[1]); known[word[1]] }
		$2 == "about" { known[$3] }
		$2 ~ /^(explains|ends|when)$/ { gsub("!", ""); for (i = split($3, word, " "); i; i--) used[word[i]] }
		END { for (name in used) if (!(name in known) && name !~ /^(-|recovered|repeated)$/) print name }'
}
for file in "${RULES[@]}"; do
	if grep -q $'^\tmatch' "$file"; then
		check "the samples of ${file##*/}" samples_give_their_findings "$file"
	fi
done

check "this driver's messages are not taken for another program's" own_messages_are_not_misread
check "its refusals are known" causes_are_known REFUSED 'refused login' srpt-ng-refused
check "and its failed logins" causes_are_known FAILED 'login failed' srpt-ng-failed
check "and its lost channels" causes_are_known LOST 'lost channel' srpt-ng-lost

must capture SOURCE selftests/lab/source
check "every message of ib_srp is classified" classified infiniband/ulp/srp/ib_srp.c 'ib_srp: ' 90
check "every message of the transport class is" classified scsi/scsi_transport_srp.c '' 3
check "every message of the kernel's target is" classified infiniband/ulp/srpt/ib_srpt.c 'ib_srpt ' 70
finish
