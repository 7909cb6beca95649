#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With no unusual option, srptctl corrupts no disk, loses no configuration and gives
# nobody another's data. Each case starts on a new machine.
# shellcheck disable=SC2317,SC2016,SC2034

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/ctl/lib.sh
. selftests/ctl/lib.sh
# shellcheck source=selftests/ctl/cases.sh
. selftests/ctl/cases.sh

# write LUNS [ACLS [SETTINGS-OF-A]]: a file by hand, with the disks a, b and c.
write()
{
	cat > "$CONF" <<- END
		version = 1;
		backstores = ({ name = "a"; path = "$PWD/a"; ${3-} }, { name = "b"; path = "$PWD/b"; },
		              { name = "c"; path = "$PWD/c"; });
		targets = ({ id = $PORT;
		  luns = ($1);
		  acls = (${2:-"{ host = $WEB; label = \"web\"; }"}); });
	END
}

# finds ID [PART]
finds()
{
	exits 3 "[$1]" doctor && contains "${OUT//$'\n'+( )/ }" "${2:-$1}"
}

replace()
{
	truncate -s 1M "$1.new" && mv "$1.new" "$1"
}

shopt -s extglob

# LUN numbers.
try "a freed number goes to no other disk, but back to its own" '
	give a web=$WEB && give b web && ctl unexport a && give c web && has $WEB "1=b 2=c" &&
	give a web && has $WEB "0=a 1=b 2=c"'
try "nor after the ACL and the target were removed, and a reboot" '
	give a $WEB && ctl unexport a --save && reboot && give b $WEB && has $WEB 1=b'
try "nor to a new file at the old path, which gets a new serial" '
	give a $WEB && old=$(serial a) && ctl unexport a && replace a && give a $WEB && has $WEB 1=a &&
	differs "$(serial a)" "$old"'
try "a number that is asked for needs --force, once" '
	give a web=$WEB && give b web && ctl unexport a &&
	refuses "host web has had \"a\" as LUN 0" lun map all web b --as 0 && has $WEB 1=b &&
	ctl lun map all web b --as 0 --force --save && reboot && has $WEB 0=b'
try "a list that has lost its first item is refused, and the printed line applies" '
	write "\"a\", \"b\", \"c\"" && ctl apply && write "\"b\", \"c\"" &&
	refuses "has had" check && refuses "$CONF:5: to keep the numbers" apply --skip-missing &&
	has $WEB "0=a 1=b 2=c" && line=$(grep -o "luns = .*" <<< "$OUT") &&
	sed -i "s/luns = .*/$line/" "$CONF" && ctl apply && has $WEB "1=b 2=c"'
try "at boot, such a list costs only the disks that have moved" '
	write "\"a\", \"b\", \"c\"" && ctl apply && write "\"a\", \"c\"" && reboot 3 && has $WEB 0=a'
try "a name that is pointed at another file is another disk" '
	write "\"a\"" && ctl apply && sed -i "s|$PWD/a|$PWD/d|" "$CONF" &&
	refuses "another disk called \"a\"" apply'
try "a missing disk keeps its number, also if it was saved before there was a history" '
	give a web=$WEB && give b web --save && mv b away && rm -r var && reboot 3 && rm -rf var &&
	give c web --save && has $WEB "0=a 2=c" && mv away b && ctl apply && has $WEB "0=a 1=b 2=c"'
try "a host does not fall back to a subnet that has another disk at its number" '
	write "\"a\", \"b\"" "{ host = \"192.0.2.2\"; luns = (0); },
		{ host = \"192.0.2.0/24\"; luns = ({ lun = 1; as = 0; }); }" && ctl apply && reboot &&
	refuses "has had \"a\" as LUN 0" acl remove all 192.0.2.2'
try "numbers that another program gave out count too" '
	give a $WEB && rm -rf var && ctl unexport a && give b $WEB && has $WEB 1=b'
try "a history of format 1 is read" '
	mkdir -p ${HISTORY%/*} && cp "$TOP/selftests/fixtures/luns.v1" $HISTORY && give a $WEB &&
	has $WEB 3=a && same "$(grep -v -P "\ta\t" $HISTORY)" "$(< "$TOP/selftests/fixtures/luns.v1")"'
try "a damaged or newer history is not taken for an empty one" '
	give a $WEB && sed -i "\$d" $HISTORY && cp $HISTORY cut &&
	refuses "$HISTORY:2: " export b --port $PORT --allow $WEB && ctl clear --yes && cmp $HISTORY cut &&
	echo "version 2" > $HISTORY && refuses "newer format" export b --port $PORT --allow $WEB'

# apply under hosts that are logged in.
try "apply does not shrink a disk" '
	give a web=$WEB --save && log_in $WEB && ctl backstore set a size=2M &&
	refuses "would shrink disk a, which is in use by web" apply --skip-missing &&
	exits 0 "would shrink" apply --dry-run && json ".backstores[0].size_bytes" 2097152 backstore list &&
	exits 0 "Disk a was in use by web" apply --force'
try "nor remove an unsaved export, unless its host is away" '
	give a web=$WEB --save && give b db=$DB && log_in $WEB && ctl apply && give b web &&
	refuses "take away disk b, which is in use by web" apply && has $WEB "0=a 1=b"'
try "nor change a serial after a rename" '
	write "\"a\"" && ctl apply && log_in $WEB && sed -i "s/\"a\"/\"z\"/" "$CONF" &&
	refuses "change the serial of disk a" apply'
try "nor rebuild a LUN" '
	write "\"a\"" && ctl apply && log_in $WEB && write "\"a\"" "" "vendor_id = \"X\";" &&
	refuses "rebuilds the LUNs of disk a" apply'
try "nor empty a ramdisk" '
	ctl backstore add m --type ramdisk --size 1M && give a web=$WEB && ctl lun add all m --save &&
	log_in $WEB && sed -i "/ramdisk/,/size/ s/1M/2M/" "$CONF" && refuses "lose the data of disk m" apply'
try "nor drop the reservation of a host that is away" '
	give a web=$WEB --save && give a db=$DB && log_in $WEB && pr=($LIO/core/*/a/pr) &&
	echo "SPC-3 Reservation: srpt Initiator: $(acl_of $DB)" > "${pr[0]}/res_holder" &&
	refuses "drop a reservation on disk a, which is in use by web" apply'
try "nor close a portal, though it adds one" '
	give a web=$WEB && ctl target set all portals=192.0.2.1:1 --save && cp "$CONF" old && log_in $WEB &&
	sed -i "s/\"192.0.2.1:1\"/&, \"192.0.2.1:2\"/" "$CONF" && exits 0 192.0.2.1:2 apply &&
	refuses "close sessions of target" apply old'
try "at a terminal it asks" '
	give a web=$WEB --save && give b web && log_in $WEB &&
	not script -q -e -c "$SRPTCTL apply" /dev/null <<< n > said && has $WEB "0=a 1=b" &&
	grep -q "Go on" said && quietly script -q -e -c "$SRPTCTL apply" /dev/null <<< y && has $WEB 0=a'
try "a verb that names what it removes goes ahead, and says who was using it" '
	give a web=$WEB && log_in $WEB && exits 0 "Disk a was in use by web." unexport a'

# Saving.
try "with the unit stopped, a save keeps all that was there" '
	give a web=$WEB && give b db=$DB --read-only && ctl acl set all web source=$WEB &&
	ctl target set all queue_depth=8 --save && ctl clear --yes && give c web --save && ctl save &&
	reboot && has $WEB "0=a 2=c" && has $DB 1=b:ro && same "$(< $TPG/attrib/queue_depth)" 8 &&
	grep -q "source = " "$CONF"'
try "and what was added by hand, but not what a command removed" '
	write "\"a\", \"b\"" && ctl apply && write "\"a\", \"b\", \"c\"" && ctl lun unmap all web a &&
	ctl save && reboot && has $WEB "1=b 2=c"'
try "nor what another program removed" '
	give a $WEB && give a $DB --save && rm -r "$TPG/acls/$(acl_of $DB)" && ctl save &&
	not grep -q $DB "$CONF"'
try "a host that was removed and allowed again does not get its missing disk back" '
	give a web=$WEB && give b web --save && mv b away && reboot 3 && ctl acl remove all web &&
	give a web=$WEB --save && mv away b && ctl apply && has $WEB 0=a'
try "unexport drops a missing disk" '
	give a $WEB && give b $WEB --save && rm b && reboot 3 && ctl unexport b --save && reboot'
try "a saved disk that is exported again is the same, and its name is no other disk's" '
	give a $WEB --name x --save && old=$(serial x) && ctl clear --yes &&
	refuses "a saved disk that is not running" export b --name x --port $PORT --allow $WEB &&
	give a $WEB --save && same "$(serial x)" "$old" && reboot && has $WEB 0=x'
try "a file with errors is not replaced" '
	give a $WEB --save && echo "typo" >> "$CONF" && refuses "not saved" save && grep -q typo "$CONF"'
try "another file keeps what is pending too" '
	give a $WEB && give b $WEB --save && ctl save mine && ctl unexport b --save && ctl clear --yes &&
	give c $WEB && ctl save mine && ctl apply mine && has $WEB "0=a 2=c"'
try "the last ten files are kept" '
	give a $WEB && for n in {10..21}; do ctl target set all queue_depth=$n --save || break; done &&
	same "$(cat "$CONF".bak* | grep -o "depth = .." | tr -d -c "0-9\n" | xargs)" "$(echo {20..11})"'

# Who gets what.
try "a newcomer gets every LUN only where everybody has them all" '
	give a web=$WEB && ctl acl add all db=$DB && has $DB 0=a && give b web &&
	refuses "--lun a, --lun b, --all-luns or --unmapped" acl add all $NEW &&
	ctl acl add all $NEW --all-luns && has $NEW "0=a 1=b"'
try "and no write access to a read-only one" '
	give a $WEB --read-only && refuses "has 0=a (read-only)" acl add all $NEW &&
	ctl acl add all $NEW --read-only && has $NEW 0=a:ro'
try "a new LUN goes to every host only there, too" '
	give a web=$WEB && give b db=$DB && ctl backstore add c c &&
	refuses "--host web, --host db, --all-hosts or --unmapped" lun add all c &&
	ctl lun add all c --all-hosts && has $DB "1=b 2=c"'
try "a private disk that is missing still counts" '
	give a web=$WEB && give a db=$DB && give b db --save && rm b && reboot 3 && ctl backstore add c c &&
	refuses "host db has 0=a, 1=b" lun add all c'
try "a read-only mapping stays so until --writable" '
	give a web=$WEB --read-only && give a web=$WEB2 && ctl lun map all web a &&
	ctl lun map all web a --as 4 && has $WEB 4=a:ro && has $WEB2 4=a:ro &&
	ctl lun map all web a --writable && has $WEB 4=a'
try "a disk for one host is not put on a target that is open to all" '
	give a $WEB && ctl target set all generate_node_acls=true &&
	refuses generate_node_acls export b --port $PORT --allow $WEB'
REFUSAL="seq=1 event=refused cause=no_acl initiator=$(acl_of $NEW) target=$TARGET tpg=tpgt_1"
try "rejects names each LUN that it would give, and suggests no private one" '
	echo "$REFUSAL" > proc/driver/ib_srpt/journal && give a $WEB && give b $WEB &&
	exits 0 "acl add $TARGET $NEW --lun a --lun b" rejects && give c $DB &&
	exits 0 "acl add $TARGET $NEW --unmapped" rejects'

# Labels.
try "a label stands for all its ports" '
	give a web=$WEB --allow web=$WEB2 && give b web && has $WEB "0=a 1=b" && has $WEB2 "0=a 1=b" &&
	ctl backstore add c c && ctl lun add all c --host web && ctl lun unmap all web a &&
	has $WEB "1=b 2=c" && has $WEB2 "1=b 2=c" && ctl acl set all web label=www &&
	ctl acl remove all www && json ".acls | length" 0 acl list'
try "one more port gets what its host has" '
	give a db=$DB && give b web=$WEB --read-only && ctl acl add all web=$WEB2 && has $WEB2 1=b:ro'
try "and a label means the same ports on a new target" '
	give a web=$WEB --allow web=$WEB2 && ctl target add other && ctl export b --target other --allow web &&
	json "[.acls[].host]" "[\"$WEB\",\"$WEB2\"]" acl list other'

# Files.
try "a locked file is refused" '
	exec {lock}< a && flock -s $lock && refuses "locked by another program" export a --port $PORT --allow $WEB &&
	exec {lock}<&- && give a $WEB'
try "two files with one name have two serials, and each keeps its own" '
	mkdir x && mv b x/a && give a $WEB && first=$(serial a) && ctl unexport a && give x/a $WEB &&
	second=$(serial a) && differs "$second" "$first" && ctl unexport a && give a $WEB &&
	same "$(serial a)" "$first" && ctl unexport a && give x/a $WEB && same "$(serial a)" "$second"'
try "a file that is replaced while it is served is noticed, and not served later" '
	give a $WEB --save && replace a && exits 0 "deleted or replaced" status && finds file-replaced &&
	ctl save && reboot 3 && contains "$OUT" "is not the disk that it was" && has $WEB ""'
try "so is one that is deleted" 'give a $WEB && rm a && finds file-replaced'
try "and one in a file written by hand, unless it is to be known by its path" '
	write "\"a\"" && ctl apply && replace a && reboot 3 && write "\"a\"" "" "device_id = \"path\";" &&
	ctl apply --force && ctl save && replace a && reboot && has $WEB 0=a'
try "what 0.1.0 saved applies with the same identities, and export derives them as it did" '
	sed "s|/srv|$PWD|" "$TOP/selftests/fixtures/saved-by-0.1.0.conf" > "$CONF" && cp "$CONF" old &&
	ctl apply && ctl save && same "$(grep -v device_id "$CONF")" "$(< old)" && has $WEB "0=a 1=b:ro" &&
	was=$(serial a) && ctl clear --yes --save && rm -rf var && give a $WEB && same "$(serial a)" "$was"'

# Settings that lie.
try "a buffered file must admit its write cache" '
	refuses "claims to have no write cache" backstore add a a --buffered emulate_write_cache=false &&
	ctl backstore add a a --buffered && refuses "no write cache" backstore set a emulate_write_cache=false &&
	write "\"a\"" "" "buffered = true; emulate_write_cache = false;" && refuses "$CONF:2: " check --offline'
try "doctor finds one that another program has made" '
	ctl backstore add a a --buffered && attrib=($LIO/core/*/a/attrib) &&
	echo 0 > "${attrib[0]}/emulate_write_cache" && finds false-setting && give b $WEB &&
	refuses "no write cache" lun add all a'
try "direct I/O needs the block size of the device under the file" '
	queue=sys/dev/block/$(stat -c %Hd:%Ld a)/queue && mkdir -p "$queue" &&
	echo 4096 > "$queue/logical_block_size" &&
	refuses "block_size 512 is below the device" backstore add a a --async &&
	ctl backstore add a a --async block_size=4096'

# One disk's fault at boot.
try "a shared backstore that was changed costs only itself" '
	give a $WEB && give b $WEB --save && store=("$PWD"/$LIO/core/*/a) &&
	mkdir -p $LIO/iscsi/iqn/tpgt_1/lun/lun_0 && ln -s "${store[0]}" $LIO/iscsi/iqn/tpgt_1/lun/lun_0/link &&
	echo 0 > "${store[0]}/attrib/emulate_tpu" && reboot 3 && has $WEB 1=b && finds disk-missing iscsi'
try "so does one with a setting that the kernel refuses" '
	write "\"a\", \"b\"" "" "queue_depth = 1000000;" && exits 3 "queue_depth" apply --skip-missing &&
	has $WEB 1=b && not compgen -G "$LIO/core/*/a" && ctl save && grep -q 1000000 "$CONF"'

# doctor and status.
try "a disk that was left out" '
	give a $WEB && give b $WEB --save && json "[.findings[].id]" "[\"no-adapter\"]" doctor && mv b away && reboot 3 &&
	finds disk-missing "does not exist" && exits 0 "missing: b, $PWD/b" status &&
	json "[.missing_disks, .unsaved_changes]" "[[\"b\"],false]" status'
try "unsaved changes" '
	give a $WEB --save && ctl status && lacks "$OUT" unsaved && ctl backstore set a emulate_tpws=true &&
	exits 0 "unsaved changes" status'
try "a saved file that no longer applies" '
	give a $WEB --save && echo "bogus = 1;" >> "$CONF" && finds saved-invalid bogus'
try "three spellings of one port" '
	give a $WEB && mkdir -p $LIO/srpt/{0011:2233:4455:0a01/tpgt_1,0xFE800000000000000011223344550A01} &&
	finds name-spelling "0011:2233:4455:0a01, 0xFE80" && contains "$OUT" "rmdir /$LIO/srpt/0xFE80"'
finish
