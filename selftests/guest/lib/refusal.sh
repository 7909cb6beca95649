# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Provoking each refusal with the scripted initiator, and checking its three
# traces: the code on the wire, the journal's record and the log line. A test
# must stay within the log's burst of 32 lines.

# shellcheck source=selftests/guest/lib/scripted.sh
. "$SRPT_TOP/selftests/guest/lib/scripted.sh"

TARGET_ID=0x00000000000000a100112233445566a2

# refusal_target BACKSTORE-NAME [PORTAL]: open to one host, whose ID is HOST_ID.
refusal_target()
{
	HOST_ID=$(initiator_id)
	target_create $TARGET_ID && put "$TPG/attrib/ports" all &&
		put "$TPG/attrib/portals" "${2:-none}" && lun_add 0 "$1" && acl_add "$HOST_ID" &&
		target_enable && wait_for 30 scripted_path && no_channels
}

no_channels()
{
	wait_for 30 srpt_count_is 0 channels
}

# reported EVENT CAUSE FACT...: since klog_mark, the journal has one new record of
# CAUSE and the log has one line that says the same. A FACT is a KEY=VALUE of the
# record, or else a part of its text.
reported()
{
	local words='refused login' fact pairs=("event=$1" "cause=$2") line record key
	local -A field

	[[ $1 == refused ]] || words='login failed'
	for fact in "${@:3}"; do
		[[ ! $fact =~ ^[a-z_]+=[^\ ]+$ ]] || pairs+=("$fact")
	done
	srpt_records journal "${pairs[@]}" && ((${#RECORDS[@]})) ||
		fail "no record with ${pairs[*]} in: $(< /proc/driver/ib_srpt/journal)" || return
	record=" ${RECORDS[-1]}"
	for key in seq initiator peer target_id port text; do
		line=${record#*" $key="}
		[[ $key == text ]] || line=${line%% *}
		field[$key]=$line
	done
	holds "${field[seq]} > ${journal_seen:-0}" || return
	for fact in "${@:3}"; do
		[[ $fact =~ ^[a-z_]+=[^\ ]+$ ]] || contains "${field[text]}" "$fact" || return
	done

	line=$(klog | grep -F -e "${field[text]}" | sort -u)
	equal "$line" "ib_srpt: $words from ${field[initiator]} (${field[peer]}) to ${field[target_id]} on ${field[port]}: ${field[text]}" \
		"log line" && equal "${field[port]}" "$TARGET_DEV:1" port && journal_seen=${field[seq]}
}

# was_refused CAUSE CODE FACT...: ANSWER and the reports agree on that.
was_refused()
{
	contains "$ANSWER" "answer=rej cm_reason=${REJ_REASON:-28} code=$2" &&
		reported refused "$1" "code=$2" "${@:3}"
}

# refuses LOGIN-KEYS CAUSE CODE FACT...
refuses()
{
	klog_mark
	scripted_login "$1" && was_refused "${@:2}"
}

accepts()
{
	scripted_login "$@" && contains "$ANSWER" answer=rep && no_channels
}

# with FILE VALUE COMMAND...: run it while the attribute has that value.
with()
{
	local old status

	read -r old < "$1" && put "$1" "$2" || return
	"${@:3}"
	status=$?
	put "$1" "$old" && return $status
}

# login_behind NAME KEY=VALUE...: start a login; "answer_to NAME" collects it.
declare -A login_pid=()

login_behind()
{
	srp_script "$SRP_PATH" "${@:2}" > "$TMPDIR/$1.answer" &
	login_pid[$1]=$!
}

answer_to()
{
	wait "${login_pid[$1]}"
	ANSWER=$(< "$TMPDIR/$1.answer")
}

# beside_a_channel COMMAND...
beside_a_channel()
{
	local status

	login_behind first then=stay
	wait_for 30 srpt_count_is 1 channels state=live || return
	"$@"
	status=$?
	put "$TPG/acls/$HOST_ID/close_sessions" 1 && answer_to first && no_channels &&
		return $status
}

# What every transport can show.
check_common_refusals()
{
	local stranger=0x000000000000beef${HOST_ID:18} dir=$TARGET_ID/tpgt_1

	check "a proper login is accepted" accepts
	check "wrong opcode" refuses opcode=2 bad_opcode 0x00010000 got=2 expected=0 'opcode 0x02'
	check "reserved multichannel action" refuses flags=3 bad_action 0x00010000 got=3 'action 3'
	check "IU length too small" refuses iu_len=63 iu_too_small 0x00010000 got=63 expected=64 \
		'63 bytes' 64
	check "IU length too large" refuses iu_len=8277 iu_too_large 0x00010002 got=8277 \
		expected=8276 '8277 bytes' 8276 srp_max_req_size
	check "unknown target" refuses id_ext=a3 unknown_target 0x00010003 \
		target_id=0x00000000000000a300112233445566a2 target=- 00000000000000a3
	check "disabled target" with "$TPG/enable" 0 refuses '' disabled 0x00010001 \
		"initiator=$HOST_ID" target=$TARGET_ID "$dir/enable"
	check "no ACL" refuses initiator_ext=beef no_acl 0x00010003 "initiator=$stranger" \
		"$dir/acls/$stranger"
	check "ACL for another source" with "$TPG/acls/$HOST_ID/attrib/source" 192.0.2.99 \
		refuses '' wrong_source 0x00010003 "$dir/acls/$HOST_ID/attrib/source"
	check "the host's channel limit" with "$TPG/attrib/max_channels" 1 beside_a_channel \
		refuses flags=1 host_channel_limit 0x00010006 got=1 expected=1 \
		"$dir/attrib/max_channels"
	check "the module's channel limit" with /sys/module/ib_srpt/parameters/srpt_max_channels 1 \
		beside_a_channel refuses flags=1 channel_limit 0x00010006 got=1 expected=1 \
		srpt_max_channels
}

# fails_after_rep LOGIN-KEYS ACTION CAUSE FACT...
fails_after_rep()
{
	klog_mark
	scripted_login "$1" "then=$2" && contains "$ANSWER" answer=rep && no_channels &&
		reported failed "$3" code=- "${@:4}"
}

# What needs the CM's REQ, REP and RTU, which iWARP lacks.
check_handshake_failures()
{
	check "no responder resources" refuses responder_resources=0 no_read_resources 0x00010000 \
		got=0 expected=1 'offers 0 responder resources'
	check "a REJ after our REP" fails_after_rep responder_resources=7,iu_len=300 reject \
		rep_rejected got=28 'reason 28' 'REQ: responder resources 7' 'IU 300' \
		'REP: initiator depth 4'
	check "a REP that gets no answer" with "$TPG/attrib/peer_timeout_secs" 3 \
		fails_after_rep '' ignore rep_timeout 'no RTU'
}
