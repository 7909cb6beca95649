#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The stock initiator against a model of each real adapter's driver: its limits and
# habits, as read in Linux 6.12. Documentation/adapters.rst describes them.
# lab: exact timeout=3600

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

# The values of the enums in selftests/swib/swib.h.
GRANTS_NONE=inline_habit=1 GRANTS_ALL=inline_habit=2
SENDS_NOTHING=inline_habit=3 LOSES_TAIL=inline_habit=4
INTERRUPTS=missed_habit=1 STAYS_UNARMED=missed_habit=2
NO_SRQ=max_srq=0 UNMODERATED=cq_moderation=0

# NAME DRIVER-ID SEND-SGES READ-SGES READS-ISSUED READS-SERVED [LIMIT...]
MODELS=(
	"mlx4       2  32 30  16  16 $GRANTS_NONE $INTERRUPTS"
	"mlx5       1  30 30  16  16 $GRANTS_ALL $INTERRUPTS max_sgl_rd=3 comp_vectors=64"
	"mthca      5  28 28   4   4 max_inline=0 $INTERRUPTS $UNMODERATED comp_vectors=1"
	"hfi1       15 32 32 255  16 $GRANTS_NONE $UNMODERATED max_qp_wr=16383"
	"irdma-E810 9  13 13 255 127 max_inline=101 empty_takes_sge=1 $NO_SRQ $UNMODERATED"
	"irdma-X722 9   3  1 127  63 max_inline=48 empty_takes_sge=1 $NO_SRQ $UNMODERATED"
	"bnxt_re    6   6  6 126 126 $SENDS_NOTHING $STAYS_UNARMED small_wr_ids_lost=1 $UNMODERATED"
	"qedr       11  4  4  32  32 last_wqe=0 $INTERRUPTS $UNMODERATED"
	"cxgb4      4  17  1  32  32 $GRANTS_ALL $UNMODERATED"
	"hns        12 32 32 128 128 $LOSES_TAIL"
	"erdma      19  6  1 128 128 max_inline=96 max_qp_wr=8192 max_recv_sge=1 $NO_SRQ $UNMODERATED"
)

become()
{
	swib_replace swib0 "driver_id=$1" "max_send_sge=$2" "max_sge_rd=$3" \
		"max_qp_init_rd_atom=$4" "max_qp_rd_atom=$5" "${@:6}" &&
		put "$SWIB/swib0/counters" 0 && opensm_sweep && ports_active
}

# log_in USE-SRQ
log_in()
{
	put "$TPG/attrib/use_srq" "$1" && wait_for 30 srp_login_ib && srp_disks &&
		rport_set reconnect_delay=off
}

stays_while_idle()
{
	local channel

	srpt_values channels channel && channel=${VALUES[0]} && pause 35 &&
		srpt_count_is 1 channels "channel=$channel" state=live && round_trip
}

survives_an_abort()
{
	local writer

	new_block "$TMPDIR/block" && put "/sys/block/${DISK##*/}/queue/io_timeout" 1000 &&
		dm suspend disk || return
	write_block "$TMPDIR/block" &
	writer=$!
	wait_for 30 total_above 0 sessions aborts
	local aborted=$?

	dm resume disk && wait "$writer" && ((aborted == 0)) && holds_block "$TMPDIR/block"
}

survives_a_cable_pull()
{
	put "$SWIB/cable1" 0 && sessions_end 60 && make_initiator_give_up && stop_load &&
		put "$SWIB/cable1" 1 && opensm_sweep && ports_active && log_in 1 && round_trip
}

# step WHAT COMMAND...
step()
{
	"${@:2}" || fail "the model failed at: $1"
}

works()
{
	step login log_in 0 && step I/O fio_verify "$DISK" --size=2m &&
		step idling stays_while_idle && step "an abort" survives_an_abort &&
		step "a cable pull" survives_a_cable_pull && step teardown log_out &&
		equal "$(swib_counter swib0 misuses)" 0 "broken rules"
}

must ib_up
must target_load srpt_srq_size=128
must backstore_mapped disk
must target_export disk
must quiet_console

for model in "${MODELS[@]}"; do
	read -ra words <<< "$model"
	[[ ${SRPT_MODEL:-${words[0]}} == "${words[0]}" ]] || continue
	must become "${words[@]:1}"
	check "${words[0]}: login, I/O, idling, an abort, a cable pull and teardown" works || finish
done
finish
