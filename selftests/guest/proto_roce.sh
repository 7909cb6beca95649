#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The conformance cases that need no particular adapter, through the RDMA CM on
# soft-RoCE.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/conformance.sh
. "$(dirname "$0")/lib/conformance.sh"

must rxe_up
must conformance_target "$TARGET_IP:$RDMA_PORT"

cases login
cases data
cases errors
cases profiles Linux_profile
finish
