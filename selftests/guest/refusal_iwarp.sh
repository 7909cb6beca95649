#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Refused logins on iWARP, where private data is not padded and so can be short.
# lab: only debug: stock kernels have no soft-iWARP

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/refusal.sh
. "$(dirname "$0")/lib/refusal.sh"

# There is no CM reason, so the initiator's CM reports an errno: ECONNRESET.
REJ_REASON=-104

must siw_up
must target_load
must backstore_ramdisk disk 1
must refusal_target disk "$TARGET_IP:$RDMA_PORT"

check_common_refusals
check "a short request" refuses cut_to=20 short_request 0x00010000 got=20 '20 bytes'
finish
