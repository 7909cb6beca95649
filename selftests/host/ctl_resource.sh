#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A resource's file, and how a resource's health is judged. Starting and stopping one
# needs the driver, and is in selftests/guest/cluster_failover.sh.
# shellcheck disable=SC2317,SC2016,SC2034

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/ctl/lib.sh
. selftests/ctl/lib.sh

FILE=etc/srpt-ng.d/san.conf
CIB=var/lib/pacemaker/cib/cib.xml
DISK=sys/kernel/config/srpt_cluster/san/serial

# guide failover|cluster [SED-SCRIPT]: that file of Documentation/gateways.rst, edited.
guide()
{
	sed -n "/:name: resource-$1\$/,/^[^ ]/ { /:name:/d; s/^   //p }" "$TOP/Documentation/gateways.rst" |
		sed "${2-}" > $FILE && test -s $FILE
}

# refused failover|cluster SED-SCRIPT PART
refused()
{
	guide "$1" "$2" && exits 1 "$3" check --offline $FILE
}

prints_back()
{
	guide "$1" && "$SRPTCTL" check --offline --print $FILE > printed &&
		same "$("$SRPTCTL" check --offline --print printed)" "$(< printed)" && grep -q "$2" printed
}

# running STATE [AGE-OF-AN-ABANDONED-WRITE [STATE-OF-THE-OTHER-PORT]]
running()
{
	mkdir -p $DISK run/srpt-ng && : > run/srpt-ng/resource.san && echo gw1 > ${DISK%/*}/node_name &&
		echo lab > ${DISK%/*}/cluster_name && echo "$1" > $DISK/state &&
		echo "${2:-0}" > $DISK/abandoned_write_secs &&
		printf 'port=%s node=%s state=%s\n' 1 gw1 optimized 2 gw2 "${3:-optimized}" > $DISK/ports
}

property()
{
	echo "  <nvpair id=\"options-$1\" name=\"$1\" value=\"$2\"/>" > $CIB
}

totem()
{
	printf '\t%s\r\n' 'totem {' "$@" 'token_retransmit: 99999' '}' > etc/corosync/corosync.conf
}

# agent CODE ACTION [NAME]
agent()
{
	OUT=$(OCF_RESKEY_name=${3-san} PATH=${SRPTCTL%/*}:$PATH sh "$TOP/tools/target.ocf.in" "$2" 2>&1)
	same "$? $2" "$1 $2" || fail "$OUT"
}

try()
{
	must new_machine
	must mkdir -p "${FILE%/*}"
	check "$1" eval "$2"
}

try "the guide's files are valid, and print back" '
	prints_back failover "state_device = \"/dev/drbd1\"" && prints_back cluster "node = \"gw2\""'
try "what each machine would derive differently must be given" '
	refused failover /serial/d "give it a serial" && refused failover "s/id = .*/label = \"a\";/" "give it an id"'
try "so must a state device, and for a cluster its name" '
	refused failover /^cluster/d "add cluster =" && refused cluster "s/name = .prod.;//" "give the cluster a name" &&
	refused failover "s,/dev/drbd1,drbd1," "is relative"'
try "each target needs a port number of its own" '
	refused failover /port_number/d "give it a port_number" &&
	refused cluster "s/number = 2/number = 1/" "san.conf:12: port_number 1 is also on line 10"'
try "a cluster's targets need a node, and those that move must have none" '
	refused cluster "s/node = .gw2.;//" "give it a node" &&
	refused failover "s/port_number/node = \"a\"; &/" "leave out node"'
try "nothing may get around the gate" '
	refused failover "s,/dev/drbd0,/srv/file," "use a block device" &&
	refused failover "s/sharing/emulate_3pc = true; &/" "emulate_3pc cannot be on" &&
	refused failover "s/sharing/emulate_pr = false; &/" "leave emulate_pr on" &&
	refused failover "s/sharing/alua_groups = { name = \"a\"; id = 1; }; &/" "leave out alua_groups"'
try "only a disk with a gate can have a strict COMPARE AND WRITE" '
	guide cluster "s/sharing/compare_and_write = \"strict\"; &/" &&
	exits 0 "compare_and_write = \"strict\"" check --offline --print $FILE &&
	refused cluster "s/sharing.*/compare_and_write = \"strict\";/" "can be strict only with" &&
	refused cluster "s/sharing/compare_and_write = \"on\"; &/" "or \"strict\", not \"on\""'
try "apply and the other verbs send such a disk to a resource" '
	guide cluster && exits 1 "needs a resource" apply $FILE && truncate -s 1M a &&
	exits 1 "needs a resource" backstore add a a sharing=failover &&
	exits 1 "needs a resource" target add t resource=san'
try "a start names a file that is missing, or that has nothing for this machine" '
	exits 1 "there is no" resource start san && exits 2 "cannot name a resource" resource start ../san &&
	guide cluster "s/node = .gw/&-of-the-guide-/" && exits 1 "no target has node" resource start san'
try "with no driver, a resource is stopped, and stops" '
	rm -r sys proc && exits 3 "is stopped" resource status san && agent 7 monitor && agent 0 stop'
try "leftovers are a failure, never a stop" '
	mkdir -p $DISK && exits 1 "has not finished" resource status san && agent 1 monitor'
try "a recovery is no failure, but a refusal is" '
	running "paused: waiting" && exits 0 "paused: waiting" resource status san && agent 0 monitor &&
	exits 3 "[resource-paused]" doctor && running "failed: damaged" && agent 1 monitor &&
	contains "$OUT" "ocf-exit-reason:Resource san has failed. disk serial: failed: damaged" &&
	exits 3 "[resource-failed]" doctor'
try "an abandoned write fails the monitor after a minute, if another gateway is waiting" '
	running online 59 && agent 0 monitor && running online 60 && agent 1 monitor &&
	running online 600 unavailable && agent 0 monitor'
try "the metrics show a pause, and a gateway that is away" '
	running online && exits 0 "online{resource=\"san\",serial=\"serial\"} 1" metrics &&
	running "paused: waiting" 0 unavailable && exits 0 "online{resource=\"san\",serial=\"serial\"} 0" metrics &&
	contains "$OUT" "unavailable_ports{resource=\"san\",serial=\"serial\"} 1"'
try "doctor finds a DLM that does not fence" '
	running online && mkdir etc/dlm && echo "# enable_fencing=0" > etc/dlm/dlm.conf && exits 3 "" doctor &&
	lacks "$OUT" no-fencing && echo enable_fencing=0 > etc/dlm/dlm.conf && exits 3 "[no-fencing]" doctor'
try "and a Pacemaker that does not" '
	running online && mkdir -p ${CIB%/*} && property stonith-enabled true && exits 3 "" doctor &&
	lacks "$OUT" no-fencing && property stonith-enabled False && exits 3 "[no-fencing]" doctor'
try "and a corosync that notices a loss after the hosts have" '
	running online && mkdir etc/corosync && totem "token: 6000" "# consensus: 9000" && exits 3 "" doctor &&
	lacks "$OUT" slow-membership && totem "token: 6000" "consensus: 9000" &&
	exits 3 "[slow-membership]" doctor && totem "token: 7000" && exits 3 "15.4 s" doctor'
try "the agent refuses a name that is none, but stops it" '
	agent 6 start ../x && agent 6 validate-all "" && agent 0 stop "" && agent 3 promote'
finish
