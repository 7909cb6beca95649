#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl's verbs under ASan and UBSan, on a mock of LIO: plans, exit codes,
# JSON, completion, and that the manual names all of them.
# shellcheck disable=SC2317,SC2016,SC2034

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/ctl/lib.sh
. selftests/ctl/lib.sh

HOST=0x0011223344550b01
ODD='a "b" \ $(touch x); Ü'

# plans LINES ARGUMENT...: a dry run prints just these, and the real run begins with them.
plans()
{
	exits 0 "" "${@:2}" --dry-run && same "$OUT" "$1" && exits 0 "$1" "${@:2}"
}

# add_port DEVICE LINK-LAYER GUID
add_port()
{
	local dir=sys/class/infiniband/$1/ports/1

	mkdir -p "$dir/gids"
	echo "$2" > "$dir/link_layer"
	echo "4: ACTIVE" > "$dir/state"
	echo "fe80:0000:0000:0000:$3" > "$dir/gids/0"
}

# completes LINE EXPECTED
completes()
{
	local COMP_LINE="srptctl $1" COMPREPLY
	local COMP_POINT=${#COMP_LINE}

	_srptctl "$SRPTCTL" "${COMP_LINE##*[ :]}"
	same "${COMPREPLY[*]}" "$2"
}

# documented PAGE: it has each line of standard input at the start of a literal or a word.
documented()
{
	local word count=0 missing='' page

	page=$(< "$TOP/Documentation/$1.rst")
	while read -r word; do
		((++count))
		[[ $page == *[\`\ ]"$word"[\`\ ]* ]] || missing+=" $word"
	done
	((count > 5)) && same "$missing" ""
}

verbs()
{
	"$SRPTCTL" help | sed -n -E 's/^  ([a-z]+( [a-z]+)?) .*/\1/p'
}

options()
{
	verbs | xargs -L 1 "$SRPTCTL" help |
		grep -o -E '^  --[a-z-]+'
}

must new_machine
truncate -s 1M one two "$ODD"

check "help exits with 0" exits 0 "Usage: srptctl export" export --help
check "an unknown verb with 2" exits 2 'unknown verb "exprot"' exprot
check "an unknown option" exits 2 "unknown option --bogus" status --bogus
check "a missing operand" exits 2 "lun add needs TARGET BACKSTORE" lun add store
check "export without a host" exits 2 "say who may log in" export one
check "clear without --yes" exits 2 "add --yes" clear
check "a missing file with 1" exits 1 "'srptctl save' writes one" apply
check "no adapter" exits 1 "no RDMA port" export one --allow $HOST
add_port rxe0 Ethernet 0211:22ff:fe33:4455
check "only RoCE" exits 1 "add --listen ADDRESS:5555" export one --allow $HOST
add_port ib0 InfiniBand 0011:2233:4455:0a01
check "a bad host" exits 2 '"0x12" is no host' export new --size 1M --allow 0x12
check "leaves no new file behind" test ! -e new
check "output that cannot be written" eval '"$SRPTCTL" status > /dev/full 2>&1; same $? 1'

check "export's plan" plans "+ backstore one: file $SRPTCTL_ROOT/one
~ backstore one: product_id = one
~ backstore one: emulate_tpu = 1
+ target ib0:1
+ target ib0:1: LUN 0 is one
+ target ib0:1: host web
+ target ib0:1: host web: LUN 0 is one, read-write
~ target ib0:1: enable" export one --allow web=$HOST
check "again, in another spelling" exits 0 "Nothing to change" export one --allow fe80::11:2233:4455:B01
check "a second disk reaches only its own hosts" plans "+ backstore two: file $SRPTCTL_ROOT/two
~ backstore two: product_id = two
~ backstore two: emulate_tpu = 1
+ target ib0:1: LUN 1 is two
+ target ib0:1: host db
+ target ib0:1: host db: LUN 1 is two, read-only" export two --allow db=0011:2233:4455:0b02 --read-only
check "a verb says that it is not saved" exits 0 "Not saved" target set ib0:1 queue_depth=8
check "or saves" exits 0 "Saved in $CONF" target set ib0:1 queue_depth=16 --save
first=$(< "$CONF")
check "lun map" plans "+ target ib0:1: host web: LUN 5 is two, read-write" lun map all web two --as 5
check "lun unmap, which is back at the saved file" \
	exits 0 "This is the configuration saved" lun unmap all web two
check "apply waits for a pipe without the lock, which its writer needs" \
	eval '{ sleep 1; timeout 60 "$SRPTCTL" save -; } | "$SRPTCTL" apply --check - > /dev/null'
check "a bad setting" exits 2 'did you mean "queue_depth"' target set ib0:1 queue_dept=8
check "an unknown target" exits 1 'no target "ib0:2"' lun add ib0:2 one
check "a backstore in use stays" exits 1 "has LUNs" backstore remove one
check "a file does not shrink" exits 1 "cut off data" backstore set one size=512K
check "alua add" plans "+ backstore one: ALUA group far, ID 1
~ backstore one: ALUA group far: state = standby" alua add one far state=standby
check "lun set" plans "~ target ib0:1: LUN 0: alua_group = far" lun set all one alua_group=far
check "acl set" plans "~ target ib0:1: host $ODD: label = $ODD" acl set all db "label=$ODD"
check "a table lines up after a label that is not ASCII" exits 0 "web                    0x" acl list
check "target disable" plans "~ target ib0:1: disable" target disable all
check "target enable" plans "~ target ib0:1: enable" target enable all
check "a ramdisk" plans "+ backstore mem: ramdisk 1M
~ backstore mem: product_id = mem" backstore add mem --type ramdisk --size 1M
check "lun add for one host" plans "+ target ib0:1: LUN 2 is mem
+ target ib0:1: host web: LUN 2 is mem, read-write" lun add all mem --host web
check "unexport keeps a ramdisk's data" exits 0 "The ramdisk keeps its data" unexport mem
check "backstore remove says what is lost" plans "- backstore mem, and the data in it" backstore remove mem
check "an odd path" exits 0 "" backstore add odd "$ODD"

echo "session=7 target=0xfe800000000000000011223344550a01 tpg=tpgt_1 dynamic=0" \
	"acl=0x00000000000000000011223344550b02 initiator=0x00000000000000090011223344550b02" \
	"peer=fe80::1 port=ib0:1 cm=ib state=live channels=2 luns=0 read_bytes=5000000000" \
	> proc/driver/ib_srpt/sessions
check "status flags a session without disks" exits 0 "sees no disk" status
check "JSON: ports" json '[.version, .ports[0].guid, .ports[1].link]' \
	'[1,"0x0011223344550a01","roce"]' ports
check "JSON: a path stays text" json '.backstores[0].path' "$SRPTCTL_ROOT/$ODD" backstore list
check "JSON: so does a label" json '.acls[1].label' "$ODD" acl list
check "JSON: targets" json '.targets[0] | [.label, .enabled, .settings.queue_depth, .settings.portals]' \
	'["ib0:1",true,16,[]]' target list
check "JSON: LUNs" json '[.luns[] | .lun, .alua_group]' '[0,"far",1,"default_tg_pt_gp"]' lun list
check "JSON: ALUA groups" json '.alua_groups[1] | [.id, .settings.state]' '[1,"standby"]' alua list one
check "JSON: sessions" json '.sessions[0] | [.session, .read_bytes]' '[7,5000000000]' sessions
check "metrics escape a label" exits 0 'host="a \"b\" \\ $(touch x); Ü"' metrics
check "disconnect takes the host's GUID" exits 0 "Closed session 7" disconnect 0011223344550b02
check "and not another's" exits 0 "has no session" disconnect $HOST

check "the manual has every verb" documented srptctl < <(verbs)
check "every option" documented srptctl < <(options)
check "every metric" documented srptctl < <("$SRPTCTL" metrics | awk '/^# TYPE/ { print $3 }')
check "every JSON key" documented srptctl < <("$SRPTCTL" --json |
	jq -r '[(.. | objects | .settings? // empty) |= {} | .. | objects | keys[]] | unique[]')
check "and every setting" documented config-file < <(sed -n -E \
	's/^\t(\{ ATTRIB\(|\{ IN\("[a-z_/]*", |NUMBER\(|OTHER\()([a-z_0-9]+).*/\2/p' \
	"$TOP/configfs/model/attr_tables.c" "$TOP/include/srpt_attrs.h")

# shellcheck source=tools/srptctl.bash
. "$TOP/tools/srptctl.bash"
check "completion: verbs" completes "s" "save selftest sessions status"
check "the self-test's ports" completes "selftest --port r" "rxe0:1"
check "second words" completes "lun m" "map"
check "options" completes "export disk --re" "--read-only"
check "targets, across a colon" completes "lun add ib0:" "1"
check "backstores" completes "lun add --lun 3 ib0:1 t" "two"
check "an option's value" completes "export disk --port r" "rxe0:1"
check "an odd label is quoted" completes "disconnect a" "$(printf %q "$ODD")"
rm proc/driver/ib_srpt/sessions

SCRATCH=0x111111111111111173656c6674657374
must mkdir -p $LIO/srpt/$SCRATCH/tpgt_1 $LIO/core/rd_mcp_999000001/scratch
check "the self-test's objects are not saved" eval 'exits 0 targets save - && lacks "$OUT" $SCRATCH'
check "nor removed by an apply" eval '"$SRPTCTL" save - > now &&
	exits 0 "Nothing to change" apply now && test -d $LIO/srpt/$SCRATCH'
check "and no other target gets such an ID" exits 1 "keeps for itself" target add $SCRATCH
must rmdir $LIO/srpt/$SCRATCH{/tpgt_1,} $LIO/core/rd_mcp_999000001{/scratch,}

chmod 600 "$CONF"
check "save keeps the previous file" eval 'exits 0 Saved save && same "$(< "$CONF.bak")" "$first"'
check "also when run twice" eval 'exits 0 Saved save && same "$(< "$CONF.bak")" "$first"'
check "and the mode" same "$(stat -c %a "$CONF")" 600
check "the saved file is what runs" exits 0 "Nothing to change" apply
check "a save that cannot be written" exits 1 "cannot write nowhere/file" save nowhere/file
check "check" exits 0 "is valid: backstores 3, targets 1, LUNs 2, ACLs 2" check
echo 'bogus = 1;' | cat "$CONF.bak" - > bad
check "a file with a mistake is not applied in part" \
	eval 'exits 1 "bad:" apply bad && exits 0 "Nothing to change" apply'

check "clear" exits 0 "- target ib0:1" clear --yes
check "leaves nothing" same "$(find $LIO -mindepth 1)" $LIO/core
saved=$(< "$CONF")
mv one away
check "a missing file gives file, line and fix" exits 1 "$CONF:15: backstore \"one\": " check
check "unless --offline" exits 0 "is valid" check --offline
check "--skip-missing exits with 3" exits 3 "applied all but these backstores: one" apply --skip-missing
check "and serves the rest" json '[.luns[].backstore]' '["two"]' lun list
check "save keeps the missing disk as it was" eval 'exits 0 stays save && same "$(< "$CONF")" "$saved"'
check "also after clear and another such apply" \
	eval 'exits 0 "" clear --yes && exits 3 "" apply --skip-missing && exits 0 stays save'
check "unexport spares the hosts and targets that the missing disk needs" \
	eval 'exits 0 "" unexport two --save && grep -q "label = \"web\"" "$CONF"'
check "it stays in the file when its target is removed" \
	eval 'exits 0 "" target remove all && exits 0 stays save && not grep "^targets" "$CONF"'
check "--force drops it" eval 'exits 0 Saved save --force && not grep one\" "$CONF"'

rm etc/machine-id
printf '%s\n' 'version = 1; targets = ({ label = "a"; });' > labelled
check "without a machine ID, nothing is derived" exits 1 "systemd-machine-id-setup" check labelled

finish
