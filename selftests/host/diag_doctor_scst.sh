#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl doctor on SCST's ib_srpt and its options. The modules are stand-ins that have
# only the information that depmod and libkmod read.
# shellcheck disable=SC2317,SC2154

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

SRPTCTL=$PWD/build/tools/san/srptctl
MOCK=$PWD/build/ctl/srptctl
SRPTCTL_ROOT=$(mktemp -d)
export SRPTCTL_ROOT PATH=$PATH:/usr/sbin
trap 'rm -rf "$SRPTCTL_ROOT"' EXIT
cd "$SRPTCTL_ROOT" || exit

# install_module FOLDER DEPENDS
install_module()
{
	local dir

	dir=lib/modules/$(uname -r)/$1
	mkdir -p "$dir" &&
		printf '.section .modinfo\n.asciz "depends=%s"\n' "$2" | as -o "$dir/ib_srpt.ko" &&
		quietly depmod -b "$SRPTCTL_ROOT" -C /dev/null
}

# finds IDS PART...: of the findings about SCST. Sets REPORT.
finds()
{
	local part

	capture REPORT jq -c '[.findings[] | select(.id | contains("scst"))]' \
		< <("$SRPTCTL" doctor --json) &&
		equal "$(jq -r 'map(.id) | join(" ")' <<< "$REPORT")" "$1" || return
	for part in "${@:2}"; do
		contains "$REPORT" "$part" || return
	done
}

must install_module kernel ib_core,target_core_mod
must mkdir -p etc/modprobe.d sys/module/scst/holders/iscsi_scst
echo 'options ib_srpt srp_max_req_size=8276 srpt_srq_size=4095' > etc/modprobe.d/ours.conf
check "SCST for iSCSI alone, and options that we have too, are no fault" finds ""
must install_module updates ib_core,scst,ib_cm
check "SCST's module would win modprobe" finds scst-installed "updates/ib_srpt.ko depends on scst"
must mkdir sys/module/scst/holders/ib_srpt sys/module/ib_srpt
check "and is loaded" finds "driver-scst scst-installed" "srptctl import /etc/scst.conf"
check "which a change names as the reason for its refusal" \
	contains "$("$SRPTCTL" apply - <<< 'version = 1; rdma_cm_port = 1;' 2>&1)" "SCST's ib_srpt is loaded"
must rm -r sys/module lib/modules
printf '%s\n' 'options ib-srpt rdma_cm_port=5000 srpt-sq-size=512' '#options ib_srpt thread=1' \
	'options ib_srpt use_srq=Y srp_max_rdma_size=4096' > etc/modprobe.d/scst.conf
check "each option that is left has our equivalent" finds "scst-option scst-option scst-option scst-option" \
	"rdma_cm_port in /etc/srpt-ng.conf" "set all srp_sq_size=512" "set all use_srq=1" "from 65536 to"
must mkdir -p sys/kernel/config/target/core proc/driver/ib_srpt sys/module/ib_srpt
echo 1 > sys/module/ib_srpt/version
must quietly "$MOCK" target add 0x0011223344550a01
must capture cure jq -r '.[1].commands[0]' <<< "$REPORT"
check "and its command works" quietly eval "${cure/#srptctl/\"\$MOCK\"}"
check "and is saved" grep -q 'srp_sq_size = 512' etc/srpt-ng.conf
finish
