#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The software adapter enforces its limits and keys. Other tests rely on that:
# they would pass on an adapter that enforced nothing. The cases are in
# selftests/swib/check_cases.c.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/swib.sh
. "$(dirname "$0")/lib/swib.sh"

case_passes()
{
	equal "$(< "$1")" ok
}

must load ib_umad swib swib_check
must put "$SWIB/log_misuse" 0
must swib_replace swib0 max_qp_init_rd_atom=2 max_qp_rd_atom=3 max_send_sge=3 max_recv_sge=2 \
	max_sge_rd=2 max_qp_wr=200 enomem_above_wr=100 max_cqe=256 max_inline=64
must swib_replace swib1 max_srq=0
must opensm_start

for file in /sys/kernel/debug/swib_check/*; do
	name=${file##*/}
	check "${name//_/ }" case_passes "$file"
done
check "broken rules are counted" holds "$(swib_counter swib0 misuses) >= 10"
finish
