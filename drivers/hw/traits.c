// SPDX-License-Identifier: GPL-2.0
/*
 * What is known about each adapter's driver.
 *
 * A verb that no consumer in the kernel uses can be broken without anybody knowing.
 * So by default the engine posts only what rdma_rw, nvmet-rdma or the kernel's SRP
 * target would. It uses more only on a driver that is listed here, with the code,
 * under drivers/infiniband, that was read.
 */

#include "hw/traits.h"

/* Whether the driver sends inline whatever it has granted room for, from a kernel address. */
bool srpt_inline_sends_work(const struct ib_device *ibdev)
{
	switch ((u32)ibdev->ops.driver_id) {
	case RDMA_DRIVER_MLX5:		/* hw/mlx5/wr.c: set_data_inl_seg() */
	case RDMA_DRIVER_IRDMA:		/* hw/irdma/uk.c: irdma_uk_inline_send() */
	case RDMA_DRIVER_QEDR:		/* hw/qedr/verbs.c: qedr_prepare_sq_inline_data() */
	case RDMA_DRIVER_CXGB4:		/* hw/cxgb4/qp.c: build_immd() */
	case RDMA_DRIVER_ERDMA:		/* hw/erdma/erdma_qp.c: fill_inline_data() */
	case RDMA_DRIVER_RXE:		/* sw/rxe/rxe_verbs.c: copy_inline_data_to_wqe() */
	case RDMA_DRIVER_SIW:		/* sw/siw/siw_verbs.c: siw_copy_inline_sgl() */
	case RDMA_DRIVER_HFI1:		/* sw/rdmavt/qp.c: rvt_create_qp() grants none */
	case RDMA_DRIVER_QIB:		/* likewise */
		return true;
	default:
		/* Among these are bnxt_re and hns, which grant more than they can send. */
		return false;
	}
}

/* hw/erdma/erdma_cm.c: erdma_create_listen() refuses IPv6. In RoCE mode it is not called. */
bool srpt_speaks_ipv6(const struct ib_device *ibdev)
{
	return ibdev->ops.driver_id != RDMA_DRIVER_ERDMA || !rdma_protocol_iwarp(ibdev, 1);
}
