#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Verified I/O when the target's adapter offers little: two RDMA READs at once,
# three scatter entries, 200 work requests a queue and no shared receive queue.
# The adapter fails whatever exceeds that.
# lab: track
# lab: healthy

# shellcheck source=selftests/guest/lib/matrix.sh
. "$(dirname "$0")/lib/matrix.sh"

must load ib_umad ib_uverbs swib
must swib_replace swib0 max_qp_init_rd_atom=2 max_qp_rd_atom=2 max_send_sge=3 max_recv_sge=3 \
	max_sge_rd=3 max_qp_wr=200 max_srq=0
must ib_up
run_matrix srp_login_ib 0 1,1 0,0
check "no rule of the adapter was broken" equal "$(swib_counter swib0 misuses)" 0
finish
