#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: rpm.sh ROOT
# The srptctl that rpm installed under ROOT exports a disk, in a guest of the lab.
# shellcheck disable=SC2154

# shellcheck source=selftests/guest/lib/common.sh
. "$SRPT_TOP/selftests/guest/lib/common.sh"
# shellcheck source=selftests/guest/lib/ctl.sh
. "$SRPT_TOP/selftests/guest/lib/ctl.sh"

PATH=$1/usr/sbin:$PATH
must equal "$(command -v srptctl)" "$1/usr/sbin/srptctl"
must ctl_begin
must rxe_up
must ctl export "$TMPDIR/disk.img" --size 4M --listen "$TARGET_IP:$RDMA_PORT" --allow "$INITIATOR_IP"
must capture login grep -o -m 1 'id_ext=[^ '\'']*' <<< "$OUT"
must srp_login "$login,src=$INITIATOR_IP"
must srp_disks 1
check "the stock initiator writes and reads it" fio_verify "$DISK" --size=256k
finish
