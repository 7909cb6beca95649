#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Verified I/O on a user backstore, served by tcmu-runner from a raw image.
# lab: healthy

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

# The daemon attaches to devices that exist when it starts.
daemon_starts()
{
	local log=$TMPDIR/tcmu

	mkdir "$log" || return
	tcmu-runner --tcmu-log-dir "$log" &> "$log/output" &
	daemon=$!
	disown "$daemon"
	wait_for 60 daemon_has_device || fail "$(< "$log/output")"
}

daemon_has_device()
{
	[[ $(< "/proc/$daemon/maps") == */dev/uio* ]]
}

# What fio verified is what the daemon wrote, and not something cached on the way.
image_has_the_data()
{
	round_trip && cmp -n 65536 "$TMPDIR/block" "$image"
}

must rxe_up
must target_load
must load target_core_user
must scratch_fs
image=$SCRATCH/image
must truncate -s 16M "$image"
must backstore_create user_0 disk "dev_config=qcow/$image,dev_size=$((16 << 20)),nl_reply_supported=-1"
must daemon_starts
must target_export disk
must rdma_cm_listen
must srp_login_ip ch_count=2,queue_size=32
must srp_disks
check "mixed sizes verify" fio_verify "$DISK,size=256k,bsrange=512-9k,cpus_allowed=0" \
	"$DISK,offset=1m,size=2m,cpus_allowed=1"
check "the image has the data" image_has_the_data
check "the module unloads" unloads_cleanly
finish
