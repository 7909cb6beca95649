#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: gateway.sh 1|2
# One gateway of gateways.sh, set up from the guide's file.

# shellcheck source=selftests/system/lib/gateways.sh
. "$SRPT_TOP/selftests/system/lib/gateways.sh"

must mount_share
must plug 0 "${NETWORKS[$1]}.1"
must load virtio_blk
must wait_for 30 test -b /dev/vda
must ln -s vda /dev/rbd0
{ example gateway-disk; example "gateway-$1"; } > /etc/srpt-ng.conf
must quietly srptctl apply
must wait_for 30 grep -q online "$SRPT"/0x*/tpgt_1/state
cat "$SRPT"/0x*/tpgt_1/login_info > "$SHARE/login-$1"
: > "$SHARE/ready-$1"
must wait_for 1000 test -e "$SHARE/done"
