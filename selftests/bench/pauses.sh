#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The initiator of "pauses". It writes to one disk; the others are served, and idle.
# shellcheck disable=SC2016,SC2154,SC2317

# shellcheck source=selftests/system/lib/pacemaker.sh
. "$SRPT_TOP/selftests/system/lib/pacemaker.sh"

NR_CHANGES=10

# Slices of the first disk's far end, which nothing writes to.
more_disks()
{
	local n disks='' more_luns='' tables=()

	((SRPT_DISKS > 1)) || { resource_file; return; }
	for ((n = 1; n < SRPT_DISKS; n++)); do
		disks+="{ name = \"d$n\"; path = \"/dev/dm-$n\"; serial = \"$((1000 + n))\"; sharing = \"cluster\"; },"
		more_luns+=", \"d$n\""
		tables+=("d$n,,$n,,0 64 linear /dev/vda $((131072 + 64 * n));")
	done
	on_all "load dm_mod && dmsetup create --noudevsync --concise \
		'$(printf %s "${tables[@]}")d0,,0,,0 131072 linear /dev/vda 0'" &&
		resource_file "s|^backstores = (|& $disks|; s|$DATA|/dev/dm-0|
			s|luns = \"data\"; acls = \([^;]*\)|luns = (\"data\"$more_luns); acls = { host = \1; luns = 0; }|"
}

# probe DEVICE SECONDS: writes without pause, and logs each one's latency. Sets PROBE.
probe()
{
	fio --name=probe "--filename=$1" --allow_file_create=0 --direct=1 --rw=write --bs=4k --size=1m \
		--time_based "--runtime=$2" --thinktime=10ms "--write_lat_log=$TMPDIR/${1##*/}" \
		--clocksource=clock_gettime > /dev/null &
	PROBE=$!
}

# longest DEVICE RANK: print the latency of that rank, in milliseconds.
longest()
{
	awk -F , '{ print int($2 / 1e6) }' "$TMPDIR/${1##*/}_lat.1.log" | sort -n -r | sed -n "$2p"
}

# Prints how many milliseconds each change took, as the initiator's kernel timed it.
change_keys()
{
	local key

	for ((key = 1; key <= NR_CHANGES; key++)); do
		pause 1 && sg_persist -n -vvv --out --register-ignore --param-sark=$key "${PATHS[1]}" 2>&1 |
			grep -o 'duration=[0-9]*' | cut -d = -f 2 | grep '' || return
	done
}

must boot_rack
must more_disks
must start_cluster
must connect
pause 10

probe "${PATHS[0]}" 15
must wait $PROBE
echo "a write alone: $(longest "${PATHS[0]}" 100) ms; the 5th longest: $(longest "${PATHS[0]}" 5) ms"

probe "${PATHS[0]}" 600
pause 3
must capture durations change_keys
kill $PROBE && wait $PROBE
echo "changes through another gateway: $(sort -n <<< "$durations" | xargs) ms"
echo "beside them, the 5th longest write: $(longest "${PATHS[0]}" 5) ms"

# Gateway 2 has multipath's I/O when it is lost.
must on 1 "ctl cluster prefer data gw2"
must wait_for 60 eval 'equal "$(multipathd show paths raw format %p | grep -c 50)" 1'
probe $MAP 600
through_map=$PROBE
probe "${PATHS[0]}" 600
pause 5
must switch_off 2
must on 1 'until [[ $(< /sys/kernel/config/srpt_cluster/san/state) != online ]]; do pause 0.1; done
	until [[ $(< /sys/kernel/config/srpt_cluster/san/state) == online ]]; do pause 0.05; done
	now_ms && start=$NOW_MS
	for disk in /sys/kernel/config/srpt_cluster/san/*/ports; do
		until [[ $(< $disk) == *unavailable* ]]; do pause 0.05; done
	done
	now_ms && echo $((NOW_MS - start))'
echo "after the fence, every disk has its new record within: $OUT ms"
must slowly 120 active_paths $((NR_PATHS - 1))
pause 5
kill $PROBE $through_map && wait $PROBE $through_map
echo "a loss, through a survivor: $(longest "${PATHS[0]}" 1) ms; through multipath: $(longest $MAP 1) ms"
