#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# ACLs over RoCE: each kind admits its host and refuses another.
#
#	target 192.0.2.1	hosts 192.0.2.2, 192.0.2.130
#	       2001:db8::1	      2001:db8::2, 2001:db8::1:2
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

OTHER_IP=192.0.2.130
OTHER_IP6=2001:db8::1:2
GROUP=0x000000000000000000000000000000aa
GROUP2=0x000000000000000000000000000000bb

# from ADDRESS [EXTENSION]
from()
{
	if [[ $1 == *:* ]]; then
		login_by "[$TARGET_IP6]" "src=[$1],initiator_ext=${2:-0}"
	else
		login_by "=$TARGET_IP:" "src=$1,initiator_ext=${2:-0}"
	fi
}

# with_acl NAME 'ATTRIBUTE=VALUE...' COMMAND...
with_acl()
{
	local acl=$TPG/acls/$1 status

	mkdir "$acl" || return
	# shellcheck disable=SC2086
	attribs "$acl" $2 && "${@:3}"
	status=$?
	rmdir "$acl" && return "$status"
}

# tells_apart ACL 'HOST' CAUSE 'OTHER-HOST': hosts are arguments for "from".
tells_apart()
{
	# shellcheck disable=SC2086
	admitted "$1" from $2 && refused "$3" from $4
}

# kind NAME 'ATTRIBUTES' 'HOST' CAUSE 'OTHER-HOST'
kind()
{
	check "ACL $1${2:+ with $2} admits $3 and refuses $5" with_acl "$1" "$2" tells_apart "$1" "${@:3}"
}

bad_names()
{
	local name

	for name; do
		fails_with "Invalid argument" mkdir "$TPG/acls/$name" || return
	done
}

# same_acl NAME SPELLING...
same_acl()
{
	local name

	for name in "${@:2}"; do
		with_acl "$1" "" fails_with "File exists" mkdir "$TPG/acls/$name" || return
	done
}

# wins ACL: it is the one chosen, and then goes.
wins()
{
	admitted "$1" from "$INITIATOR_IP" && rmdir "$TPG/acls/$1"
}

# closes COMMAND...: it ends the session from INITIATOR_IP, and not the other.
closes()
{
	from "$INITIATOR_IP" && live_sessions 2 && "$@" && live_sessions 1 &&
		live_sessions 1 "session=$BYSTANDER" && srp_logout
}

must rxe_up
must ip -batch - << END
address add $OTHER_IP/24 dev lab0
address add $OTHER_IP6/64 dev lab0 nodad
END
must target_load
must named_create 0x200601045300030b00045381300030b2 \
	"portals=$TARGET_IP:$RDMA_PORT,[$TARGET_IP6]:$RDMA_PORT"
ID=$(initiator_id)
GUID=$(port_guid rxe0)
BARE=${ID#0x}

check "a new target admits nobody" refused no_acl from $INITIATOR_IP
kind "$ID" "" $INITIATOR_IP no_acl "$INITIATOR_IP 1"
kind "${BARE^^}" "" $INITIATOR_IP no_acl "$INITIATOR_IP 1"
kind $INITIATOR_IP "" $INITIATOR_IP no_acl $OTHER_IP
kind $INITIATOR_IP6 "" $INITIATOR_IP6 no_acl $OTHER_IP6
kind 2001:0db8:0000:0000:0000:0000:0000:0002 "" $INITIATOR_IP6 no_acl $OTHER_IP6
kind $GROUP "match=source source=192.0.2.0/25" "$INITIATOR_IP 7" no_acl $OTHER_IP
kind $GROUP "match=source source=198.51.100.7,2001:db8::/112" $INITIATOR_IP6 no_acl $OTHER_IP6
kind $GROUP "match=source source=::/0" $INITIATOR_IP6 no_acl $INITIATOR_IP
kind "$ID" "source=$INITIATOR_IP" $INITIATOR_IP wrong_source $OTHER_IP
kind "0x$GUID" "match=guid source=$INITIATOR_IP" "$INITIATOR_IP 7" wrong_source $OTHER_IP
check "the target's own address admits nobody" \
	with_acl $TARGET_IP "" refused no_acl from $INITIATOR_IP
check "nor does its IPv6 address" with_acl $TARGET_IP6 "" refused no_acl from $INITIATOR_IP6
check "nor match=source with no source" \
	with_acl "$ID" match=source refused wrong_source from $INITIATOR_IP

check "names that no host could match are refused" bad_names host1 0x1234 "${ID}00" "${ID%?}" \
	192.0.2 192.0.2.256 192.0.2.2:5555 0011:2233:4455 iqn.2003-01.org.example:host
check "so are addresses that no host can have" bad_names 0.0.0.0 :: 224.0.0.1 ff02::1 \
	0000:0000:0000:0000
check "a port ID cannot have two ACLs" same_acl "$ID" "$BARE" "0X${BARE^^}"
check "nor can an address" same_acl $INITIATOR_IP6 2001:DB8:0::2 "[$INITIATOR_IP6]"
check "an address has no GUID to match" \
	with_acl $INITIATOR_IP "" refuses "$TPG/acls/$INITIATOR_IP/attrib/match" guid

# Made in the order that would give the wrong answers.
BY_GUID=$(initiator_id 1 ff)
TWIN=0x000000000000000000000000000000cc
must mkdir "$TPG/acls"/{$GROUP,$TWIN,$GROUP2,$INITIATOR_IP,"$BY_GUID","$ID"}
must attribs "$TPG/acls/$GROUP" match=source source=192.0.0.0/16
must attribs "$TPG/acls/$TWIN" match=source source=192.0.2.0/24
must attribs "$TPG/acls/$GROUP2" match=source source=192.0.2.0/24
must attribs "$TPG/acls/$BY_GUID" match=guid
check "a port ID comes first" wins "$ID"
check "then a GUID" wins "$BY_GUID"
check "then the longest prefix" wins $INITIATOR_IP
check "of equals, the first by name, whichever is older" wins $GROUP2

must from $OTHER_IP 1
BYSTANDER=$(srpt_get sessions session state=live)
must attribs "$TPG/acls/$GROUP" source=198.51.100.0/24
check "narrowing a source closes only the sessions that it leaves out" \
	closes attribs "$TPG/acls/$TWIN" source=$OTHER_IP
must mkdir "$TPG/acls/$ID"
check "so does changing what is matched" closes attribs "$TPG/acls/$ID" match=source
must attribs "$TPG/acls/$ID" match=port_id
check "removing an ACL closes its sessions" closes rmdir "$TPG/acls/$ID"
finish
