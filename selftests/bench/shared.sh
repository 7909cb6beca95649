#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the gate of a shared disk costs steady I/O. The data path is the same for "failover"
# and "cluster". It needs a guest in which an instruction takes a nanosecond.

# shellcheck source=selftests/bench/rig.sh
. "$(dirname "$0")/rig.sh"

# cost LUN LOAD DIRECTION: sets COST.
cost()
{
	DISK=${DISKS[$1]}
	plain_queue "$DISK" && run_load "$2" "$3" 40ms 1s && COST=$((1000000000 / IOPS))
}

must put /etc/machine-id 0123456789abcdef0123456789abcdef
must quiet_fabric
must adapter_yields
must null_device plain
plain=$NULL_DEVICE
must null_device shared
shared=$NULL_DEVICE
must null_device state size=64 memory_backed=1
must quietly srptctl cluster init "$NULL_DEVICE"
must mkdir -p /etc/srpt-ng.d
cat > /etc/srpt-ng.d/san.conf << END
version = 1;
cluster = { state_device = "$NULL_DEVICE"; };
backstores = ({ name = "plain"; path = "$plain"; },
              { name = "shared"; path = "$shared"; serial = "shared"; sharing = "failover"; });
targets = ({ id = "0x$(port_gid swib0)"; port_number = 1; luns = ("plain", "shared");
             acls = "0x$(port_guid swib1)"; });
END
must quietly srptctl resource start san
must wait_for 30 srp_login_ib max_sect=2048
must srp_disks 2
for load in 4k-1 4k-32; do
	for direction in read write; do
		must cost 0 $load $direction
		plain=$COST
		must cost 1 $load $direction
		record shared load=$load direction=$direction "plain=$plain" "shared=$COST"
	done
done
