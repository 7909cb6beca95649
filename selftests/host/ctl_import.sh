#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl import under ASan and UBSan: the two fixtures, and one change to them at a time.
# shellcheck disable=SC2317,SC2016

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

SRPTCTL=$PWD/build/tools/san/srptctl
FIXTURES=$PWD/selftests/fixtures
SRPTCTL_ROOT=$(mktemp -d)
trap 'rm -rf "$SRPTCTL_ROOT"' EXIT
export SRPTCTL_ROOT ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
cd "$SRPTCTL_ROOT" || exit

# converts SED-SCRIPT PART...: import the edited SAMPLE. Sets STATUS, and RESULT to
# both streams on one line. A PART after "!" must be absent.
converts()
{
	local part

	sed -e "$1" "$FIXTURES/$SAMPLE" > in
	"$SRPTCTL" import in > out 2> remarks
	STATUS=$? RESULT=$(cat out remarks | tr -s ' \n' ' ')
	[[ $STATUS == [03] ]] || fail "exit code $STATUS: $RESULT" || return
	for part in "${@:2}"; do
		if [[ $part == !* ]]; then
			lacks "$RESULT" "${part#!}"
		else
			contains "$RESULT" "$part"
		fi || return
	done
}

# refuses SED-SCRIPT PART: and prints no configuration.
refuses()
{
	! converts "$1" 2> /dev/null && equal "$STATUS" 1 "exit code" && test ! -s out &&
		contains "$RESULT" "$2"
}

is_as_recorded()
{
	converts '' '!topsecret' && equal "$STATUS" 3 "exit code" &&
		cat out remarks | quietly diff "$FIXTURES/$SAMPLE.imported" - &&
		quietly "$SRPTCTL" check --offline out
}

survives_windows()
{
	sed 's/$/\r/' "$FIXTURES/$SAMPLE" | iconv -t UTF-16 > in
	quietly diff "$FIXTURES/$SAMPLE.imported" <("$SRPTCTL" import in 2>&1)
}

points_to_import()
{
	contains "$("$SRPTCTL" "$@" "$FIXTURES/$SAMPLE" 2>&1)" \
		"'s $SAMPLE, not a srpt-ng.conf; 'srptctl import' converts it"
}

for SAMPLE in saveconfig.json scst.conf; do
	check "$SAMPLE becomes a valid file, with a remark for each loss" is_as_recorded
	check "also from UTF-16 with CRLF" survives_windows
	check "check points to import" points_to_import check --offline
	check "so does apply" points_to_import apply
done

NO_GROUPS='/^\t\tGROUP/,/^\t\t}/d'
check "without groups, the target is open" \
	converts "$NO_GROUPS; s/LUN 0 iso/LUN 0 db/" 'demo_mode_write_protect = false; generate_node_acls'
check "for reading only, if its disk is read-only" \
	converts "$NO_GROUPS" generate_node_acls '!demo_mode_write_protect'
check "and through an ACL, if only some are" converts "$NO_GROUPS; s/LUN 0 iso/&\nLUN 1 db/" \
	'!generate_node_acls' 'luns = ( { lun = 0; read_only = true; }, 1 )'
check "a target is disabled unless it says otherwise" converts '/enabled/d' 'enabled = false'
check "a pattern admits nobody, and its hosts do not get the others' LUNs" \
	converts 's/:0b02/:0b0?/' 'in:66: left out: INITIATOR' '!everyone-else' '!label = "web1"'
check "an address becomes an ACL" \
	converts 's/fe80.*0b02/192.0.2.2/' 'host = "192.0.2.2"' '!everyone-else'
check "INITIATOR * takes the place of the target's own LUNs" converts 's/fe80.*0b02/*/' \
	'"everyone-else"; source = [ "0.0.0.0/0", "::/0" ]; match = "source"; luns = ( { lun = 2; as = 0; }'
check "a group without LUNs sees none" converts '/LUN 0 web/d; /LUN 5/d' 'luns = ( );'
check "nor does one in a black hole" converts 's/GROUP web1 {/&\nblack_hole 1/' 'luns = ( );'
check "an adapter's target waits, disabled, for its port" \
	converts 's/fe80.*0a01/ib_srpt_target_0/' 'enabled = false' 'left out: the port of TARGET'
check "a later section replaces an earlier one" converts 's/GROUP web1/GROUP db1/' \
	'in:53: left out: this GROUP' '!0b01'
check "nv_cache gives synchronous writes" converts 's/write_through/nv_cache/' \
	'serial = "1236801ada"; block_size' 'in:19: not carried: nv_cache'
check "so does write_through on a block device" converts 's/threads_num 2/write_through 1/' \
	'type = "file"; path = "/dev/vg0/db"; serial = "5e1a0001"; block_size'
check "an inactive device is left out with its LUN" converts 's/threads_num 2/active 0/' \
	'in:54: left out: LUN 0 db' '!/dev/vg0/db'
# A public listing of SCST's attributes shows this serial for a device of that name.
check "the default serial is SCST's" converts '/setup_id/d; s/iso/vg1/' 'serial = "509f7d73"'
check "an NAA identifier is kept" \
	converts 's/usn .*/naa_id 0x6589cfc000000123456789abcdef0123/' 'company_id = "0x589cfc"' \
	'serial = "000000123456789abcdef0123"' '!WWID of "db"'
check "a disk with its own t10_dev_id keeps a WWID of its own" \
	converts 's/usn .*/t10_dev_id east-db/' 'serial of "db" change' 'from 2656173742d646200 to'
check "two serials with the same digits get different WWIDs" \
	converts 's/usn .*/usn lun1/; s/blocksize.*/usn vol1/' 'serial = "lun1"' 'serial = "vol1-'
check "hosts with the same LUNs become a group, and the others keep theirs" \
	converts "s/GROUP web1 {/$(printf 'GROUP n%s {\\nLUN 3 db\\nINITIATOR fe80:0000:0000:0000:0011:2233:4455:0c0%s\\n}\\n' {1..9}{,})&/" \
	'{ group = "group1"; luns = ( { lun = 1; as = 3; } ); }' '0c09"; source' '!host = "n1"' \
	'{ host = "web1"; luns = ( { lun = 2; as = 0; }, { lun = 0; as = 5; read_only = true; } ); }'
check "in a valid file" quietly "$SRPTCTL" check --offline out
check "a flag that is no flag" refuses 's/read_only 1/read_only maybe/' 'in:24: read_only: "maybe"'
check "two answers" refuses 's/read_only 1/&\nread_only 0/' 'in:25: read_only is also on line 24'
check "a LUN given twice" refuses 's/LUN 5/LUN 0/' 'in:64: this section has two LUNs 0'
check "a host in two groups" refuses 's/0b02/0b01/' 'in:66: this target names the host'
check "text that SCST would ignore" refuses 's/LUN 5 iso/& { read_only 1 }/' 'in:64: SCST ignores'
check "a path that SCST would cut" refuses 's/iso.img/iso#2/' 'in:23: SCST cuts'
check "a file that was cut short" refuses '58,$d' 'in:53: this section is never closed'
check "the format of SCST 1" refuses 's/^HANDLER.*/[HANDLER vdisk]/' 'scstadmin -write_config'
mkdir -p etc/modprobe.d && echo 'options ib_srpt rdma-cm-port=5000' > etc/modprobe.d/scst.conf
check "the RDMA CM port comes from modprobe.d" converts '' 'version = 1; rdma_cm_port = 5000;'
check "or from the option" \
	contains "$("$SRPTCTL" import --rdma-cm-port 7 in 2> /dev/null)" 'rdma_cm_port = 7;'

SAMPLE=saveconfig.json
check "with nothing left out, the exit code is 0" \
	eval 'converts 36,46d "!rdma_cm_port =" && equal "$STATUS" 0'
check "a disabled target stays so" converts 's/"enable": true/"enable": false/' 'enabled = false'
check "a name that is not ASCII is replaced" converts 's/db"/dé"/' 'name = "d__"' 'its WWID stays'
check "a hidden write cache is shown" converts 's/cache": 1/cache": 0/' 'hid its write cache'
check "a LUN without storage goes, with its mappings" converts 's|fileio/db|fileio/gone|' \
	'in:55: left out: LUN 3' "in:59: left out: the host's LUN 1"
check "a limit on access is never dropped" refuses 's/"use_srq": 0/"pkeys": "x"/' 'in:51: pkeys: "x"'
check "ports without a label get names, to be in a group" \
	converts "s/\"node_acls\": \[/&$(printf '{ "node_wwn": "ib.00000000000000000011223344550c0%s", "mapped_luns": [ { "index": 0, "tpg_lun": 3 } ] },' {1..9})/" \
	'name = "host-00000000000000000011223344550c01"' '{ group = "group1"; luns = ( { lun = 3; as = 0; } ); }'
check "a key given twice" refuses 's/"tpg_lun": 3/&, "write_protect": 0/' 'given twice'
check "bad JSON" refuses 's/"db1"/db1/' 'in:61: this is not valid JSON'
check "a list that is too long" refuses "2s/\[/[$(printf '0,%.0s' {1..16384})0/" 'in:2: a list may have'
finish
