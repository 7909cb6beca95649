#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The ways to connect: the IB CM when its messages are lost, and the RDMA CM
# over IPoIB and soft-RoCE with IPv4 and IPv6.

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

SMALL=ch_count=1,queue_size=16

# was_lost DEVICE MESSAGE
was_lost()
{
	equal "$(< "$SWIB/$1/drop/$2")" 0 "$2 messages still to lose"
}

serves_io()
{
	srp_disks && round_trip && srpt_count_is 1 channels state=live
}

# login_survives_loss DEVICE MESSAGE
login_survives_loss()
{
	put "$SWIB/$1/drop/$2" 1 && srp_login_ib "$SMALL" && serves_io && was_lost "$1" "$2" &&
		journal_is_empty && log_out
}

# No RTU ever arrives, however often it is repeated.
command_overtakes_rtu()
{
	local received=/sys/class/infiniband/swib0/ports/1/cm_rx_msgs/rtu before

	before=$(< "$received") || return
	put "$SWIB/swib1/drop/rtu" 100 && srp_login_ib "$SMALL" && serves_io &&
		equal "$(< "$received")" "$before" "RTUs received" && put "$SWIB/swib1/drop/rtu" 0 &&
		journal_is_empty && log_out
}

# The initiator sends one DREQ and goes, so only the probe can tell.
logout_survives_lost_dreq()
{
	put "$TPG/attrib/peer_timeout_secs" 5 && srp_login_ib "$SMALL" && serves_io &&
		put "$SWIB/swib1/drop/dreq" 1 && log_out && was_lost swib1 dreq
}

# disable_survives_loss DEVICE MESSAGE
disable_survives_loss()
{
	srp_login_ib "$SMALL" && serves_io && put "$SWIB/$1/drop/$2" 1 && target_disable &&
		srpt_count_is 0 sessions && wait_for 30 was_lost "$1" "$2" && srp_logout &&
		target_enable
}

# connects_from SOURCE DESTINATION
connects_from()
{
	local peer=${1#[}

	srp_login_ip "$SMALL" "$2" "$1" && srp_disks && fio_verify "$DISK" --size=1m &&
		srpt_count_is 1 sessions cm=rdma "peer=${peer%]}" && log_out
}

must ib_up
must target_load
must backstore_ramdisk disk 4
must target_export disk
check "a first command overtakes the RTU" command_overtakes_rtu
check "a login survives a lost REP" login_survives_loss swib0 rep
check "the session ends although the initiator's DREQ is lost" logout_survives_lost_dreq
check "disabling ends the session although our DREQ is lost" disable_survives_loss swib0 dreq
check "disabling ends the session although the DREP is lost" disable_survives_loss swib1 drep

must put "$TPG/attrib/peer_timeout_secs" 30
must rdma_cm_listen
must ipoib_up
check "IPoIB with IPv4" connects_from "$INITIATOR_IP" "$TARGET_IP"
check "IPoIB with IPv6" connects_from "[$INITIATOR_IP6]" "[$TARGET_IP6]"

must rmmod ib_ipoib
INITIATOR_NETNS=
must rxe_up
must target_export disk
check "soft-RoCE with IPv6" connects_from "[$INITIATOR_IP6]" "[$TARGET_IP6]"
finish
