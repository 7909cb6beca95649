#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "srptctl selftest" on a mock of LIO, where no target comes online: its refusals, what it
# says of an adapter, and a system call that does not return.
# shellcheck disable=SC2317,SC2016

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/ctl/lib.sh
. selftests/ctl/lib.sh

ADAPTER=sys/class/infiniband/mlx5_0

add_adapter()
{
	mkdir -p $ADAPTER/{device,ports/1/gids} sys/class/{infiniband_srp,scsi_generic} &&
		ln -s ../../bus/pci/drivers/mlx5_core $ADAPTER/device/driver &&
		echo 20.39.1002 > $ADAPTER/fw_ver &&
		echo InfiniBand > $ADAPTER/ports/1/link_layer &&
		echo "4: ACTIVE" > $ADAPTER/ports/1/state &&
		echo fe80:0000:0000:0000:0011:2233:4455:0a01 > $ADAPTER/ports/1/gids/0
}

leaves_nothing()
{
	same "$(find $LIO -mindepth 1)" $LIO/core
}

# Opening a FIFO waits as a hung adapter's file does. The report must come, and its pipe close.
survives_a_hang()
{
	local status=0

	rm $ADAPTER/fw_ver && mkfifo $ADAPTER/fw_ver || return
	exits 3 "has waited for the kernel for 20 s" selftest --timeout 10 &&
		contains "$OUT" 'still testing port mlx5_0:1, at the step "setup"' &&
		contains "$OUT" "failed at setup" || status=1
	timeout 60 tee $ADAPTER/fw_ver <<< late > /dev/null &&
		flock -w 60 run/srpt-ng/selftest.lock true && return $status
}

must new_machine
check "a bad timeout" exits 2 "from 10 to 3600" selftest --timeout 1m
check "no adapter" exits 3 "[no-adapter]" selftest
must add_adapter
check "an unknown port" exits 1 'no port "mlx5_0:2"' selftest --port mlx5_0:2
check "the report has the driver and the firmware" exits 3 "driver=mlx5_core firmware=20.39.1002" selftest
check "so has the JSON" json '.ports[0] | [.adapter.driver, .adapter.firmware, .failed_step, .negotiated]' \
	'["mlx5_core","20.39.1002","setup",null]' selftest
check "a failed setup is undone" leaves_nothing
check "a call that hangs is reported" survives_a_hang
must rm $ADAPTER/fw_ver
must mkdir -p $LIO/srpt
echo "srpt-ng 0.1.0" > $LIO/srpt/version
check "an older driver is refused" exits 1 "older than srptctl" selftest
finish
