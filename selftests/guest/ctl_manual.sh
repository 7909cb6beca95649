#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The examples of the manual's first pages, and of the two man pages.
# shellcheck disable=SC2317
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"
. "$(dirname "$0")/lib/manual.sh"

# applies HEADING: the file under that heading of config-file.rst. It is written for
# a machine whose hosts have had no other disks.
applies()
{
	ctl clear --yes && rm /var/lib/srpt-ng/luns || return
	blocks config-file "$1" && printf '%s\n' "${LINES[@]}" > "$TMPDIR/example" &&
		ctl apply "$TMPDIR/example" && ctl_says "Nothing to change" apply "$TMPDIR/example"
}

use_and_undo()
{
	srp_hosts && SRP_HOST=${SRP_HOSTS[0]} && srp_disks &&
		follow first-disk "Use the disk" && put /mnt/proof "$1" &&
		follow first-disk "Keep it" && follow first-disk "Undo it" && srp_logout_all &&
		equal "$(debugfs -R 'cat proof' /dev/ram0 2> /dev/null)" "$1" "the file on the device" &&
		wipefs --quiet --all /dev/ram0
}

must ctl_begin
must modprobe brd rd_nr=1 rd_size=8192
must load sd_mod ext4
must mkdir -p /dev/vg0 /srv /mnt
defer rm -rf /dev/vg0 /srv/logs.img /srv/images.img
must ln -s ../ram0 /dev/vg0/data

must rxe_up
# Or a login from this same machine would come from the target's address.
must ip route replace local "$TARGET_IP" dev lab0 table local src "$INITIATOR_IP"
check "first disk: exporting over RoCE" follow first-disk "Over RoCE or iWARP"
check "the printed lines log in" paste_commands
check "the disk takes a filesystem" use_and_undo roce

check "srptctl: examples" follow srptctl Examples
must truncate -s 4M /srv/images.img
check "configuration file: the first example" applies Description
check "configuration file: the long example" applies Example
must ctl clear --yes
must soft_links_down

must ib_up
check "first disk: exporting over InfiniBand" follow first-disk "Over InfiniBand"
check "the disk takes a filesystem" use_and_undo infiniband
finish
