#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Named hosts and groups, in verbs and in the file. Each case starts on a new machine.
# shellcheck disable=SC2317,SC2016,SC2034

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/ctl/lib.sh
. selftests/ctl/lib.sh
# shellcheck source=selftests/ctl/cases.sh
. selftests/ctl/cases.sh

# The group "pool" has web, with two ports, and db. It has the disks a and b.
pool()
{
	cat > "$CONF" <<- END && ctl apply
		version = 1;
		hosts = ({ name = "web"; ports = ($WEB, $WEB2); }, { name = "db"; ports = $DB; });
		groups = ({ name = "pool"; hosts = ("web", "db"); });
		backstores = ({ name = "a"; path = "$PWD/a"; }, { name = "b"; path = "$PWD/b"; });
		targets = ({ id = $PORT; luns = ("a", "b"); acls = "pool"; });
	END
}

is_out()
{
	test ! -e "$TPG/acls/$(acl_of "$1")"
}

# The saved file gives back the same tree, and the same file.
survives_reboot()
{
	local before

	ctl save && before=$("$SRPTCTL" acl list && "$SRPTCTL" host list && "$SRPTCTL" group list) &&
		ctl apply --check && reboot &&
		same "$("$SRPTCTL" acl list && "$SRPTCTL" host list && "$SRPTCTL" group list)" "$before" &&
		json .changed false save
}

try "hosts and groups can be named before there is a target" '
	ctl host add web $WEB $WEB2 && ctl group add pool web && ctl group add empty && survives_reboot &&
	json "[.hosts[] | .name, .ports, .groups]" "[\"web\",[\"$WEB\",\"$WEB2\"],[\"pool\"]]" host list &&
	give a pool && give b web && has $WEB "0=a 1=b" && has $WEB2 "0=a 1=b" &&
	json "[.groups[] | .name, .disks]" "[\"empty\",[],\"pool\",[\"a\"]]" group list'
try "a new member gets the group's LUNs under its numbers, and nobody's own" '
	pool && give c web && ctl lun map all pool b --as 7 --read-only &&
	ctl host add new $NEW --group pool && has $NEW "0=a 7=b:ro" && has $WEB "0=a 2=c 7=b:ro" &&
	lacks "$OUT" "host web" && survives_reboot && not grep -q except "$CONF"'
try "also in a group that was empty" '
	ctl group add pool && give a pool --read-only && survives_reboot &&
	ctl host add new $NEW --group pool && has $NEW 0=a:ro'
try "and after another program has restored the targets" '
	pool && rm -r run && ctl apply --check && ctl host add new $NEW --group pool && has $NEW "0=a 1=b"'
try "a host that has, or has had, another disk at such a number cannot join" '
	pool && give c new=$NEW && ctl lun map all new c --as 1 &&
	refuses "host new has c as LUN 1, and group pool has b as LUN 1" group add pool new &&
	ctl lun unmap all new c && refuses "has had \"c\" as LUN 1" group add pool new && has $NEW ""'
try "a host that may only read a disk gains no more by joining" '
	pool && give a new=$NEW --read-only && ctl group add pool new && has $NEW "0=a:ro 1=b" &&
	survives_reboot'
try "one that leaves keeps its own LUNs and those of its other groups" '
	pool && give c web && ctl group add readers web && give a readers --read-only &&
	ctl lun map all pool a --writable && ctl group remove pool web db && has $WEB "0=a:ro 2=c" &&
	is_out $DB && survives_reboot'
try "and does not get a missing disk back" '
	pool && give c web --save && mv b away && reboot 3 && ctl group remove pool web --save &&
	mv away b && ctl apply && has $WEB 2=c && has $DB "0=a 1=b"'
try "nobody joins unwarned while one is missing" '
	pool && mv b away && reboot 3 && refuses "disk b in the saved file" host add new $NEW --group pool &&
	refuses "disk b in the saved file" host set db ports=$NEW'
try "a group's LUN is not taken from one member, but from the group" '
	pool && refuses "member of group pool" lun unmap all web a &&
	refuses "member of group pool" acl remove all $WEB && ctl lun unmap all pool a && has $DB 1=b &&
	ctl acl remove all pool && is_out $DB && ctl acl add all pool --lun b && has $WEB2 1=b'
try "a LUN for everybody goes to the group too" '
	pool && ctl backstore add c c && ctl lun add all c && ctl host add new $NEW --group pool &&
	has $NEW "0=a 1=b 2=c"'
try "a whole group is not removed from under its hosts unasked" '
	pool && log_in $WEB && refuses "in use by web" group remove pool && ctl group remove pool --force &&
	json "[.hosts[].groups]" "[[],[]]" host list && not compgen -G "$TPG/acls/*"'
try "hosts and groups outlast their last disk" '
	pool && ctl unexport a && ctl unexport b && test ! -e $TPG && survives_reboot && give a pool &&
	has $DB 0=a'
try "a host that is removed stays out, also if it was only saved" '
	pool && ctl host remove web && is_out $WEB && ctl save && ctl clear --yes &&
	ctl host remove db --save && reboot && is_out $DB && json .hosts "[]" host list'
try "what another program took from a member is saved as it is" '
	pool && rm -r "$TPG/acls/$(acl_of $WEB2)/lun_1" "$TPG/acls/$(acl_of $DB)" && survives_reboot &&
	has $WEB "0=a 1=b" && has $WEB2 0=a && is_out $DB && grep -q "except = . \"db\", \"web\"" "$CONF"'
try "a setting that another program gave the group's ACL does not cost the group its LUNs" '
	pool && acl=("$TPG"/acls/0xffffffffff677270*) && echo 500 > "${acl[0]}/attrib/max_iops" &&
	ctl host add new $NEW --group pool && has $NEW "0=a 1=b"'

# Ports.
try "one command replaces a port, and leaves the other alone" '
	pool && give c web --read-only && ctl acl set all $WEB2 source=$WEB2 &&
	ctl host set web ports=$WEB,$NEW && has $NEW "0=a 1=b 2=c:ro" && is_out $WEB2 &&
	same "$(< "$TPG/acls/$(acl_of $NEW)/attrib/source")" $NEW && survives_reboot'
try "the new port knows the numbers that the old one did" '
	give a web=$WEB && give b web && ctl unexport a && ctl host set web ports=$NEW name=www &&
	refuses "host www has had \"a\" as LUN 0" lun map all www b --as 0'
try "also if a file replaces it, and after a reboot" '
	pool && sed -i "s/$DB/$NEW/; s/$WEB, $WEB2/0x0011223344550e01/; s/\"a\", \"b\"/\"b\", \"a\"/" "$CONF" &&
	refuses "host db has had \"a\" as LUN 0" check && refuses "host db has had" apply &&
	shut_down && refuses "host db has had" apply'
try "a port that has its own target is replaced there alone" '
	give a web=$WEB && ctl target add other && ctl export a --target other --allow web=$WEB2 &&
	ctl host set web ports=$WEB,$NEW && is_out $NEW && json "[.acls[].host]" "[\"$NEW\"]" acl list other &&
	survives_reboot'
try "a port has one host" '
	pool && refuses "port of host web" host add new $WEB && refuses "port of host db" acl set all $DB label=x &&
	refuses "not a port of host web" acl add all web=$NEW && refuses "is a group" host add pool $NEW &&
	refuses "is a host" group add web && exits 2 "cannot name a host" host add $NEW $NEW &&
	refuses "did you mean \"pool\"" host add new $NEW --group pol'
try "a port that is allowed already can be given a name" '
	give a $WEB && ctl host add web $WEB $WEB2 && has $WEB2 0=a && ctl host set web name=www &&
	json "[.acls[].label]" "[\"www\",\"www\"]" acl list'
try "a host's settings reach each of its ACLs, also a later one" '
	pool && ctl host set web max_iops=500 && ctl host add web $NEW && ctl target add other &&
	ctl export c --target other --allow web && ctl acl set other $WEB max_iops=600 && survives_reboot &&
	json "[.acls[].settings.max_iops] | sort" "[0,600,600,600,600,600,600]" acl list &&
	same "$(grep -c max_iops "$CONF")" 1'

try "fifty hosts with two ports, on four LUNs of two targets, print in under 80 lines" '
	"$TOP/selftests/ctl/fifty" /srv $WEB 192.0.2.1 > "$CONF" && exits 0 "ACLs 200" check --offline &&
	ctl check --offline --print && holds "$(wc -l <<< "$OUT") < 80"'
finish
