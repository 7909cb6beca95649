#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Several hosts on one disk, and an administrator who changes it under them. The cases
# are in selftests/initiator/srp_cases_hosts.c and srp_cases_guards.c.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/conformance.sh
. "$(dirname "$0")/lib/conformance.sh"

odd_luns()
{
	local name lun=10 broken

	dmsetup create --noudevsync broken --table '0 4096 error' || return
	broken=(/sys/block/dm-*)
	backstore_ramdisk removable 1 && backstore_ramdisk protected 1 &&
		put "${BACKSTORE[protected]}/attrib/pi_prot_type" 1 &&
		backstore_iblock broken "/dev/${broken[-1]##*/}" || return
	for name in removable protected broken; do
		lun_add $((lun++)) $name || return
	done
	map_lun 0 10 11 12
}

subnet_acl()
{
	local TPG=$SECOND_TPG acl=0x000000000000000000000000000000ff

	acl_add $acl && put "$TPG/acls/$acl/attrib/source" fe80::/64 &&
		put "$TPG/acls/$acl/attrib/match" source
}

must ib_up
must conformance_target
must second_target ram gated sleepy spare
must odd_luns
must subnet_acl
must loopback_export ram
must quiet_console
must put /sys/kernel/tracing/events/srpt/srpt_cmd_abort/enable 1
export LOOPBACK_DISK=$DISK GATED_ALUA_STATE=${BACKSTORE[gated]}/alua/default_tg_pt_gp/alua_access_state

cases hosts
klog_mark
cases guards
check "the log says why a shared ACL cannot reserve" \
	klog_has 'reservations are refused through the ACL 0x0*ff.*an ACL of its own'
check "a host's counters outlive its sessions" \
	holds "$(srpt_get hosts resets "host=$(initiator_id 1 b)" sessions=0) > 8"
finish
