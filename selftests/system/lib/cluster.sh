# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the two guests of cluster.sh share.

# shellcheck source=selftests/system/lib/gateways.sh
. "$SRPT_TOP/selftests/system/lib/gateways.sh"
# shellcheck source=selftests/guest/lib/conformance.sh
. "$SRPT_TOP/selftests/guest/lib/conformance.sh"
# shellcheck source=selftests/guest/lib/ctl.sh
. "$SRPT_TOP/selftests/guest/lib/ctl.sh"
# shellcheck source=selftests/guest/lib/cluster.sh
. "$SRPT_TOP/selftests/guest/lib/cluster.sh"

# Only gw2 is ever switched off, and not before the test allows it.
write_fence_agent()
{
	cat > /usr/sbin/fence_lab <<- END && chmod +x /usr/sbin/fence_lab
		#!/bin/sh
		until [ $1 = 1 ] && [ -e $SHARE/may-fence ]; do sleep 0.5; done
		: > $SHARE/switch-off
		until [ -e $SHARE/is-off ]; do sleep 0.2; done
	END
}

# The token's limit is long, since an emulated guest on a busy host can stand still for seconds.
start_corosync()
{
	cat > /etc/corosync/corosync.conf <<- END && corosync
		totem {
		  version: 2
		  cluster_name: lab
		  token: 10000
		  consensus: 12000
		}
		logging {
		  to_logfile: yes
		  logfile: /run/lab/corosync.log
		  to_syslog: no
		}
		quorum {
		  provider: corosync_votequorum
		  two_node: 1
		}
		nodelist {
		  node {
		    nodeid: 1
		    ring0_addr: 198.51.100.1
		  }
		  node {
		    nodeid: 2
		    ring0_addr: 198.51.100.2
		  }
		}
	END
}

start_dlm()
{
	prepare_dlm &&
		printf '%s\n' 'fence_all /usr/sbin/fence_lab' enable_plock=0 > /etc/dlm/dlm.conf &&
		dlm_controld && wait_for 300 test -e /sys/kernel/config/dlm/cluster/comms/1 \
			-a -e /sys/kernel/config/dlm/cluster/comms/2
}

# join_cluster 1|2: as that gateway, with the state device /dev/vda and the disk GATED.
join_cluster()
{
	put /proc/sys/kernel/hostname "gw$1" && ctl_begin && mount_share && plug 0 "192.0.2.$1" &&
		ip address add "198.51.100.$1/24" dev eth0 &&
		load virtio_blk && wait_for 30 test -b /dev/vda -a -b /dev/vdb && gate_up /dev/vdb &&
		quiet_console && write_fence_agent "$1" && start_corosync &&
		wait_for 300 quietly corosync-quorumtool -s && start_dlm
}
