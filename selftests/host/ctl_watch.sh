#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top, events, metrics and the limits' keys, on a mock whose figures are known. top runs in
# tmux, and the metrics and the alert rules go through Prometheus's promtool.
# shellcheck disable=SC2317,SC2016

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/ctl/lib.sh
. selftests/ctl/lib.sh

PROC=proc/driver/ib_srpt
ALERTS=$TOP/tools/monitoring/alerts.yml
ODD='Zürich "東京" \ %s'
ODD_WORD='Zürich\040"東京"\040\134\040%s'
PLAIN_ACL=0x00000000000000000011223344550b03
TARGET=0xfe800000000000000011223344550a01

# histogram STAGE COUNT MICROSECONDS: that many commands took that long.
histogram()
{
	local buckets=(0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0) i=0 IFS=,

	while ((i < 23 && $3 >= 4 << i)); do
		((++i))
	done
	buckets[i]=$2
	printf ' %s_ns=%d %s_buckets=%s' "$1" $(($2 * $3 * 1000)) "$1" "${buckets[*]}"
}

# line DISK HOST IN-BACKEND READS WAIT-US BACKEND-US TRANSFER-US
line()
{
	printf 'disk=fileio_0/%s host=%s in_flight=%d held=0 in_backend=%d commands=%d reads=%d' \
		"$1" "$2" "$3" "$3" "$4" "$4"
	printf ' writes=0 read_bytes=%d write_bytes=0 errors=0 throttled=0' $(($4 * 4096))
	histogram wait "$4" "$5" && histogram backend "$4" "$6" && histogram transfer "$4" "$7" && echo
}

# figures ROUND: the list after that many rounds of the same load. "renewed" is exported anew.
figures()
{
	line fast noisy 0 $((9000 * $1)) 10 100 20
	line fast "$ODD_WORD" 0 $((1000 * $1)) 10 1100 20
	line slow $PLAIN_ACL 2 $((100 * $1)) 30 20000 20
	line hung $PLAIN_ACL 5 7 1 1 1
	line renewed noisy 0 $(($1 == 1 ? 500 : 3)) 1 1 1
}

# Each reading of the list gets the next round, through a pipe of its own.
# shellcheck disable=SC2094
serve_figures()
{
	local round

	for ((round = 1; ; round++)); do
		{ mkfifo $PROC/next && mv $PROC/next $PROC/stats && figures $round >&3; } 3> $PROC/stats
	done
}

start_figures()
{
	rm -f $PROC/{stats,next} && mkfifo $PROC/stats || return
	serve_figures 2> /dev/null &
	server=$!
}

stop_figures()
{
	kill "$server" && wait "$server" 2> /dev/null
	rm $PROC/stats
}

# sample FILTER EXPECTED [ARGUMENT...]
sample()
{
	local status

	start_figures || return
	json "$1" "$2" top --interval 0.1 "${@:3}"
	status=$?
	stop_figures && return $status
}

terminal()
{
	tmux -u -f /dev/null -S "$SRPTCTL_ROOT/tmux" "$@"
}

# eventually COMMAND...
eventually()
{
	local deadline=$((SECONDS + 60))

	until "$@" 2> /dev/null; do
		((SECONDS < deadline)) || { "$@"; return; }
		sleep 0.1
	done
}

screen_matches()
{
	SCREEN=$(terminal capture-pane -p) || return
	[[ $SCREEN =~ $1 ]] || fail "no '$1' in:"$'\n'"$SCREEN"
}

# shows REGEX [KEY...]: after those keys.
shows()
{
	{ (($# == 1)) || terminal send-keys "${@:2}"; } && eventually screen_matches "$1"
}

# shows_at COLUMNS LINES REGEX
shows_at()
{
	terminal resize-window -x "$1" -y "$2" && shows "$3"
}

passes_promtool()
{
	"$SRPTCTL" metrics > metrics.txt && quietly promtool check metrics < metrics.txt
}

has_metric()
{
	grep -q -x -F "srpt_$1" metrics.txt || fail "no $1 in: $(grep "^srpt_${1%%[{ ]*}" metrics.txt)"
}

# Every metric that FILE names is one that has a sample.
names_real_metrics()
{
	local names

	capture names grep -o -w 'srpt_[a-z_]*' "$1" &&
		same "$(sort -u <<< "$names" | comm -23 - <(grep -o '^[a-z_]*' metrics.txt | sort -u))" ""
}

alerts_in()
{
	grep -o 'Srpt[A-Za-z]*' "$1" | sort -u
}

# The manual's configuration, and its queries as rules.
manual_is_valid()
{
	local page=$TOP/Documentation/monitoring.rst

	cp "$ALERTS" . && sed -n '/code-block:: yaml/,/^[^ ]/ s/^   //p' "$page" > prometheus.yml &&
		contains "$(promtool check config prometheus.yml 2>&1)" "SUCCESS: 1 rule files found" || return
	{
		echo 'groups: [{name: manual, rules: ['
		sed -n '/code-block:: promql/,$ s/^   \(.*\)/{record: query, expr: "\1"},/p' "$page"
		echo ']}]'
	} > queries.yml
	contains "$(promtool check rules --lint=none queries.yml 2>&1)" "SUCCESS: 2 rules found" &&
		names_real_metrics queries.yml
}

must new_machine
check "top without figures" exits 1 "keeps no figures" top
check "events without a list" exits 1 "keeps no events" events
must mkdir -p sys/class/infiniband/ib0/ports/1/gids
echo InfiniBand > sys/class/infiniband/ib0/ports/1/link_layer
echo fe80:0000:0000:0000:0011:2233:4455:0a01 > sys/class/infiniband/ib0/ports/1/gids/0
must truncate -s 1M one two
must exits 0 "" export one --allow db=0x0011223344550b01 --allow 0x0011223344550b03

check "a backstore's limit, with a unit" \
	exits 0 "~ backstore one: max_bytes_per_sec = 104857600" backstore set one max_bytes_per_sec=100M
check "and its other" exits 0 "max_iops = 500" backstore set one max_iops=500
check "a host's" exits 0 "max_bytes_per_sec = 5368709120" host set db max_bytes_per_sec=5G
check "one for a disk that is not exported" exits 0 "max_iops = 7" backstore add two two max_iops=7 --save
check "the file has them as people write them" same "$(grep -o 'max_[a-z_]* = [^;]*' "$CONF" | xargs)" \
	"max_iops = 500 max_bytes_per_sec = 100M max_iops = 7 max_bytes_per_sec = 5G"
check "and reads back the same" exits 0 "Nothing to change" apply
check "JSON has them" json '[.backstores[].settings.max_iops]' '[500,7]' backstore list
check "megabytes without their unit are refused" exits 2 "from 65536 (64K)" \
	backstore set one max_bytes_per_sec=100
check "so is a negative rate" exits 2 "0 for no limit" host set db max_iops=-1
must exits 0 "" clear --yes
check "a backstore's removal takes its limits away" same "$(< $PROC/limits)" ""
must exits 0 "" apply
check "and apply brings them back" json '[.backstores[].settings.max_iops]' '[500,7]' backstore list

printf 'disk=fileio_0/%s max_iops=0 max_bytes_per_sec=0\n' fast slow hung renewed idle > $PROC/disks
printf 'host=%s sessions=%d max_iops=%d max_bytes_per_sec=%d\n' noisy 2 500 104857600 \
	"$ODD_WORD" 1 0 0 $PLAIN_ACL 1 0 0 left 0 0 0 > $PROC/hosts
check "top puts a stalled disk first, and then the slowest" \
	sample '[.disks[] | .name, .stalled]' \
	'["hung",true,"slow",false,"fast",false,"renewed",false,"idle",false]'
check "and the busiest host, under the name that other verbs use, and none that has left" \
	sample '[.hosts[].name] | join("|")' "noisy|$ODD|0x0011223344550b03"
check "a mean is weighted by commands, and latency is the sum of the parts" \
	sample '.disks[2] | [.wait_s, .backend_s, .transfer_s, .latency_s] | map(. * 1e6 | round)' \
	'[10,200,20,230]'
check "the 99th percentile lies in the right bucket" \
	sample '.disks[2].backend_p99_s * 1e6 | round' 1946
check "rates are of the interval, and a disk that was exported anew counts from 0" \
	sample '.interval_s as $s | [.disks[].iops * $s | round]' '[0,100,10000,3,0]'
check "an idle disk has no latency" sample '.disks[4].latency_s' null
check "--backstore counts only that disk" \
	sample '[.disks[].name, .hosts[0].name]' '["slow","0x0011223344550b03"]' --backstore slow
check "--by, --sort and --reverse" \
	sample '[.hosts, .disks[0].name]' '[null,"slow"]' --by disk --sort name --reverse
check "a wrong column" exits 2 'did you mean "backend"' top --sort backed
check "a wrong table" exits 2 "disk or host" top --by lun
for interval in 0 1s nan ""; do
	check "an interval of '$interval'" exits 2 "--interval takes seconds" top --interval "$interval"
done

must start_figures
check "a wrong disk" exits 1 'did you mean "slow"' top --backstore slw
check "without a terminal, top prints one sample" exits 0 "500,100M/s" top --interval 0.1
must terminal new-session -d -x 132 -y 24 "'$SRPTCTL' top --interval 0.2; echo exit \$?; read line"
check "in a wide terminal it has every column" \
	shows $'DISK +IOPS READ/s WRITE/s INFLIGHT LATENCY +WAIT BACKEND TRANSFER +P99 ERR/s +LIMIT\nhung .*stalled'
check "and names as they are" contains "$SCREEN" "$ODD"
check "in 80 columns, both tables and the three times" \
	shows_at 80 24 $'TRANSFER ERR/s\nhung.*\nslow .* 30us +20.0ms +20us .*\nHOST.*\nnoisy.*\n0x0011223344550b03 '
check "in a small one, the worst of each" \
	shows_at 30 7 $'DISK +IOPS BACKEND\nhung +0 stalled\n\\(4 more\\)\nHOST +IOPS BACKEND\nnoisy'
check "a long name keeps its end" shows_at 30 12 $'\n~[0-9]*4550b03 '
must terminal resize-window -x 2 -y 1
check "it survives a tiny one" shows_at 80 24 "HOST.*TRANSFER"
check "h shows the hosts alone" shows $'hosts by iops\nHOST' h
check "the sort moves, and reverses" shows $'disks by wait, reversed\nDISK.*\nfast.*\nslow' d '<' r
check "q quits, and gives the terminal back" shows '^exit 0' q
must terminal kill-server
must stop_figures

figures 1 > $PROC/stats
printf 'cause=%s event=%s count=%d\n' no_acl refused 3 rep_timeout failed 0 peer_timeout lost 1 > $PROC/causes
echo "session=7 target=$TARGET tpg=tpgt_1 acl=$PLAIN_ACL channels=2" > $PROC/sessions
must exits 0 "" target set all queue_depth=8
must sed -i 's|^backstores = (|& { name = "gone"; path = "/dev/gone"; },|' "$CONF"
check "the metrics pass promtool" passes_promtool
labels='backstore="slow",host="0x0011223344550b03"'
check "a bucket below the times is empty" has_metric "io_backend_seconds_bucket{$labels,le=\"0.016384\"} 0"
check "and those above have them all" has_metric "io_backend_seconds_bucket{$labels,le=\"1.048576\"} 100"
check "the sum is in seconds" has_metric "io_backend_seconds_sum{$labels} 2.000000000"
check "a label is escaped" has_metric 'io_reads_total{backstore="fast",host="Zürich \"東京\" \\ %s"} 1000'
check "refusals" has_metric 'logins_refused_total{cause="no_acl"} 3'
check "a missing disk" has_metric 'backstore_missing{backstore="gone"} 1'
check "and one that is not" has_metric 'backstore_missing{backstore="one"} 0'
check "unsaved changes" has_metric "unsaved_changes 1"
check "--output writes a file that anybody may read" \
	eval '(umask 77 && exits 0 "" metrics --output out.prom) && same "$(stat -c %a out.prom*)" 644'
check "or says why not" exits 1 "cannot write nowhere/out.prom" metrics --output nowhere/out.prom

check "the alert rules are valid" quietly promtool check rules "$ALERTS"
check "and fire when they should" quietly promtool test rules "$TOP/selftests/monitoring/alerts_test.yml"
check "each is tested" same "$(alerts_in "$TOP/selftests/monitoring/alerts_test.yml")" "$(alerts_in "$ALERTS")"
check "and in the manual" same "$(alerts_in "$TOP/Documentation/monitoring.rst")" "$(alerts_in "$ALERTS")"
check "they use only metrics that exist" names_real_metrics "$ALERTS"
check "Prometheus takes the manual's configuration and queries" manual_is_valid

ends="initiator=$PLAIN_ACL peer=fe80::3 port=ib0:1 target=$TARGET tpg=tpgt_1"
cat > $PROC/events << END
seq=5 time=86400.250000 event=logout state=- cause=relogin session=7 host=$ODD_WORD $ends text=-
seq=9 time=86401.000000 event=lost cause=peer_timeout session=- host=- $ends acl=$PLAIN_ACL text=no answer
seq=10 time=86402.000000 event=target state=waiting target=$TARGET tpg=tpgt_1 text=for a link
END
TZ=UTC check "events, and those that were missed" exits 0 "\
1970-01-02 00:00:00 logout  $ODD (fe80::3) to ib0:1 on ib0:1, session 7 [relogin]: the host logged in again
1970-01-02 00:00:01 missed  3 events that the driver no longer has
1970-01-02 00:00:01 lost    0x0011223344550b03 (fe80::3) to ib0:1 on ib0:1 [peer_timeout]: no answer
1970-01-02 00:00:02 target  ib0:1 is waiting: for a link" events
check "as JSON" json '.events | [.[0].time + 0, .[0].session, .[1].count, .[3].state, .[3].host]' \
	'[86400.25,7,3,"waiting",null]' events
check "the manual has each key of events and top" same "$(for key in $({
	"$SRPTCTL" events --json && "$SRPTCTL" top --json --interval 0.1
} | jq -r '[.. | objects | keys[]] | unique[]'); do
	grep -q -F "\`\`$key\`\`" "$TOP/Documentation/srptctl.rst" || echo "$key"
done)" ""
finish
