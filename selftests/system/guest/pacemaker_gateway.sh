#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: pacemaker_gateway.sh NUMBER
# One boot of a gateway of lib/rack.sh. It runs what the initiator asks, until it is switched off.

# shellcheck source=selftests/system/lib/pacemaker.sh
. "$SRPT_TOP/selftests/system/lib/pacemaker.sh"

ME=$1 HOSTNAME=gw$1

# What the packages would have installed.
install_programs()
{
	local agent=/usr/lib/ocf/resource.d/srpt-ng/target

	mkdir -p ${agent%/*} ${RESOURCE%/*} && ln -sf "$(command -v srptctl)" /usr/sbin/ &&
		cp "$SRPT_TOP/selftests/system/guest/fence_lab" /usr/sbin/ &&
		sed 's|@SBINDIR@|/usr/sbin|' "$SRPT_TOP/tools/target.ocf.in" > $agent && chmod +x $agent
}

# The token is longer than usual, since an emulated guest on a busy host can stand still for seconds.
corosync_file()
{
	local edits=('s/cluster_name.*/&\n  token: 6000/')

	((SRPT_GATEWAYS < 3)) || edits+=(/two_node/d
		's/^nodelist.*/&\n  node {\n    name: gw3\n    nodeid: 3\n    ring0_addr: 192.0.2.13\n  }/')
	example corosync-conf | sed "${edits[@]/#/-e}" > /etc/corosync/corosync.conf
}

# Pacemaker's daemons are not root. Unless they can make files in /dev/shm, they reach nobody.
join_cluster()
{
	local log=/run/pacemaker.log

	cp "$SHARE/san.conf" $RESOURCE && chmod 1777 /dev/shm && install -m 666 /dev/null $log &&
		cp "$SHARE/authkey" /etc/corosync/ && corosync_file && corosync || return
	tail -s 3 -f $log 2>&1 | grep --line-buffered -v info: >> "$SHARE/pacemaker-$ME.log" &
	PCMK_logfile=$log PCMK_logfacility=none pacemakerd &> /dev/null &
}

must put /proc/sys/kernel/hostname "$HOSTNAME"
must ctl_begin
must mount_share
must plug 0 "192.0.2.1$ME"
must quiet_console
must install_programs
must prepare_dlm
must "${SRPT_STORAGE}_attach"
[[ ! -e $SHARE/configured ]] || must join_cluster
: > "$SHARE/ready-$ME"
while true; do
	until [[ -e $SHARE/ask-$ME ]]; do
		pause 0.3
	done
	command=$(< "$SHARE/ask-$ME")
	rm "$SHARE/ask-$ME"
	eval "$command" &> "$SHARE/output-$ME"
	echo $? > "$SHARE/draft-$ME" && mv "$SHARE/draft-$ME" "$SHARE/status-$ME"
done
