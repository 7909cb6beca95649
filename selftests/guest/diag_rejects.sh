#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl rejects: the command that it prints makes the refused login work.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/diag.sh
. "$(dirname "$0")/lib/diag.sh"

# mended_by CAUSE REGEX LOGIN-COMMAND...: leaves the host logged in.
mended_by()
{
	local text

	refused "${@:3}" && text=$(srptctl rejects) || return
	text=${text##*$'\n\n'}
	sample "rejects-$1" "$text"
	contains "$text" "refused login [$1]" && last_command "$text" && fits "$COMMAND" "$2" &&
		quietly eval "$COMMAND" && "${@:3}" || return
	text=$(srptctl rejects) && text=${text##*$'\n\n'} || return
	[[ $1 == wrong_port ]] || { contains "$text" Fixed: && lacks "$text" Run:; }
}

# cured CAUSE REGEX LOGIN-COMMAND...
cured()
{
	mended_by "$@" && srp_logout
}

missing_acl()
{
	mended_by no_acl "^srptctl acl add 0x[0-9a-f]{32} 0x$(port_guid swib1) --lun disk\$" \
		srp_login_ib ch_count=1 && srp_disks 1 && srp_logout
}

remove_acls()
{
	local dir

	for dir in "$TPG"/acls/*; do
		acl_remove "${dir##*/}" || return
	done
}

# logged_names_work LOGIN-COMMAND...: the port ID, the peer, and the path of the ACL.
logged_names_work()
{
	local regex='from (0x[0-9a-f]+) \(([^)]+)\) to .* create ([^ ]+)/acls/([^ ]+) '
	local names host

	remove_acls && klog_mark && refused "$@" && logged 1 && fits "${LOG[0]}" "$regex" || return
	names=("${BASH_REMATCH[@]}")
	equal "${names[4]}" "${names[1]}" "the ACL's name" || return
	for host in "${names[1]}" "${names[2]}"; do
		quietly srptctl acl add "${names[3]}" "$host" && "$@" && srp_logout && remove_acls ||
			fail "$host did not let the host in" || return
	done
	mkdir "$SRPT/${names[3]}/acls/${names[4]}" && "$@" && srp_logout && remove_acls
}

# A host goes on with the channels that it got, so only the first can be refused.
total_limit()
{
	put /sys/module/ib_srpt/parameters/srpt_max_channels 1 && srp_login_ib ch_count=1 &&
		mended_by channel_limit srpt_max_channels srp_login_ib ch_count=1,initiator_ext=2 &&
		srp_logout_all && put /sys/module/ib_srpt/parameters/srpt_max_channels 64
}

host_limit()
{
	put "$TPG/attrib/max_channels" 1 && srp_login_ib ch_count=2 &&
		srpt_count_is 1 channels && srp_logout && last_command "$(srptctl rejects)" &&
		quietly eval "$COMMAND" && srp_login_ib ch_count=2 && srpt_count_is 2 channels &&
		srp_logout
}

named_login()
{
	local path

	path=dgid=$(port_gid swib0),pkey=ffff,service_id=$(service_guid)
	srp_login "id_ext=$1,ioc_guid=$1,$path,ch_count=1"
}

unknown_target()
{
	local text

	refused named_login 00000000000000aa && text=$(srptctl rejects) && last_command "$text" &&
		sample rejects-unknown_target "${text##*$'\n\n'}" &&
		equal "$COMMAND" "srptctl target login" && quietly eval "$COMMAND"
}

# The label is one that the shell would otherwise take apart.
wrong_port()
{
	target_create 0x00000000000000bb00000000000000bb && put "$TPG/attrib/ports" swib0:2 &&
		put "$TPG/attrib/label" "Bob's \$disk" && acl_add "$(initiator_id)" && target_enable &&
		cured wrong_port ports= named_login 00000000000000bb
}

follows()
{
	local pid file=$TMPDIR/follow

	srptctl rejects --follow --json > "$file" &
	pid=$!
	wait_for 30 grep -q unknown_target "$file" && refused named_login 00000000000000cc &&
		wait_for 30 grep -q 00000000000000cc "$file" && refused named_login 00000000000000cc &&
		wait_for 30 grep -q '"count":2,.*00000000000000cc' "$file" || return
	kill "$pid" || return
	wait "$pid"
	equal $? 143 "exit status after SIGTERM" && equal "$(wc -l < "$file")" 3 "documents" &&
		equal "$(grep -c no_acl "$file")" 1 "documents with old records"
}

without_module()
{
	local text

	text=$(srptctl rejects 2>&1)
	equal $? 1 "exit code" && contains "$text" "not loaded"
}

check "without the module, it says so" without_module
must ib_up
must target_load
must backstore_ramdisk disk 4
must target_create
must lun_add 0 disk
must target_enable
check "an empty journal is said to be empty" contains "$(srptctl rejects)" "No login has failed"
check "a missing ACL is mended, and the disk appears" missing_acl
check "each name in the log lets the host in, through the IB CM" \
	logged_names_work srp_login_ib ch_count=1,initiator_ext=0011223344550a01

must acl_add "$(initiator_id)"
check "an ACL that lacks srp_daemon's extension is widened" \
	cured no_acl 'acl set .* match=guid$' srp_login_ib ch_count=1,initiator_ext=0011223344550a01
must put "$TPG/acls/$(initiator_id)/attrib/source" 192.0.2.77
check "a source is added to those that are there" \
	cured wrong_source 'source=192.0.2.77,fe80:' srp_login_ib ch_count=1
must target_disable
check "a disabled target is enabled" cured disabled 'target enable' srp_login_ib ch_count=1
must put "$TPG/attrib/pkeys" 0x8001
check "a partition is added to those that are there" \
	cured wrong_partition 'pkeys=0x8001,0xffff$' srp_login_ib ch_count=1
check "the limit on all channels is raised" total_limit
check "the limit on a host's channels is raised" host_limit
check "an unknown target leads to the login lines" unknown_target
check "a port is added to those that are there" wrong_port
check "--follow prints each new record, and no old one again" follows

must rxe_up
must rdma_cm_listen
must target_create
must lun_add 0 disk
must target_enable
check "each name in the log lets the host in, through the RDMA CM" \
	logged_names_work srp_login_ip ch_count=1
check "a missing ACL is mended on RoCE" cured no_acl 'acl add' srp_login_ip ch_count=1
finish
