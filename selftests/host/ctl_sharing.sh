#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A disk that other machines may serve never pretends that its reservations fence anyone.
# The disks are files, and a made-up sysfs says what their file system lies on.
# shellcheck disable=SC2317,SC2016,SC2034

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/ctl/lib.sh
. selftests/ctl/lib.sh

TO=(--port 0x0011223344550a01 --allow 0x0011223344550b01)
TWO_GROUPS='alua_groups = ({ name = "gw1"; id = 1; }, { name = "gw2"; id = 2; });'

# lies_on DEVICE...: the file system's device, and each one beneath the last.
lies_on()
{
	local number name upper='' minor=0

	number=$(stat -c %Hd:%Ld .)
	mkdir -p sys/dev/block || return
	for name; do
		mkdir -p "sys/block/$name/slaves" && echo "$number" > "sys/block/$name/dev" &&
			ln -s "../../block/$name" "sys/dev/block/$number" || return
		[[ -z $upper ]] || ln -s "../../$name" "sys/block/$upper/slaves/" || return
		upper=$name number=4000:$((++minor))
	done
}

# features_are 0|1: as configfs has them. The mock has no file for a default.
features_are()
{
	local dir=("$LIO"/core/*/a/attrib) name

	test -d "${dir[0]}" || return
	for name in pr caw 3pc; do
		same "$name $(cat "${dir[0]}/emulate_$name" 2> /dev/null || echo 1)" "$name $1" || return
	done
}

sharing_is()
{
	json '.backstores[0].settings.sharing' "$1" backstore list
}

# write SETTINGS [LUNS]
write()
{
	cat > "$CONF" <<- END
		version = 1;
		backstores = ({ name = "a"; path = "$PWD/a";
		                $1 });
		targets = ({ id = 0x0011223344550a01; luns = (${2:-\"a\"}); });
	END
}

# doctor_asks true|false
doctor_asks()
{
	json 'any(.findings[]; .id == "sharing-unknown")' "$1" doctor
}

try()
{
	must new_machine
	must truncate -s 1M a
	check "$1" eval "$2"
}

try "an ordinary disk keeps its features" '
	lies_on dm-0 sda && exits 0 "" export a "${TO[@]}" && lacks "$OUT" sharing && features_are 1 &&
	doctor_asks false'
try "export turns them off on RBD, and says how to choose otherwise" '
	lies_on rbd0 && exits 0 "it is on rbd0" export a "${TO[@]}" && features_are 0 &&
	contains "$OUT" "srptctl backstore set a sharing=none" && sharing_is uncoordinated &&
	json ".backstores[0].settings.emulate_pr" false backstore list && doctor_asks false'
try "so does backstore add, with DRBD two layers down" '
	lies_on dm-1 md0 drbd3 && exits 0 "it is on drbd3" backstore add a a && features_are 0'
try "that is saved as one key, and comes back" '
	lies_on rbd0 && exits 0 "" export a "${TO[@]}" --save && not grep -E "emulate_(pr|caw|3pc)" "$CONF" &&
	exits 0 "Nothing to change" apply && exits 0 "" clear --yes && exits 0 "" apply &&
	features_are 0 && sharing_is uncoordinated'
try "sharing=none turns them on again, and ends the questions" '
	lies_on rbd0 && exits 0 "" export a "${TO[@]}" && exits 0 "" backstore set a sharing=none --save &&
	features_are 1 && doctor_asks false && grep -q "sharing = \"none\"" "$CONF"'
try "it can be said at once, and a second export changes nothing" '
	lies_on rbd0 && exits 0 "" export a "${TO[@]}" --sharing none && features_are 1 &&
	exits 0 "Nothing to change" export a "${TO[@]}"'
try "a SAN disk is uncoordinated when the administrator says so" '
	lies_on sda && exits 0 "" export a "${TO[@]}" --sharing uncoordinated && features_are 0'
try "a feature cannot be turned on beside it" '
	lies_on rbd0 && exits 1 "emulate_pr cannot be on" backstore add a a emulate_pr=true &&
	exits 0 "" backstore add a a && exits 1 "emulate_caw cannot be on" backstore set a emulate_caw=1 &&
	write "sharing = \"uncoordinated\"; emulate_3pc = true;" &&
	exits 1 "srpt-ng.conf:3: emulate_3pc cannot be on" check --offline && features_are 0'
try "where another program has turned one on, it is not called uncoordinated" '
	lies_on rbd0 && exits 0 "" export a "${TO[@]}" --save && attrib=("$LIO"/core/*/a/attrib) &&
	echo 1 > "${attrib[0]}/emulate_pr" && sharing_is null && doctor_asks true &&
	exits 0 "emulate_pr = 0" apply && features_are 0'
try "a single gateway's file works as before, and doctor asks" '
	lies_on drbd0 && write "" && exits 0 "" apply && features_are 1 && doctor_asks true &&
	exits 0 "" export a "${TO[@]}" && lacks "$OUT" sharing && features_are 1'
try "also with an ALUA group for each of its ports" '
	lies_on rbd0 && write "$TWO_GROUPS" "{ backstore = \"a\"; alua_group = \"gw1\"; },
		{ backstore = \"a\"; alua_group = \"gw2\"; }" && exits 0 "" apply && features_are 1'
try "a file with another gateway's ALUA group on RBD means uncoordinated" '
	lies_on rbd0 && write "$TWO_GROUPS" "{ backstore = \"a\"; alua_group = \"gw1\"; }" &&
	exits 0 "sharing = uncoordinated" apply && features_are 0 && exits 0 "Nothing to change" apply &&
	json .unsaved_changes false status'
try "on another device it gets only the doctor's question" '
	lies_on sda && write "$TWO_GROUPS" && exits 0 "" apply && features_are 1 && doctor_asks true'
try "save warns of a file that would be read so" '
	lies_on rbd0 && write "" && exits 0 "" apply && exits 0 "" alua add a far --id 2 &&
	exits 0 "turn its reservations off" save'
try "what cannot be shared is refused" '
	exits 1 ramdisk backstore add r --type ramdisk --size 1M sharing=uncoordinated &&
	exits 1 "leave out buffered" backstore add a a --buffered sharing=uncoordinated &&
	exits 2 "expected none, or uncoordinated" backstore add a a sharing=yes'
try "doctor finds RBD options that let a write land late" '
	lies_on rbd0 && mkdir sys/block/rbd0/device && echo 0x0000000000000001 > sys/block/rbd0/device/features &&
	echo "192.0.2.9:6789 name=admin rbd data -" > sys/block/rbd0/device/config_info &&
	exits 0 "" export a "${TO[@]}" && json "[.findings[].id]" "[\"no-adapter\"]" doctor &&
	echo 0x000000000000003d > sys/block/rbd0/device/features &&
	sed -i s/admin/admin,osd_request_timeout=10/ sys/block/rbd0/device/config_info &&
	exits 3 "[rbd-timeout]" doctor && contains "$OUT" "[rbd-exclusive-lock]"'
try "and DRBD that acknowledges a write before its peer has it" '
	lies_on dm-0 drbd1 && exits 0 "" export a "${TO[@]}" &&
	printf " %s: cs:Connected ro:Primary/Secondary ds:UpToDate/UpToDate %s r-----\n" 0 A 1 C > proc/drbd &&
	exits 3 "" doctor && lacks "$OUT" drbd-protocol && sed -i "s/ C / B /" proc/drbd &&
	exits 3 "[drbd-protocol]" doctor'
finish
