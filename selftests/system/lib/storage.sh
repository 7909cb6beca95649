# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The storage of lib/rack.sh, as its guests see it. For each kind there are three steps:
#
#   KIND_provide   on the initiator, first. Sets BACKING, a view of the disk past the gateways.
#   KIND_attach    on a gateway, at each boot
#   KIND_format    on the initiator, once all gateways have booted

DATA=/dev/rbd/rbd/data
STATE=/dev/rbd/rbd/srpt-state

# guide_paths DISK STATE-DEVICE: give them the names that the guide's file has.
guide_paths()
{
	wait_for 30 test -b "$1" -a -b "$2" && mkdir -p ${DATA%/*} && ln -s "$1" $DATA && ln -s "$2" $STATE
}

# is_suspect DEVICE: on a gateway. Without "sharing", it has no reservations to offer.
is_suspect()
{
	ctl_says uncoordinated backstore add plain "$1" &&
		equal "$(cat "$LIO"/core/*/plain/attrib/emulate_{pr,caw} | xargs)" "0 0" &&
		ctl backstore remove plain
}

san_provide()
{
	BACKING=/dev/vda
	load virtio_blk && wait_for 30 test -b $BACKING
}

san_attach()
{
	load virtio_blk && guide_paths /dev/vda /dev/vdb
}

san_format()
{
	on 1 "ctl cluster init $STATE"
}

drbd_provide()
{
	san_provide
}

drbd_attach()
{
	load virtio_blk drbd && wait_for 30 test -b /dev/vdb &&
		echo 'global { usage-count no; } include "drbd.d/*.res";' > /etc/drbd.conf &&
		example drbd-resource | sed 's,/dev/vg0/data,/dev/vda,; s,/dev/vg0/srpt-state,/dev/vdb,' \
			> /etc/drbd.d/san.res
}

# Both disks are all zeroes, so they need no first synchronization.
drbd_format()
{
	on_all "drbdadm create-md --force san && drbdadm up san" &&
		on 1 "drbdadm wait-connect san && drbdadm -- --clear-bitmap new-current-uuid san/0 &&
		      drbdadm -- --clear-bitmap new-current-uuid san/1 && drbdadm primary san &&
		      is_suspect /dev/drbd0 && ctl cluster init /dev/drbd1 && drbdadm secondary san"
}

ceph_configure()
{
	cat > /etc/ceph/ceph.conf <<- END
		[global]
		fsid = 7b0e6f1c-52a4-4d39-8c17-e2f09a6b3d45
		mon host = v1:$INITIATOR_IP:6789
		auth cluster required = none
		auth service required = none
		auth client required = none
		osd pool default size = 1
		osd crush chooseleaf type = 0
		osd objectstore = memstore
		osd class update on start = false
		osd op num shards = 1
		mon data = /run/mon
		osd data = /run/osd
		log file = /run/lab/ceph.log
		[osd]
		public addr = $INITIATOR_IP
	END
}

# rbd_map IMAGE: as "rbd map" does, which needs udev.
rbd_map()
{
	load rbd && put /sys/bus/rbd/add_single_major "$INITIATOR_IP:6789 name=admin rbd $1 -"
}

# One monitor, and one OSD in memory.
rbd_provide()
{
	local osd=0d5f3a7e-9b21-4c68-a4e0-6c1b8d2f7e93 image

	BACKING=/dev/rbd0
	mkdir -p /run/{ceph,mon,osd} && ceph_configure &&
		quietly monmaptool --create --addv a "[v1:$INITIATOR_IP:6789]" \
			--fsid "$(ceph-conf --lookup fsid)" /run/monmap &&
		quietly ceph-mon -i a --mkfs --monmap /run/monmap && quietly ceph-mon -i a &&
		quietly ceph <<< "osd new $osd"$'\n'"osd pool create rbd 1" &&
		quietly ceph-osd -i 0 --mkfs --osd-uuid $osd && quietly ceph-osd -i 0 || return
	for image in data srpt-state; do
		quietly rbd create --size 64 --image-feature layering $image || return
	done
	rbd_map data
}

rbd_attach()
{
	ceph_configure && rbd_map data && rbd_map srpt-state && guide_paths /dev/rbd0 /dev/rbd1 &&
		cat /sys/bus/rbd/devices/0/client_addr > "$SHARE/ceph-client-${HOSTNAME#gw}"
}

rbd_format()
{
	on 1 "is_suspect $DATA" && san_format
}
