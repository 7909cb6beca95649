# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the three guests of gateways.sh share.

# shellcheck source=selftests/guest/lib/common.sh
. "$SRPT_TOP/selftests/guest/lib/common.sh"

NETWORKS=([1]=192.0.2 [2]=198.51.100)
SHARE=$TMPDIR/share

# example NAME: print that block of the guide.
example()
{
	sed -n "/:name: $1\$/,/^[^ ]/ { /:name:/d; s/^   //p }" "$SRPT_TOP/Documentation/gateways.rst"
}

# plug INTERFACE-NUMBER ADDRESS
plug()
{
	load virtio_net && rxe_load && wait_for 30 test -e "/sys/class/net/eth$1" &&
		ip address add "$2/24" dev "eth$1" && ip link set "eth$1" up &&
		rdma link add "rxe$1" type rxe netdev "eth$1"
}

mount_share()
{
	mkdir "$SHARE" && mount -t 9p -o trans=virtio,version=9p2000.L share "$SHARE"
}
