# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Real DMA by the target's adapter, and by its disk, which is QEMU's NVMe.
#
# The guest must be "parallel". Otherwise QEMU 7.2 drops its memory barriers, without
# which the disk can miss a new command in its shadow doorbell, and stop for good.

# shellcheck source=selftests/guest/lib/io.sh
. "$SRPT_TOP/selftests/guest/lib/io.sh"

# The model of the adapter grants no inline data, so that responses are mapped too.
dma_target()
{
	load ib_umad ib_uverbs swib nvme && wait_for 30 test -b /dev/nvme0n1 &&
		swib_replace swib0 dma_bits=64 max_inline=0 && ib_up && target_load srpt_srq_size=128 &&
		backstore_iblock nvme /dev/nvme0n1 && target_export nvme && quiet_console
}

# dma_verifies USE-SRQ: small writes are immediate data, which the disk reads in place.
dma_verifies()
{
	put "$TPG/attrib/use_srq" "$1" && srp_login_ib ch_count=2 && srp_disks &&
		fio_verify "$DISK,size=256k,bsrange=512-9k,cpus_allowed=0" \
			"$DISK,offset=1m,size=4m,cpus_allowed=1" &&
		total_above 0 sessions immediate_writes && log_out && journal_is_empty
}

check_dma()
{
	check "I/O is verified" dma_verifies 0
	check "and with a shared receive queue" dma_verifies 1
	check "the adapter met no address that was not mapped" equal "$(swib_counter swib0 misuses)" 0
}
