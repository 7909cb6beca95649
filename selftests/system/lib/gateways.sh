# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the guests of the tests with several gateways share.

# shellcheck source=selftests/guest/lib/common.sh
. "$SRPT_TOP/selftests/guest/lib/common.sh"

NETWORKS=([1]=192.0.2 [2]=198.51.100)
SHARE=$TMPDIR/share
# A neighbour with this address gets no packet.
NOBODY=52:54:00:00:ff:ff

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

# No udev runs here, and dlm_controld looks for its devices only in /dev/misc.
prepare_dlm()
{
	load dlm && mkdir -p /dev/misc /etc/dlm /run/dlm_controld /var/log/dlm_controld &&
		ln -s /dev/dlm-control /dev/dlm-monitor /dev/dlm_plock /dev/misc/
}

# With the guide's settings. Without udev, multipath reads the identifier from the disk.
run_multipathd()
{
	example gateway-multipath > /etc/multipath.conf && cat >> /etc/multipath.conf <<- END || return
		defaults {
			uid_attribute ""
			user_friendly_names yes
			find_multipaths no
			max_polling_interval 5
			reservation_key 0xabc
		}
	END
	multipathd -d -s &> /run/lab/multipathd.log &
}

mount_share()
{
	mkdir "$SHARE" && mount -t 9p -o trans=virtio,version=9p2000.L share "$SHARE"
}
