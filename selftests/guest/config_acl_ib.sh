#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# ACLs on InfiniBand, the in-tree driver's spellings, and TPGs that share a port.
# The ports of swib1 stand for two hosts, one on each cable.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

GROUP=0x000000000000000000000000000000aa

# from PORT [EXTENSION]
from()
{
	login_by "${WAY[$1]}" "initiator_ext=${2:-0}" "$1"
}

# kind NAME [ATTRIBUTE=VALUE...]: host 1 gets in, with the extension that
# "srp_daemon -n" would give it, and host 2 does not.
kind()
{
	local status

	mkdir "$TPG/acls/$1" || return
	attribs "$TPG/acls/$1" "${@:2}" && admitted "$1" from 1 "$OWN" && refused no_acl from 2 "$OWN"
	status=$?
	rmdir "$TPG/acls/$1" && return "$status"
}

colons()
{
	echo "${1:0:4}:${1:4:4}:${1:8:4}:${1:12:4}"
}

# through TPG-NAME LOGIN-COMMAND...
through()
{
	"${@:2}" && live_sessions 1 "tpg=$1"
}

must ib_up
must opensm_start 2
must target_load
must named_create 0x200601045300030b00045381300030b2 ports=swib0:1,swib0:2
WAY=([1]="$(port_gid swib0 1)" [2]="$(port_gid swib0 2)")
OWN=$(port_guid swib0)
GUID=$(port_guid swib1)

must refused no_acl from 1 "$OWN"
LOGGED_ID=$(srpt_get journal initiator)
LOGGED_PEER=$(srpt_get journal peer)
check "the port ID of a refusal works as an ACL" kind "$LOGGED_ID"
check "so does its peer, a GID" kind "$LOGGED_PEER"
check "a GUID with colons" kind "$(colons "$GUID")"
check "a GUID after 0x" kind "0x${GUID^^}"
check "a port ID with match=guid" kind "$(initiator_id)" match=guid
check "a GUID as a source" kind $GROUP match=source "source=$GUID"
check "a GID as a source" kind $GROUP match=source "source=0x$(port_gid swib1)"
must mkdir "$TPG/acls/$(colons "$OWN")"
check "the target's own GUID admits nobody" refused no_acl from 1 "$OWN"

must mkdir "$TPG/acls/$GROUP"
must attribs "$TPG/acls/$GROUP" match=source "source=$GUID,$(port_guid swib1 2)"
must from 1 1
must from 2 2
check "one ACL admits both ports of a host, with any extension" live_sessions 2 acl=$GROUP
must attribs "$TPG" "ports=$(colons "$OWN")"
check "taking a port from a target closes the sessions there" live_sessions 0 port=swib0:2
check "and no others" live_sessions 1 port=swib0:1
check "and withdraws it from discovery there" discovers 0 2
must srp_logout_all
must target_remove

PORT=$SRPT/$(colons "$OWN")
must backstore_ramdisk disk 4
must mkdir -p "$PORT"/{red,tpgt_7}
TPG=$PORT/red
must lun_add 0 disk
must acl_add "$(initiator_id 1 1)"
must target_enable
check "a GUID-named port cannot choose other ports" refuses "$TPG/attrib/ports" all
check "enabling one TPG leaves its sibling disabled" reads "$PORT/tpgt_7/state" disabled
check "a TPG of any name takes logins" through red srp_login_ib "$SMALL,initiator_ext=1"
must srp_disks
check "its port is named by GID and tag 1, as in-tree" \
	grep -q -a "0x${WAY[1]},t,0x0001" "/sys/block/${DISK##*/}/device/vpd_pg83"
TPG=$PORT/tpgt_7
must acl_add "$(initiator_id 1 2)"
check "the disabled one admits nobody" refused no_acl srp_login_ib "$SMALL,initiator_ext=2"
must target_enable
check "a login finds the TPG that has its ACL" through tpgt_7 srp_login_ib "$SMALL,initiator_ext=2"
check "the two are advertised once" discovers 1
check "a port target is not served on another port" refused wrong_port srp_login_ib "$SMALL" 2
must rmdir "$TPG/acls"/* "$TPG"
check "removing a TPG leaves its sibling's session" live_sessions 1
must srp_logout_all
check "and leaves it taking logins" through red srp_login_ib "$SMALL,initiator_ext=1"
for name in swib0 0x1234 "0x${WAY[1]}00" 192.0.2.1; do
	check "$name cannot name a target" fails_with "Invalid argument" mkdir "$SRPT/$name"
done
finish
