#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Documentation/monitoring.rst, followed on a real driver and up to node_exporter; the
# events; and what the figures do across logins, labels and faults.
# shellcheck disable=SC2317

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/ctl.sh
. "$(dirname "$0")/lib/ctl.sh"
# shellcheck source=selftests/guest/lib/manual.sh
. "$(dirname "$0")/lib/manual.sh"

EVENTS=$TMPDIR/events
UNIT=$SRPT_TOP/tools/monitoring/srpt-ng-metrics.service.in

# log_in EXTENSION
log_in()
{
	ctl target login store && [[ $OUT =~ (id_ext=[^ \']*) ]] &&
		srp_login "${BASH_REMATCH[1]},initiator_ext=$1,ch_count=2"
}

# followed PART...: one line that "events --follow --json" has printed has all of these.
followed()
{
	local line lines part

	mapfile -t lines < "$EVENTS"
	for line in "${lines[@]}"; do
		for part; do
			[[ $line == *"$part"* ]] || continue 2
		done
		return 0
	done
	fail "no event with $*: ${lines[*]: -4}"
}

announces()
{
	wait_for 30 followed "$@"
}

# write_blocks DISK COUNT
write_blocks()
{
	dd if=/dev/zero "of=$1" bs=32k "count=$2" oflag=direct status=none
}

# has_metric LINE: in the last output.
has_metric()
{
	contains "$OUT" $'\n'"srpt_$1"$'\n'
}

# scrape: sets OUT to what node_exporter serves.
scrape()
{
	local socket

	exec {socket}<> /dev/tcp/127.0.0.1/9100 || return
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&$socket
	OUT=$(sed '1,/^\r$/d' <&$socket)
	exec {socket}>&-
	contains "$OUT" "node_textfile_scrape_error 0"
}

stalls()
{
	ctl top --once --by disk --interval 0.5 || return
	[[ $OUT =~ LIMIT.logs\ [^$'\n']*stalled ]] || fail "$OUT"
}

limit_is_refused()
{
	not put "$SRPT/discovery_auth/backstore_limits" "$1" 2> /dev/null && srpt_count_is 1 limits max_iops=0
}

must ctl_begin
must ib_up
must load dm_mod
must modprobe brd rd_nr=1 rd_size=8192
must dm create logs --table '0 16384 linear /dev/ram0 0'
must ctl backstore add data --type ramdisk --size 8M
srptctl events --follow --json > "$EVENTS" &
follower=$!
must ctl backstore add logs "/dev/dm-$(dm info -c --noheadings -o minor logs)"
must ctl target add store ports=swib0:1
must ctl lun add store data
must ctl lun add store logs
must ctl acl add store "db1=$(initiator_id 1 1)"
must ctl acl add store "$(initiator_id 1 2)"
check "an export is an event" announces '"event":"disk"' '"state":"exported"' '"backstore":"logs"'
check "so is a target's state" announces '"state":"online"' '"target_label":"store"'
must log_in 1
check "and a login" announces '"event":"login"' '"host":"db1"' '"session":1'
must srp_disks 2
must write_blocks "$DISK" 10
must srp_logout
check "and a logout" announces '"event":"logout"' '"cause":"host"' '"session":1'
check "each once, for two channels" equal "$(grep -c '"session":1,' "$EVENTS")" 2
must not log_in 9 2> /dev/null
check "and a refusal" announces '"event":"refused"' '"cause":"no_acl"' "$(initiator_id 1 9)"

must log_in 1
must srp_disks 2
must write_blocks "$DISK" 5
must ctl metrics
check "the counters last across a login" has_metric 'io_writes_total{backstore="data",host="db1"} 15'
check "with their bytes" has_metric 'io_written_bytes_total{backstore="data",host="db1"} 491520'
check "and only for that disk" has_metric 'io_writes_total{backstore="logs",host="db1"} 0'
check "the refusal is counted" has_metric 'logins_refused_total{cause="no_acl"} 1'

must log_in 2
must srp_disks 2
must write_blocks "$DISK" 3
must ctl acl set store "$(initiator_id 1 2)" label=web1
must write_blocks "$DISK" 4
must ctl metrics
check "a host that gets a label keeps its figures" \
	has_metric 'io_writes_total{backstore="data",host="web1"} 7'
check "the manual's limits" follow monitoring "Limit a host or a disk"
check "reach it without a login" srpt_count_is 1 hosts host=web1 sessions=1 max_iops=500
check "and the disk" srpt_count_is 1 disks max_bytes_per_sec=104857600
check "data verifies under them" fio_verify "${DISKS[1]}" --bsrange=4k-16k --size=1m
for line in "0 max_iops=5 max_bytes_per_sec=1" "0 max_iops=5 iops=1" "0 max_iops" 0 "x max_iops=5"; do
	check "backstore_limits refuses '$line', and changes nothing" limit_is_refused "$line"
done

must dm suspend logs
write_blocks "${DISKS[1]}" 1 2> /dev/null &
writer=$!
check "top says which disk has stalled" wait_for 30 stalls
check "the manual's top" follow monitoring "Find what hurts"
must quiet_console
must dm load logs --table '0 16384 error'
must dm resume logs
must not wait $writer
check "errors count for their disk and host" total_above 0 stats errors host=web1
check "the manual's events" follow monitoring "Follow events"

check "the timer's command writes the text file" \
	bash -e -c "$(sed -n 's/^Environment=//p; s|^ExecStart=@SBINDIR@/||p' "$UNIT")"
prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --web.disable-exporter-metrics \
	--collector.disable-defaults --collector.textfile &> /dev/null &
exporter=$!
check "node_exporter reads it from its own folder" wait_for 60 scrape
check "and serves the histograms" \
	said 'srpt_io_backend_seconds_bucket{backstore="data",host="db1",le="+Inf"} '
check "and the limits" has_metric 'host_max_iops{host="web1"} 500'
must kill $exporter

must rport_set reconnect_delay=off
must ctl disconnect web1
check "a logout says who caused it" announces '"cause":"disconnected"' '"host":"web1"'
must srp_logout_all
must put "$SWIB/cable1" 0
check "a port that goes down is an event" announces '"state":"down"' '"port":"swib0:1"'
check "and so is what its target then waits for" announces '"state":"waiting"' "link of port swib0:1"
must ctl clear --yes
check "clearing leaves no limit behind" srpt_count_is 0 limits
check "a follower does not pin the module" wait_for 30 rmmod ib_srpt
check "and notes that it has gone" announces '"event":"driver"' '"state":"unloaded"'
must ctl apply
check "and goes on when it is back" announces '"state":"loaded"'
check "the saved limit is back too" srpt_count_is 1 disks max_bytes_per_sec=104857600
must kill $follower
finish
