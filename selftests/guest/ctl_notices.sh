#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a host is told when its disk grows and when its target is drained, command by command.
# shellcheck disable=SC2016,SC2317,SC2034,SC2153
. "$(dirname "$0")/lib/config.sh"
. "$(dirname "$0")/lib/ctl.sh"

# answers DEVICE PART: to TEST UNIT READY.
answers()
{
	contains "$(test_unit_ready "$1" 2>&1)" "$2"
}

must ctl_begin
must rxe_up
must ip route replace local "$TARGET_IP" dev lab0 table local src "$INITIATOR_IP"
must ctl export "$TMPDIR/a" --size 1M --listen "$TARGET_IP:5555" --allow "web=$INITIATOR_IP"
must ctl export "$TMPDIR/b" --size 1M --allow web
must ctl lun map all web b --as 5
tpgs=("$SRPT"/0x*/tpgt_1)
TPG=${tpgs[0]}
must login_by dest=
must srp_disks 2
same=$(sg_of "${DISKS[0]}") grown=$(sg_of "${DISKS[5]}")

must ctl backstore set b size=2M
check "the other disk reports nothing" quietly test_unit_ready "$same"
check "nor does INQUIRY" quietly sg_inq "$grown"
check "the next command reports the new size" answers "$grown" "Capacity data has changed"
check "once" quietly test_unit_ready "$grown"
must put "$LIO"/core/*/b/control fd_dev_size=$((3 << 20))
check "the driver lists a LUN that has grown unannounced" reads "$TPG/resized_luns" 1
check "and takes no other number" refuses "$TPG/resized_luns" 5
check "backstore resize announces it" ctl_says "tell the hosts" backstore resize b
check "a read is repeated after that, and succeeds" \
	dd if="${DISKS[5]}" of=/dev/null bs=4k count=1 iflag=direct status=none
check "having taken the report" quietly test_unit_ready "$grown"

must ctl backstore set b size=4M
must ctl target drain all --force
check "a drained target says so" reads "$TPG/state" drained
check "in the metrics too" eval 'ctl metrics && grep -q "^srpt_target_drained{.*} 1$" <<< "$OUT"'
check "and fails a path check" answers "$same" "target port in unavailable state"
check "and a write" not sg_raw -s 512 -i /dev/urandom "$same" 2a 00 00 00 00 00 00 00 01 00 2> /dev/null
check "which leaves the disk alone" cmp -n 1M "$TMPDIR/a" /dev/zero
check "but gives the size" quietly sg_readcap "$same"
must ctl target resume all
check "it resumes in the same session" quietly test_unit_ready "$same"
# The session ends with the other disk's report still pending, for the leak checker to see.
finish
