#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The initiator of lib/rack.sh. A verified job runs while gateways are killed, cut off and return.
# shellcheck disable=SC2317,SC2016

# shellcheck source=selftests/system/lib/pacemaker.sh
. "$SRPT_TOP/selftests/system/lib/pacemaker.sh"

NR_FAULTS=${SRPT_CLUSTER_FAULTS:-$(scaled 4 20)}

# Each of the job's threads has written and read since, and none has had an error.
job_goes_on()
{
	local writes failures

	echo >&"${JOB[1]}" && read -r -t $((300 * SRPT_TEST_SLOWDOWN)) -u "${JOB[0]}" writes failures ||
		fail "the job has stopped" || return
	note "$writes writes by $SECONDS s"
	equal "$failures" 0 "failed requests"
}

end_job()
{
	local pid=$JOB_PID input=${JOB[1]}

	exec {input}>&-
	wait "$pid"
}

is_fenced()
{
	slowly 300 grep -q -s -x "$1" "$SHARE/fenced"
}

is_whole()
{
	local n

	for n in "${GATEWAYS[@]}"; do
		switch_on "$n" && test -e "$SHARE/ready-$n" || return
	done
	active_paths "$NR_PATHS" || return
	[[ $SHARING == cluster ]] ||
		on_all 'equal "$(grep -c UpToDate/UpToDate /proc/drbd)" 2' &&
		on 1 'lacks "$(cibadmin --query --scope constraints)" drbd-fence'
}

returns()
{
	job_goes_on && rm -f "$SHARE/fenced" && slowly 900 is_whole && job_goes_on
}

is_killed()
{
	switch_off "$1" && is_fenced "$1" && returns
}

is_cut_off()
{
	: > "$SHARE/isolated-$1"
	on "$1" "ip link set eth0 down" && is_fenced "$1" && returns
}

# The initiator still reaches it.
loses_the_cluster()
{
	: > "$SHARE/isolated-$1"
	on "$1" "for n in ${GATEWAYS[*]}; do ip neigh replace 192.0.2.1\$n lladdr $NOBODY dev eth0; done" &&
		is_fenced "$1" && returns
}

# The cluster notices nothing.
loses_the_initiator()
{
	on "$1" "ip neigh replace $INITIATOR_IP lladdr $NOBODY dev eth0" &&
		slowly 300 active_paths $((NR_PATHS - 1)) && job_goes_on &&
		on "$1" "ip neigh del $INITIATOR_IP dev eth0" && returns
}

writes_nothing()
{
	local count='awk "{ print \$5 }" /sys/block/vda/stat' before

	on 1 "$count" && before=$OUT && pause 15 && on 1 "$count" && equal "$OUT" "$before" writes
}

loses_quorum()
{
	rm "$SHARE"/wanted-{2,3} &&
		on 1 'wait_for 120 ctl_says "until there is quorum" cluster status &&
		      not corosync-quorumtool -s' && writes_nothing && on 1 "ctl resource status san" &&
		slowly 900 is_whole && returns
}

keeps_the_reservation()
{
	contains "$(mpathpersist --in --read-reservation $MAP)" "Key = 0xabc"
}

case $SRPT_STORAGE in
san)	faults=(is_killed is_cut_off loses_the_cluster loses_the_initiator) ;;
*)	faults=(is_killed is_cut_off loses_the_cluster) ;;
esac

must boot_rack
# At full speed the job would starve corosync of the emulated CPUs.
must resource_file 's/sharing = /max_bytes_per_sec = "512K"; &/'
must start_cluster
must connect
check "doctor has nothing against the guide's cluster" eval \
	'find_active && on $ACTIVE "srptctl doctor; true" && ! grep -E "\[(no-fencing|slow-member|drbd|rbd|resource)" <<< "$OUT"'
must quietly mpathpersist --out --register --param-sark=0xabc $MAP
must quietly mpathpersist --out --reserve --param-rk=0xabc --prout-type=5 $MAP
coproc JOB { soak-writer $MAP "$BACKING" "${SRPT_SEED:-1}"; }
must job_goes_on

for ((i = 0; i < NR_FAULTS; i++)); do
	fault=${faults[i % ${#faults[@]}]} victim=$((1 + i % SRPT_GATEWAYS))
	if [[ $SHARING == failover ]]; then
		must find_active
		victim=$ACTIVE
	fi
	must "$fault" "$victim"
	check "gw$victim ${fault//_/ }, and returns" keeps_the_reservation
done
((SRPT_GATEWAYS < 3)) || check "without quorum nothing is written, and the job goes on after it" loses_quorum
if [[ $SHARING == failover ]]; then
	must find_active
	check "Pacemaker moves the disk without a fence" eval 'on $ACTIVE "crm_standby --update on &&
		wait_for 300 ctl_exits 3 resource status san" && job_goes_on && on $ACTIVE "crm_standby --delete" &&
		test ! -e "$SHARE/fenced" && slowly 900 is_whole'
fi
check "no acknowledged write is lost" end_job
finish
