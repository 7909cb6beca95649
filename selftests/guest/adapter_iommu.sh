#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Behind a strict IOMMU, where memory is out of the adapter's reach once it is unmapped.
# lab: parallel append=intel_iommu=on append=iommu.strict=1 qemu=-device qemu=intel-iommu
# lab: qemu=-device qemu=pci-testdev qemu=-device qemu=nvme,drive=disk,serial=1
# lab: qemu=-drive qemu=if=none,id=disk,driver=null-co,size=64M,snapshot=on

# shellcheck source=selftests/guest/lib/dma.sh
. "$(dirname "$0")/lib/dma.sh"

adapter_is_translated()
{
	local device

	for device in /sys/bus/pci/devices/*; do
		[[ $(< "$device/device") != 0x0005 ]] || break
	done
	file_is "$device/device" 0x0005 && file_is "$device/iommu_group/type" DMA
}

torn_down_under_load()
{
	srp_login_ib ch_count=2 && srp_disks && start_load 16 "$DISK" &&
		wait_for 60 total_above 200 sessions writes && target_disable && stop_load &&
		sessions_end && target_enable
}

must dma_target
check "the adapter is behind the IOMMU" adapter_is_translated
check "a target is disabled under load" torn_down_under_load
must put /proc/sys/vm/drop_caches 2
check_dma
check "the module unloads" unloads_cleanly
finish
