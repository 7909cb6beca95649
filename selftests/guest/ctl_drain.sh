#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's recipe for maintenance, under multipathd and verified I/O. The initiator
# has its default fast_io_fail_tmo, and the map does not queue, so a lost path would show.
# lab: exact
# shellcheck disable=SC2317,SC2154,SC2016,SC2034
. "$(dirname "$0")/lib/config.sh"
. "$(dirname "$0")/lib/ctl.sh"
. "$(dirname "$0")/lib/manual.sh"
. "$(dirname "$0")/lib/multipath.sh"

# The path that is down has failed this often.
failures_are()
{
	contains "$(dmsetup status mpatha)" " F $1 "
}

must ctl_begin
must ib_up
must opensm_start 2
must initiator_load
must ctl host add node01 "$(port_guid swib1 1)" "$(port_guid swib1 2)"
must ctl export "$TMPDIR/disk" --size 4M --buffered --port swib0:1 --port swib0:2 --allow node01
for port in 1 2; do
	TPG=$SRPT/0x$(port_gid swib0 $port)/tpgt_1
	must login_by dgid "" $port
	must srp_disks
	must announce "$DISK"
	((port == 2)) || check "a host's only path is not drained" \
		ctl_refuses "no other path" target drain swib0:1
done
must multipath_start fail

# It writes 3.2 MB. In a second pass, fio would overwrite parts of blocks that it has yet to verify.
fio_verify "$MAP" --size=4m --bsrange=4k-16k --iodepth=4 --rate_iops=40 --time_based --runtime=20 \
	--verify_backlog=16 --max_latency=2s --write_lat_log="$TMPDIR/io" &
io=$!
must io_flows port=swib0:1
check "maintenance" follow operations Maintenance
check "the host leaves the path" wait_for 2 active_paths 1
check "I/O goes on through the other" io_flows port=swib0:2
check "which is now the last" ctl_refuses "no other path" target drain swib0:2
pause 3
check "multipathd does not try the drained path meanwhile" failures_are 1
check "afterwards" follow operations Afterwards
check "it is taken back" eval 'wait_for 10 active_paths 2 && io_flows port=swib0:1'
check "with no new login" equal "$(srpt_sum sessions session)" 3 "the sum of the sessions' numbers"
must ctl target drain swib0:2
must wait_for 2 active_paths 1
must ctl target disable swib0:2
check "a drained target can be disabled" io_flows port=swib0:1
check "all of that was under the same I/O" kill -0 $io
check "which is verified, had no error, and never waited 2 s" wait $io
note "the longest wait was $(($(cut -d , -f 2 "$TMPDIR"/io_lat*.log | sort -n | tail -n 1) / 1000)) us"

TPG=$SRPT/0x$(port_gid swib0 1)/tpgt_1
must ctl target drain swib0:1 --force
must login_by dgid initiator_ext=1
must srp_disks
check "a host that logs in meanwhile learns the size" reads "/sys/block/${DISK##*/}/size" 8192
check "and can register" quietly sg_persist --out --register --param-sark=1 "$DISK"
finish
