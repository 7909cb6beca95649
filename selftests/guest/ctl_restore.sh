#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# save, clear and apply give the same configfs tree, for a configuration that
# sets nearly everything. LIO's attributes and defaults differ between kernels.
# lab: healthy
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"

# image_with SETTINGS BLOCK-SIZE OPTIMAL-SECTORS: the settings give a file these values, and
# a second apply changes nothing.
image_with()
{
	local dirs

	echo "version = 1; backstores = ({ name = \"image\"; path = \"$TMPDIR/a file\"; $1 });" > image &&
		ctl apply image && ctl_says "Nothing to change" apply image || return
	dirs=("$LIO"/core/fileio_*/image/attrib)
	equal "$(< "${dirs[0]}/block_size") $(< "${dirs[0]}/optimal_sectors")" "$2 $3"
}

must ctl_begin
must load loop
cd "$TMPDIR" || exit
must truncate -s 4M "a file" loop0 loop1
must losetup /dev/loop0 loop0
must losetup --read-only /dev/loop1 loop1
must eval "sed 's|/srv|$TMPDIR|' '$SRPT_TOP/selftests/fixtures/srpt-ng.conf.v1' > first"
if [[ $SRPT_KERNEL == 5.10 ]]; then
	check "a setting that this kernel lacks is named" \
		eval 'ctl_exits 1 apply first && said "company_id = 0xabcdef: this kernel has no such setting"'
	must sed -i /company_id/d first
fi

check "the version 1 fixture applies" ctl apply first
check "a second apply does nothing" ctl_says "Nothing to change" apply first
must eval 'snapshot > tree'
check "configfs has what the file says" equal "$(grep -c -F -f - tree <<- END
	/wwn/vendor_id: EXAMPLE
	/attrib/block_size: 4096
	/alua/far/alua_access_state: 2
	/attrib/portals: 192.0.2.1:5555,[2001:db8::1]:5555
	/attrib/label: Büro "1"
	/lun_9/write_protect: 1
	/discovery_auth/rdma_cm_port: 5999
END
)" 7
check "save" ctl save
check "clear" ctl clear --yes
check "leaves no backstore" backstores_are
check "apply" ctl apply
check "gives the same tree, with the same serials" same_tree tree
check "a second apply of that does nothing" ctl_says "Nothing to change" apply
check "saving again gives the same text" eval "srptctl save - | quietly diff $CONF -"

printf '%s\n' 'version = 1;' 'backstores = (' \
	'{ name = "volume"; path = "/dev/loop0"; serial = "00112233-4455"; },' \
	"{ name = \"image\"; path = \"$TMPDIR/a file\"; } );" > plain
check "a file without the settings puts the defaults back" ctl apply plain
must ctl save -
check "but for those that come from the device" \
	equal "$(grep -c -E 'emulate|_id = "[A-Z]|block_size|alua|target' <<< "${OUT#*version}")" 0

# Up to Linux 6.1, a file's hw_max_sectors follows its block size.
check "a file with large blocks is left alone by a second apply" image_with 'block_size = 4096;' 4096 16384
must ctl save -
check "and saved without optimal_sectors" not grep optimal_sectors <<< "$OUT"
check "which can be set" image_with 'block_size = 4096; optimal_sectors = 128;' 4096 128
check "and put back" image_with 'block_size = 2048;' 2048 16384
must ctl clear --yes
check "what version 0.1 saved for such a file applies" \
	image_with 'block_size = 4096; optimal_sectors = 16384;' 4096 16384
finish
