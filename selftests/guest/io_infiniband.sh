#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Verified I/O from the stock initiator over InfiniBand, through the IB CM.
# lab: track
# lab: healthy

# shellcheck source=selftests/guest/lib/matrix.sh
. "$(dirname "$0")/lib/matrix.sh"

must ib_up
run_matrix srp_login_ib 1 1,0 0,0 1,1 0,1
finish
