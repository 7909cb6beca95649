#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl explain finds no fault in what a healthy target prints: every verb of
# srptctl, the InfiniBand tools, and the kernel log.
# shellcheck disable=SC2317,SC2154
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"

ALL=$TMPDIR/outputs
used=()

# verb ARGUMENT...: run it, and keep what it prints.
verb()
{
	ctl "$@" && echo "$OUT" >> "$ALL" && used+=("$1" "$1 ${2-}")
}

every_verb_was_used()
{
	local name

	ctl help || return
	while read -r name; do
		[[ $name == explain || $(IFS=,; echo ",${used[*]},") == *",$name,"* ]] ||
			fail "this test does not run '$name'" || return
	done < <(sed -nE 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p' <<< "$OUT")
}

# srptctl explain knows the text on standard input, and finds no fault in it.
looks_healthy()
{
	local verdict

	verdict=$(srptctl explain 2>&1)
	[[ $verdict == 'Nothing is wrong'* ]] || fail "$verdict"
}

tool_looks_healthy()
{
	"$@" > "$TMPDIR/tool" && looks_healthy < "$TMPDIR/tool"
}

must ctl_begin
must ib_up
must load sd_mod ib_srp
guid=0x$(port_guid swib1)

must verb export "$TMPDIR/disk.img" --size 4M --port swib0:1 --allow "client=$guid"
must quietly srp_daemon -e -o -n -i swib1 -p 1
must one_login
must srp_disks 1
must fio_verify "$DISK" --size=256k
printf '%s\n' 'HANDLER vdisk_nullio {' 'DEVICE a' '}' 'TARGET_DRIVER ib_srpt {' \
	'TARGET fe80::1 {' 'enabled 1' 'LUN 0 a' '}' '}' > "$TMPDIR/scst.conf"
must load loop
must truncate -s 64M "$TMPDIR"/{state,shared}
must capture state losetup --find --show "$TMPDIR/state"
must capture shared losetup --find --show "$TMPDIR/shared"
must mkdir -p /etc/srpt-ng.d
defer rm -r /etc/srpt-ng.d
defer quietly srptctl resource stop san
cat > /etc/srpt-ng.d/san.conf << END
version = 1;
cluster = { state_device = "$state"; };
backstores = ({ name = "shared"; path = "$shared"; serial = "abc"; sharing = "failover"; });
targets = ({ id = "0x200002045300001100045381300030b2"; port_number = 1; luns = "shared";
             ports = "swib0:1"; acls = "0x0011223344550e01"; });
END

while read -r -u 3 -a words; do
	must verb "${words[@]}"
done 3<<- END
	status
	status --json
	sessions
	sessions --json
	ports
	metrics
	top --once
	events
	doctor
	rejects
	target login all
	target list
	backstore list
	lun list
	acl list
	save
	check
	import $TMPDIR/scst.conf
	apply
	debug on
	debug off
	backstore add spare --type ramdisk --size 1M
	backstore set spare emulate_write_cache=1
	alua add spare second
	alua set spare second preferred=1
	alua list
	target add other ports=swib0:1
	target set other queue_depth=32
	target drain other
	target resume other
	target disable other
	target enable other
	acl add other guest=0x0011223344550c01
	lun add other spare
	lun set other spare alua_group=second
	lun unmap other guest spare
	lun map other guest spare
	acl set other guest label=visitor
	acl remove other visitor
	lun remove other spare
	target remove other
	alua remove spare second
	backstore resize spare
	backstore rename spare extra
	backstore remove extra
	host add web 0x0011223344550d01
	host set web max_iops=500
	group add pool web
	host list
	group list
	group remove pool
	host remove web
	cluster init $state
	resource start san
	resource status san
	cluster status
	cluster prefer shared --none
	reservation list
	reservation clear shared --yes
	resource stop san
	cluster forget shared --yes
END

check "ibsrpdm" tool_looks_healthy ibsrpdm -d /dev/infiniband/umad2
check "ibstat" tool_looks_healthy ibstat swib0 1
check "rdma link" tool_looks_healthy rdma link show swib0/1
check "but not the second cable, which has no subnet manager" \
	contains "$(ibstat swib0 2 | srptctl explain)" '[no-subnet-manager]'
check "the kernel log with a host logged in" tool_looks_healthy klog
# The reset that it makes is in the log, so it comes after that check.
must verb selftest --port swib0:1
must verb disconnect client
must srp_logout
must verb unexport "$TMPDIR/disk.img"
must verb clear --yes
check "every verb has run" every_verb_was_used
check "and what they printed looks healthy" looks_healthy < "$ALL"
finish
