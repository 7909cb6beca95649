#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Refused and failed logins through the RDMA CM, on soft-RoCE.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/refusal.sh
. "$(dirname "$0")/lib/refusal.sh"

must rxe_up
must target_load
must backstore_ramdisk disk 1
must refusal_target disk "$TARGET_IP:$RDMA_PORT"

check_common_refusals
check_handshake_failures
check "not served at this address" refuses "src=$TARGET_IP,dest=$INITIATOR_IP:$RDMA_PORT" \
	wrong_port 0x00010003 "peer=$TARGET_IP" "not served at $INITIATOR_IP:$RDMA_PORT"
finish
