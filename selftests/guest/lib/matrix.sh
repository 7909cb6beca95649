# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Verified I/O on every kind of backstore, with immediate data and the shared
# receive queue on and off. A test brings up a network and calls run_matrix.

# shellcheck source=selftests/guest/lib/io.sh
. "$SRPT_TOP/selftests/guest/lib/io.sh"

# The largest command that the initiator can map.
LARGEST_MIB=8

# A busy host can slow a guest until its queued commands pass the usual 30 s.
be_patient()
{
	local disk

	for disk; do
		put "/sys/block/${disk##*/}/queue/io_timeout" 300000 || return
	done
}

# log_in_with LOGIN-FUNCTION IMMEDIATE USE-SRQ EXPECTED-SRQ
log_in_with()
{
	put /sys/module/ib_srp/parameters/use_imm_data "$2" && put "$TPG/attrib/use_srq" "$3" &&
		"$1" "ch_count=2,queue_size=32,$(large_commands "$LARGEST_MIB")" &&
		srp_disks ${#KINDS[@]} && allow_large_commands "${DISKS[@]}" &&
		be_patient "${DISKS[@]}" &&
		srpt_count_is 1 sessions "immediate=$2" && srpt_count_is 2 channels "srq=$4"
}

# The initiator takes the channel of the CPU that submits. Sizes up to 8 KiB,
# which can be immediate data, go to one, and larger sizes to the other.
mixed_sizes_verify()
{
	local immediate=$1 small=size=128k,bsrange=512-9k large=offset=1m,size=1m,bsrange=512-256k
	local disk jobs=() cpu=$immediate

	[[ ${SRPT_TEST_SCALE-} != full ]] || large=offset=1m,size=23m,bsrange=512-8m,iodepth=4
	for disk in "${DISKS[@]}"; do
		jobs+=("$disk,$small,cpus_allowed=$cpu" "$disk,$large,cpus_allowed=$((!cpu))")
		cpu=$((!cpu))
	done
	fio_verify "${jobs[@]}" && every_channel_has writes && every_channel_has reads || return
	if ((immediate)); then
		total_above 0 sessions immediate_writes
	else
		total_is 0 sessions immediate_writes
	fi
}

# largest_size_verifies DISK...: and reaches the target as one command.
largest_size_verifies()
{
	local before size=${LARGEST_MIB}m

	total sessions writes && before=$TOTAL &&
		fio_verify "$@" --bsrange="$size-$size" --size="$size" --iodepth=1 &&
		total_is $((before + $#)) sessions writes
}

ext4_survives_a_remount()
{
	local dir=$TMPDIR/mnt

	mkdir -p "$dir" && head -c 1500000 /dev/urandom > "$TMPDIR/file" &&
		mkfs.ext4 -q -F -E nodiscard "$1" 8m && mount -t ext4 "$1" "$dir" &&
		cp "$TMPDIR/file" "$dir/" && umount "$dir" && blockdev --flushbufs "$1" &&
		mount -t ext4 "$1" "$dir" && cmp "$TMPDIR/file" "$dir/file" && umount "$dir" &&
		quietly e2fsck -f -n "$1"
}

logs_out_cleanly()
{
	wait_for 30 credits_are_home && log_out && journal_is_empty
}

# run_matrix LOGIN-FUNCTION HAS-SRQ IMMEDIATE,USE-SRQ...
# By default the largest commands go to each backstore in one of the modes; at
# full scale, in all of them.
run_matrix()
{
	local login=$1 has_srq=$2 mode immediate srq name lun turn=0 disks words=(off on)

	shift 2
	must target_load srpt_srq_size=256
	must initiator_load indirect_sg_entries=2048
	must backstores_of_every_kind
	must target_export "${KINDS[@]}"
	must rdma_cm_listen

	for mode; do
		immediate=${mode%,*} srq=${mode#*,} disks=()
		name="immediate data ${words[immediate]}, use_srq ${words[srq]}"
		must log_in_with "$login" "$immediate" "$srq" $((srq && has_srq))
		check "$name: mixed sizes verify on ${KINDS[*]}" mixed_sizes_verify "$immediate"
		for lun in "${!DISKS[@]}"; do
			[[ ${SRPT_TEST_SCALE-} != full ]] && ((lun % $# != turn)) ||
				disks+=("${DISKS[lun]}")
		done
		check "$name: $LARGEST_MIB MiB commands verify" largest_size_verifies "${disks[@]}"
		((++turn < $#)) || check "ext4 survives a remount" ext4_survives_a_remount "${DISKS[1]}"
		check "$name: the logout is clean" logs_out_cleanly
	done
	check "the module unloads" unloads_cleanly
}
