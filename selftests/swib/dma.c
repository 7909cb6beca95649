// SPDX-License-Identifier: GPL-2.0
/*
 * Real DMA. The adapter gets a device for the DMA API to map for, and finds memory
 * by bus address as hardware would: in a bounce buffer, or through the IOMMU.
 */
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/pci.h>
#include <linux/platform_device.h>

#include "swib.h"

/* QEMU's pci-testdev, which does nothing but can sit behind an IOMMU. */
#define SWIB_PCI_TESTDEV	0x0005

int swib_dma_start(struct swib_slot *slot)
{
	struct platform_device *pdev;

	pdev = platform_device_register_simple("swib", slot - swib_slots, NULL, 0);
	if (IS_ERR(pdev))
		return PTR_ERR(pdev);
	pdev->dev.dma_parms = &slot->dma_parms;
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	/* A bounced buffer must keep its offset in the page, for registrations. */
	dma_set_min_align_mask(&pdev->dev, PAGE_SIZE - 1);
	slot->pdev = pdev;
	return 0;
}

void swib_dma_stop(struct swib_slot *slot)
{
	platform_device_unregister(slot->pdev);
}

/* Returns NULL if addresses are to be kernel pointers, or an ERR_PTR(). */
struct device *swib_dma_device(struct swib_slot *slot)
{
	struct device *device = &slot->pdev->dev;
	struct pci_dev *pci;
	int ret;

	if (!slot->limits.dma_bits)
		return NULL;
	pci = pci_get_device(PCI_VENDOR_ID_REDHAT, SWIB_PCI_TESTDEV, NULL);
	if (pci)
		device = &pci->dev;
	/* No guest unplugs it. */
	pci_dev_put(pci);
	ret = dma_set_mask(device, DMA_BIT_MASK(slot->limits.dma_bits));
	return ret ? ERR_PTR(ret) : device;
}

/* Returns 0 unless all of the range is mapped now, and to contiguous memory. */
static phys_addr_t swib_iommu_walk(struct iommu_domain *domain, u64 iova, u32 length)
{
	phys_addr_t phys = iommu_iova_to_phys(domain, iova);
	u64 next;

	for (next = PAGE_ALIGN(iova + 1); phys && next < iova + length; next += PAGE_SIZE)
		if (iommu_iova_to_phys(domain, next) != phys + (next - iova))
			return 0;
	return phys;
}

/* Returns the kernel address of the memory at a bus address, or 0. */
u64 swib_dma_to_virt(struct ib_device *ibdev, u64 addr, u32 length)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(ibdev->dma_device);

	if (domain && iommu_is_dma_domain(domain))
		addr = swib_iommu_walk(domain, addr, length);
	return addr && pfn_valid(PHYS_PFN(addr)) ? (uintptr_t)phys_to_virt(addr) : 0;
}
