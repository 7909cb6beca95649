#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Changing disks and targets under their hosts, and running srptctl from a script.
# Each case starts on a new machine.
# shellcheck disable=SC2317,SC2016,SC2034,SC2015

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/ctl/lib.sh
. selftests/ctl/lib.sh
# shellcheck source=selftests/ctl/cases.sh
. selftests/ctl/cases.sh

# setting DISK KEY EXPECTED
setting()
{
	json ".backstores[] | select(.name == \"$1\") | .settings.$2" "$3" backstore list
}

# New disks.
try "a sparse file passes TRIM on, unless told not to; one that is allocated does not" '
	head -c 1M /dev/urandom > b && fallocate -l 1M d && give a $WEB && give b $WEB && give d $WEB &&
	give c $WEB emulate_tpu=false && setting a emulate_tpu true && setting b emulate_tpu false &&
	setting c emulate_tpu false && setting d emulate_tpu false'
try "a new disk's model is its name" '
	give a $WEB --name a-name-of-more-than-16 && setting a-name-of-more-than-16 product_id a-name-of-more-t &&
	give b $WEB product_id= && setting b product_id FILEIO'
try "a saved disk gains neither, also if a script builds it again" '
	sed "s|/srv|$PWD|" "$TOP/selftests/fixtures/saved-by-0.1.0.conf" > "$CONF" && give a $WEB &&
	ctl backstore add b b && json "[.backstores[].settings | .product_id, .emulate_tpu]" \
		"[\"FILEIO\",false,\"FILEIO\",false]" backstore list'
try "export takes settings and a number" '
	give a $WEB --lun 7 --serial abc --buffered vendor_id=ACME && has $WEB 7=a && same "$(serial a)" \
	"T10 VPD Unit Serial Number: abc" && setting a vendor_id ACME && json .backstores[0].buffered true backstore list &&
	refuses "has a as LUN 7" export b --port $PORT --allow $WEB --lun 7 &&
	exits 2 "did you mean \"vendor_id\"" export b vendr_id=X --port $PORT --allow $WEB &&
	ctl unexport a && refuses "has had \"a\" as LUN 7" export b --port $PORT --allow $WEB --lun 7'

# Renaming.
try "a rename touches no LUN, and keeps the serial, the model and the number" '
	give b web=$WEB && give a web --save && was=$(serial a) && log_in $WEB &&
	exits 0 "" backstore rename a z --dry-run && same "$OUT" "~ backstore a: name = z" &&
	ctl backstore rename a z --save && json "[.luns[].backstore]" "[\"b\",\"z\"]" lun list &&
	ctl apply --check && reboot && has $WEB "0=b 1=z" && same "$(serial z)" "$was" && setting z product_id a &&
	ctl unexport z && give c web && has $WEB "0=b 2=c"'
try "so does one in the file" '
	give a web=$WEB --save && log_in $WEB && sed -i "s/\(name\|backstore\) = \"a\"/\1 = \"z\"/" "$CONF" &&
	exits 0 "name = z" apply && lacks "$OUT" LUN'
try "which still names the hosts that the rest of it would harm" '
	give a web=$WEB --save && log_in $WEB && sed -i "s/\(name\|backstore\) = \"a\"/\1 = \"z\"/
		s/luns = ( 0 )/luns = ()/" "$CONF" && refuses "take away disk a, which is in use by web" apply'
try "a model that came from the name stays too" '
	ctl backstore add a a product_id= emulate_model_alias=true && wwn=($LIO/core/*/a/wwn) &&
	echo a > "${wwn[0]}/product_id" && ctl backstore rename a z --save && reboot && setting z product_id a'
try "the old name is free for another disk, with another serial and number" '
	ctl backstore add m --type ramdisk --size 1M && give a web=$WEB && ctl lun add all m &&
	ctl lun remove all m && ctl backstore rename m n && ctl backstore add m --type ramdisk --size 1M &&
	ctl lun add all m && ctl lun add all n --save && reboot && has $WEB "0=a 1=n 2=m" &&
	differs "$(serial m)" "$(serial n)"'
try "a ramdisk whose new name was not saved comes back" '
	ctl backstore add m --type ramdisk --size 1M && give a web=$WEB && ctl lun add all m --save &&
	ctl backstore rename m n && reboot && has $WEB "0=a 1=m"'
try "a name that is bad or taken is refused" '
	give a $WEB && give b $WEB && refuses "another disk is called" backstore rename a b &&
	refuses "bad name" backstore rename a "x y"'

# Growing.
try "hosts are told of a new size" '
	give a $WEB && exits 0 "LUN 0: tell the hosts" backstore set a size=2M && truncate -s 3M a &&
	exits 0 "size = 3M" backstore resize a && contains "$OUT" "tell the hosts"'
try "and of one that the driver has noticed, though that is no unsaved change" '
	give a $WEB && give b $WEB --save && echo 1 > $TPG/resized_luns && json .unsaved_changes false status &&
	json .changed false backstore resize a && exits 3 "LUN 1: tell" apply --check &&
	exits 0 "LUN 1: tell" backstore resize b'

# log_in_to_other PORT
log_in_to_other()
{
	echo "session=1 target=0xfe800000000000000011223344550a02 tpg=tpgt_1 acl=$(acl_of "$1") state=live" \
		>> proc/driver/ib_srpt/sessions
}

try "a host's last path is not drained unasked" '
	ctl host add web $WEB $WEB2 && give a web --port 0x0011223344550a02 && log_in $WEB &&
	refuses "no other path than target $TARGET, which is in use by web" target drain $PORT &&
	log_in_to_other $WEB2 && refuses "no other path" target drain all && ctl target drain $PORT &&
	refuses "no other path" target drain 0x0011223344550a02 && ctl target resume $PORT &&
	give b web && refuses "no other path" target drain $PORT && ctl target drain $PORT --force &&
	exits 3 target-drained doctor'

# twice ARGUMENT...: the command changes something, and then nothing.
twice()
{
	local before

	json "[.changed, (.changes | length > 0)]" "[true,true]" "$@" 2> said &&
		before=$(find . -type f ! -name said ! -name notes -exec cksum {} +) &&
		json "[.changed, .changes]" "[false,[]]" "$@" 2> said &&
		quietly diff <(echo "$before") <(find . -type f ! -name said ! -name notes -exec cksum {} +) ||
		fail "$(< said)"
}

must new_machine
while read -r -a words; do
	check "repeated: ${words[*]}" twice "${words[@]}"
done << END
host add web $WEB max_iops=50
group add pool web
host add db $DB --group pool
export a --size 1M --port $PORT --allow pool --lun 3 --serial 12 queue_depth=8
backstore add b b --size 1M block_size=512 emulate_pr=false
backstore add m --type ramdisk --size 1M
backstore set b size=2M
backstore rename m n
target add store queue_depth=8
target set store max_channels=2
target drain store
target resume store
target disable store
target enable store
alua add b far state=standby
alua set b far state=optimized
lun add store b --lun 2 --alua-group far
acl add store pool --read-only
acl add store new=$NEW --lun b
acl set store new label=newer
lun map store newer b --as 9
lun set store b alua_group=
host set db ports=$WEB2 name=sql
save
lun unmap store newer b
acl remove store newer
group remove pool sql
host remove sql
apply
group remove pool
alua remove b far
lun remove store b
target remove store
backstore remove n
unexport a --save
clear --yes
END

try "adding what is there, but differently, fails" '
	give a web=$WEB && ctl alua add a far && refuses "another backstore" backstore add a b &&
	refuses "other settings" backstore add a a emulate_pr=false &&
	refuses "other settings" target add $PORT queue_depth=8 && refuses "other settings" alua add a far --id 9 &&
	refuses "not as you ask" lun add all a --lun 5 && refuses "other LUNs" acl add all web --read-only'
try "removing what is not there gets a hint" '
	give a web=$WEB && exits 0 "did you mean \"web\"" acl remove all wbe && has $WEB 0=a'
try "apply --check finds drift, and changes nothing" '
	give a web=$WEB --save && ctl apply --check && give b web && log_in $WEB &&
	exits 3 "- backstore b" apply --check && has $WEB "0=a 1=b" &&
	json "[.changed, .dry_run, .changes[-1].action]" "[false,true,\"remove\"]" apply --check 2> said'
try "--json has the other lines as messages" '
	give a web=$WEB && log_in $WEB && json .changed true disconnect web &&
	json ".messages[0]" "Disk a was in use by web." unexport a'
finish
