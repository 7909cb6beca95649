# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the benchmark's guest scripts share. They print their results as records.

# shellcheck source=selftests/guest/lib/io.sh
. "$SRPT_TOP/selftests/guest/lib/io.sh"
# shellcheck source=selftests/guest/lib/devices.sh
. "$SRPT_TOP/selftests/guest/lib/devices.sh"
# shellcheck source=selftests/guest/lib/scripted.sh
. "$SRPT_TOP/selftests/guest/lib/scripted.sh"
# shellcheck source=selftests/bench/loads.sh
. "$SRPT_TOP/selftests/bench/loads.sh"

# Each figure is the mean of so many measurements, and more if they scatter.
ROUNDS=3
MAX_ROUNDS=40

# enough LEAST MEASUREMENT...: whether twice the standard error of their mean is within 4%.
enough()
{
	local value count=$(($# - 1)) sum=0 squares=0

	for value in "${@:2}"; do
		((sum += value, squares += value * value))
	done
	((count >= MAX_ROUNDS ||
	  (count >= $1 && 2500 * (count * squares - sum * sum) <= (count - 1) * sum * sum)))
}

# record KIND KEY=VALUE...
record()
{
	echo "record kind=$1 ${*:2}"
}

# null_disk NAME [SETTING=VALUE...]: an iblock backstore on a null_blk device.
null_disk()
{
	null_device "$@" && backstore_iblock "$1" "$NULL_DEVICE"
}

# use_driver ours|in-tree|floor: load it, with nothing configured.
use_driver()
{
	srp_logout_all && target_remove_all || return
	[[ ! -d /sys/module/ib_srpt ]] || wait_for 30 rmmod ib_srpt || return
	case $1 in
	ours)
		target_load ;;
	in-tree)
		load target_core_mod ib_cm rdma_cm &&
			insmod "/lib/modules/$(uname -r)"/kernel/drivers/infiniband/ulp/srpt/ib_srpt.ko* &&
			mkdir "$SRPT" ;;
	*)
		load target_core_mod ;;
	esac
}

# serve DRIVER LOGIN-FUNCTION: one null disk with default settings. Sets DISK.
serve()
{
	use_driver "$1" && null_disk fast || return
	if [[ $1 == floor ]]; then
		loopback_export fast
	else
		target_export fast && rdma_cm_listen && "$2" max_sect=2048 && srp_disks
	fi && plain_queue "$DISK"
}

# With payload copies off, the software adapter costs about what a driver does.
quiet_fabric()
{
	TARGET_DEV=swib0 INITIATOR_DEV=swib1
	load ib_umad ib_uverbs swib && opensm_start 1 --sweep 0 && put "$SWIB/copy_payload" 0 &&
		initiator_load cmd_sg_entries=255
}

# For counting instructions. Left as it is, the adapter's thread is preempted only by a driver
# of high priority, which is then spared the cost of waking it. This way it yields to either.
adapter_yields()
{
	chrt --idle --pid 0 "$(pgrep -x swib)"
}

# stay_idle sessions|channels COUNT [KEY=VALUE]: scripted logins. Sets IDLE_PID, and
# LOGIN_NS to the time that each took.
stay_idle()
{
	local file=$TMPDIR/idle-$RANDOM

	SRP_PATH=$SRP_PATH${3:+,$3} srp_storm "$1" "$2" > "$file" &
	IDLE_PID=$!
	until [[ -s $file ]]; do
		pause 1
	done
	mapfile -t LOGIN_NS < "$file"
	equal ${#LOGIN_NS[@]} "$2" "logins in ${LOGIN_NS[-1]}"
}
