#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Verified I/O from the stock initiator over soft-iWARP.
# lab: only debug: stock kernels have no soft-iWARP
# lab: healthy

# shellcheck source=selftests/guest/lib/matrix.sh
. "$(dirname "$0")/lib/matrix.sh"

# siw registers at most 256 scattered pages.
LARGEST_MIB=1

must siw_up
# use_srq has no effect on iWARP.
run_matrix srp_login_ip 0 1,0 0,1
finish
