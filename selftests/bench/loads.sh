# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Running loads.fio, in a guest or on hardware.

LOADS_FILE=$(dirname "${BASH_SOURCE[0]}")/loads.fio
mapfile -t LOADS < <(sed -n '/global/d; s/^\[\(.*\)\]$/\1/p' "$LOADS_FILE")

# run_load LOAD read|write RAMP RUNTIME [FIO-OPTION...]: on DISK. Sets IOPS.
run_load()
{
	local fields

	[[ -b $DISK ]] || { echo "$DISK is not a block device" >&2; return 1; }
	IFS=';' read -r -a fields < <(DISK=$DISK RW=rand$2 RAMP=$3 RUNTIME=$4 \
		fio --output-format=terse --terse-version=3 "--section=$1" "${@:5}" "$LOADS_FILE")
	# The fields are the error, the IOPS of reads and that of writes.
	[[ ${fields[4]-} == 0 ]] && IOPS=$((fields[7] + fields[48])) && ((IOPS))
}
