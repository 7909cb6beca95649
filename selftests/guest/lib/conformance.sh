# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The target that the cases in selftests/initiator meet; rig.h names its hosts
# and LUNs. It has the port ID of the captured OFED 1.1 login.

# shellcheck source=selftests/guest/lib/scripted.sh
. "$SRPT_TOP/selftests/guest/lib/scripted.sh"

# named_target ID_EXT [PORTAL]
named_target()
{
	target_create "0x${1}00045381300030b2" && put "$TPG/attrib/ports" all &&
		put "$TPG/attrib/portals" "${2:-none}"
}

# conformance_target [PORTAL]: LUNs 0 to 3, for hosts A and B.
conformance_target()
{
	local name lun=0

	export TPG
	target_load && gate_up && backstore_ramdisk ram 17 && backstore_iblock gated "$GATED" &&
		load target_core_file && backstore_create fileio_0 sleepy "fd_dev_name=$GATED" &&
		backstore_ramdisk spare 1 && named_target 2000020453000011 "$@" || return
	for name in ram gated sleepy spare; do
		lun_add $((lun++)) $name || return
	done
	acl_add "$(initiator_id)" && acl_add "$(initiator_id 1 b)" && target_enable &&
		wait_for 30 scripted_path
}

# second_target BACKSTORE-NAME...: the same disks for host B, through another target.
second_target()
{
	local TPG name lun=0

	named_target 2000020453000012 || return
	export SECOND_TPG=$TPG
	for name; do
		lun_add $((lun++)) "$name" || return
	done
	acl_add "$(initiator_id 1 b)" && target_enable
}

# map_lun HOST-EXTENSION LUN...
map_lun()
{
	local acl lun

	acl=$TPG/acls/$(initiator_id 1 "$1")
	for lun in "${@:2}"; do
		mkdir "$acl/lun_$lun" && ln -s "$TPG/lun/lun_$lun" "$acl/lun_$lun/lun" || return
	done
}

# cases GROUP [CASE...]: each case of srp_cases_GROUP becomes a test point.
cases()
{
	local group=$1 line name plan=none ran=0 options=()

	for name in "${@:2}"; do
		options+=(-t "$name")
	done
	while IFS= read -r line; do
		name=${line#*ok * } name=${name%% # *} name=${name#rig.} name=${name#"$group".} name="$group: ${name//[_.]/ }"
		case $line in
		'ok '*' # SKIP '*)	skip "$name" "${line#* # SKIP }"; ((++ran)) ;;
		'ok '*' # '* | 'not ok '*)
					check "$name" false; ((++ran)) ;;
		'ok '*)			check "$name" true; ((++ran)) ;;
		1..*)			plan=${line#1..} ;;
		'TAP '* | '#  '* | '# Starting '* | '# PASSED: '* | '# Totals: '*) ;;
		*)			echo "$line" ;;
		esac
	done < <("srp_cases_$group" "${options[@]}" 2>&1)
	must equal "$ran" "$plan" "cases of $group"
	must holds "$ran > 0 && ($# == 1 || $ran == $# - 1)"
}
