#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl explain, under ASan and UBSan: what it says of each kind of paste, and
# that it says the same however the paste was mangled on its way.
# shellcheck disable=SC2317

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

SRPTCTL=build/tools/san/srptctl
PASTES=selftests/explain/pastes
FIXTURES=selftests/fixtures

# One line for each finding in standard input, with all that it says. It reads the text
# form because jq is slow to start.
summary()
{
	"$SRPTCTL" explain --verbose | awk '
		/^    [^ ]/ { printf " %s=%s;", trim(substr($0, 5, 27)), substr($0, 33); next }
		/^ / { printf " %s", trim($0); next }
		/./ { printf "%s%s", (NR > 1 ? "\n" : ""), $0 }
		END { print "" }
		function trim(text) { gsub(/^ +| +$/, "", text); gsub(/  +/, " ", text); return text }'
}

# The summary without what depends on how the text is laid out.
essence()
{
	summary | sed -E 's/ (Line|Story|Evidence): .* (Certain|Likely):/ \2:/; s/ (Line|Evidence): [^=]*//
		s/ on line [0-9]+//g; /^It does not know/d' | sort
}

# matches TEXT REGEX...: each matches one line, or none if it starts with "!".
matches()
{
	local regex

	for regex in "${@:2}"; do
		if [[ $regex == '!'* ]]; then
			not grep -qE -e "${regex#!}" <<< "$1"
		else
			grep -qE -e "$regex" <<< "$1"
		fi || fail "expected $regex in: $1" || return
	done
}

# says TEXT REGEX...: of all the findings.
says()
{
	local found

	found=$(summary <<< "$1") || fail "explain failed on: $1" || return
	matches "$found" "${@:2}"
}

# concludes TEXT FIRST-LINE REGEX...: without --verbose it begins so, and has no
# second error or warning. The rest is matched as one line.
concludes()
{
	local found

	found=$("$SRPTCTL" explain <<< "$1") || fail "explain failed on: $1" || return
	matches "${found%%$'\n'*}" "$2" && matches "$(tail -n +2 <<< "$found")" '!^(error|warning)' &&
		matches "$(tr -s ' \n' ' ' <<< "$found")" "${@:3}"
}

healthy()
{
	concludes "$1" '^Nothing is wrong' "${@:2}"
}

# Ways in which text is changed between a terminal and a bug report.
crlf() { sed 's/$/\r/'; }
quoted() { sed 's/^/> > /'; }
mailed() { fold -s -w 40 | quoted | crlf; }
narrow() { fold -s -w 26; }
html() { sed 's/&/\&amp;/g; s/>/\&gt;/g; s/ /\&nbsp;/g; s/.*/<span class="l">&<\/span><br>/' | tr -d '\n'; }
spaced() { sed G; }
coloured() { sed 's/.*/\x1b[1;31m&\x1b[0m/'; }
logged() { sed 's/^/Mar 13 14:02:11 db1 kernel: [ 8812.104551] /'; }

# survives TEXT MANGLER...
survives()
{
	local expected mangler got

	expected=$(essence <<< "$1") && [[ $expected ]] || return
	for mangler in "${@:2}"; do
		got=$($mangler <<< "$1" | essence) && [[ $got == "$expected" ]] ||
			fail "after $mangler: $(diff <(echo "$expected") <(echo "$got") | cut -c -200)" ||
			return
	done
}

# explained TEXT REGEX...: a cause and a next step, whatever was done to the text.
explained()
{
	says "$@" '(Certain|Likely): .* Next: ' && survives "$1" mailed narrow html logged
}

# findings_satisfy JQ-CONDITION: for the findings in standard input.
findings_satisfy()
{
	"$SRPTCTL" explain --json | jq -e ".findings | $1" > /dev/null
}

# A terminal breaks a line at any column.
breaks_anywhere()
{
	local column

	for ((column = 1; column < ${#1}; column++)); do
		printf '%s\n%s\n' "${1:0:column}" "${1:column}"
	done | findings_satisfy "length == 1 and .[0].count == ${#1} - 1"
}

log_lines()
{
	local line regex all=

	while IFS='|' read -r line regex; do
		check "$line" says "$line" "$regex"
		all+=$line$'\n'
	done <<- 'END'
		scsi host1:   REJ reason 0x8|reason 8: nobody listens.*no target saw
		scsi host2:   REJ reason 0xffffff98|reset: -104 .ECONNRESET.*negative errno
		scsi host3: ib_srp: SRP LOGIN REJECTED, reason 0x00010001|0x00010001: no resources.*Likely: The target is disabled
		scsi host4: ib_srp: Connection 0/8 to 192.0.2.10 failed|^error.*channel 0 of 8.*doctor 192.0.2.10
		scsi host5: ib_srp: Connection 4/8 to 192.0.2.10 failed|^warning.*goes on.*ch_count=4
		scsi host6: ib_srp: failed send status 12|status 12: transport retries.*acknowledged nothing
		scsi host7: ib_srp: failed RECV status WR flushed (5) for CQE 00000000aabbccdd|^warning.*status 5.*never the cause
		scsi host8: ib_srp: Got failed path rec status -110|ETIMEDOUT.*sminfo
		scsi host9: ib_srp: No route available from 192.0.2.2:0 to 192.0.2.1:5555 (-19)|ADDR_ERROR.*no RDMA port
		ib_srpt Rejected login for initiator 0011:2233:4455:0a01: ret = -13.|no ACL for 0011:2233:4455:0a01 .*EACCES
		ib_srpt: unknown parameter 'rdma_cm_port' ignored|of SCST's.*--listen.*discovery_auth/rdma_cm_port
		cma event RDMA_CM_EVENT_ROUTE_ERROR, error -110|ROUTE_ERROR, status -110
		Failed status RNR retry counter exceeded (13) for wr_id 1|status 13.*no receive buffer
		CQE ERR: cqe fffff61e5c3a1000 QPN 4a indx 2 status 0x13  vendor syndrome 88|status 10: remote access
		CQE contents 0000004a 00000000 00000000 00000000 00000000 00000000 001c6f02 0000005e|status 2.*QP 0x4a: syndrome 0x02, vendor syndrome 0x6f
		ib0: multicast join failed for ff12:401b:8001:0000:0000:0000:ffff:ffff, status -22|broadcast group of IPoIB in partition 0x8001
		PortGid.................fe80::1:11:2233:4455:a01|prefix-unusual.*saquery -m
	END
	check "they all survive mangling" survives "$(grep -v 'CQE contents' <<< "$all")" \
		mailed narrow html coloured logged
	check "every rule's sample is read under ASan" says \
		"$(sed -n 's/^\tsample\t//p' tools/explain/rules/*.rules)" '^error'
	check "a line may break at any column" breaks_anywhere \
		'scsi host7: ib_srp: SRP LOGIN REJECTED, reason 0x00010001'
	check "also inside an address" breaks_anywhere 'ib_srp: Connection 12/16 to 192.0.2.10 failed'
	check "a number does not run on into the next line's date" says \
		$'failed send status 12\n2026-03-03 next line' 'status 12:'
	check "repeats are counted" findings_satisfy '.[-1] | .count == 2 and .line == 5' < $PASTES/initiator.txt
	check "a NUL, Latin-1 or a typographic dash is no obstacle" findings_satisfy \
		'.[0].title | contains("ETIMEDOUT")' \
		< <(printf 'caf\xe9 \0\0\nGot failed\xc2\xa0path rec status \xe2\x80\x93110\n')
}

stories()
{
	local restart lost='scsi host1: ib_srp: failed send status 12'
	local back='scsi host1: ib_srp: reconnect succeeded'

	restart=$(< $PASTES/reconnect-story.txt)
	check "a restarted target is no error" concludes "$restart" '^Nothing is left to fix' \
		'target was restarted.*On host1.*It recovered' '!opensm|service_id|Next:'
	check "nor in the JSON, which keeps every finding" findings_satisfy \
		'all(.level == "note") and any(.id == "cm-rejected" and .recovered and .follows == "target-restarted")' \
		<<< "$restart"
	check "one that has not come back is one error" concludes "$(head -n -1 <<< "$restart")" \
		'^error: the target has stopped listening' 'no lasting recovery' '!service_id'
	check "a failure after a recovery counts" concludes "$restart"$'\n'"$lost" \
		'^error.*status 12' 'was restarted'
	check "another host's recovery does not" concludes "$lost"$'\n'"${back/host1/host2}" '^error.*status 12'
	check "nor that of the same number on another machine" concludes \
		"$(logged <<< "$lost"; logged <<< "$back" | sed s/db1/db2/)" '^error.*status 12' 'On db1 host1'
	check "each host has its own ending" concludes "$(printf '%s\n' "$lost" "${lost/host1/host2}" "$back")" \
		'^error.*status 12' 'On host1. It recovered.*On host2. The paste shows no lasting recovery'
	check "a reconnect does not mend a driver's fault" concludes "${lost/12/4}"$'\n'"$back" '^error.*status 4'
	check "endless reconnects are a fault" concludes "$(printf "$lost\n$back\n%.0s" 1 2 3)" '^warning.*flapping'
	check "repeated logins share a story" concludes \
		"$(for host in {1..2000}; do echo "scsi host$host:   REJ reason 0x8"; done)" \
		'^error.*reason 8' 'On host1, host2, .* and [0-9]+ more'
	check "a refusal is one error" concludes "$(head -n 3 $PASTES/initiator.txt)" '^error.*0x00010006'
	check "the target's reason comes before the initiator's code" concludes \
		"$(head -n 3 $PASTES/initiator.txt; echo 'ib_srpt Rejected login for initiator 192.0.2.2: ret = -13.')" \
		'^error.*no ACL' 'On db1 host7. It led to: .*0x00010006'
	check "a target's lost channel is over when its initiator is back" concludes \
		"$(printf '%s\n' 'ib_srpt: lost channel from 0x1 (192.0.2.2) to 0x2 on rxe0:1: gone' "$lost" "$back")" \
		'^Nothing is left to fix'
	check "aborts after a full send queue are no slow disk" concludes "$(< $PASTES/send-queue.txt)" \
		'^error.*send queue' 'On host4. It led to: a command timed out.*srp_sq_size'
	check "not even in the notes" says "$(< $PASTES/send-queue.txt)" '!store is slow'
	check "a reset on iWARP" concludes "$(< $PASTES/iwarp-reject.txt)" '^error.*-104 .ECONNRESET'
	check "too few memory regions" concludes "$(< $PASTES/map-failure.txt)" map-failure 'not at fault.*max_sect'
	check "srp_daemon's own queue pair" concludes "$(< $PASTES/srp-daemon.txt)" daemon-setup 'not at fault'
	check "another subnet manager" concludes "$(< $PASTES/other-sm.txt)" 'route 0,1,3, does not answer SMInfo'
	check "an mlx5 error CQE" concludes "$(< $PASTES/error-cqe.txt)" '^error.*memory registration failed' \
		'syndrome 0x06, vendor syndrome 0x78.*not at fault'
	check "as current kernels dump it" concludes \
		"$(sed -n '2,5s/.*] //p' $PASTES/error-cqe.txt | xxd -r -p | xxd -g1 | cut -c -57 | sed 's/^/cqe_dump: /')" \
		'^error.*memory registration failed' 'vendor syndrome 0x78'
	check "an IOMMU fault beside it is the cause" concludes \
		"DMAR: [DMA Read] Request device [04:00.0] fault addr ffe3c000"$'\n'"${lost/12/4}" \
		'^error.*IOMMU.*04:00.0' 'led to: completion status 4'
	check "ib_srp's name does not part a message from its host" concludes \
		"$(printf 'scsi host7: %s\n' 'SRP abort called' 'ib_srp: Got failed path rec status -110' \
			'ib_srp: Path record query failed')" '^error.*path query' 'On host7. It led to: .*no path'
	check "a refusal names this driver's causes for its code" concludes \
		'SRP LOGIN REJECTED, reason 0x00010006' 0x00010006 'for: host_channel_limit, channel_limit\.'
	check "and none for a code that it never sends" concludes \
		'SRP LOGIN REJECTED, reason 0x00010004' 0x00010004 '!srpt-ng sends'
	check "a crash is never healthy" concludes \
		$'ib_srp: connection closed\nBUG: unable to handle page fault' kernel-fault
	check "a new message of this driver is owned up to" healthy \
		$'ib_srpt: [cm] channel 7: REJ received: reason 28\nib_srpt: disk0 is slow' 'not know line 2'
	check "a failure in unknown words is owned up to" healthy \
		"${back/reconnect succeeded/using immediate data}"$'\nmd0: disk failure' 'not know line 2.*1 such'
}

ports()
{
	local down counters

	down=$(< $PASTES/port-down.txt) counters=$(< $PASTES/perfquery.txt)
	check "Down with the link up" concludes "$down" '^error.*mlx5_1, port 1' 'virtual port.*virt_enabled 2'
	check "Polling" concludes "${down/LinkUp/Polling}" '^warning.*no link: mlx5_1, port 1' cable
	check "Initializing" concludes "${down/Down/Initializing}" no-subnet-manager
	check "Active" healthy "${down/Down/Active}"
	check "an unused port beside an active one" healthy "${down/Down/Active}"$'\n'"${down/LinkUp/Polling}" \
		'another port is active'
	check "two subnets on one host" healthy \
		"$(printf 'default gid: fe80::%s11:2233:4455:a01\nstate: 4: ACTIVE\n' '' 1:)"
	check "rdma link" concludes 'link mlx5_0/2 state DOWN physical_state POLLING' 'no link: mlx5_0, port 2'
	check "one lane on Ethernet" healthy \
		$'state: 4: ACTIVE\nrate: 25 Gb/sec (1X EDR)\nlink_layer: Ethernet'
	check "one lane on InfiniBand" concludes \
		$'state: 4: ACTIVE\nrate: 25 Gb/sec (1X EDR)\nlink_layer: InfiniBand' link-degraded
	check "other programs' states and statuses" refuses 'nothing recognised' \
		<(printf '%s\n' '3: eth1: mtu 1500 qdisc mq state DOWN mode DEFAULT' 'backup failed status 2')
	check "clean counters" healthy "$counters"
	check "symbol errors" concludes "$(sed '/Symbol/s/0$/65535/' <<< "$counters")" 'physical errors.*port 1' cable
	check "ibqueryerrors" concludes "$(< $PASTES/ibqueryerrors.txt)" 'physical errors: leaf1, port 7'
	check "ibsrpdm's GID is no IU" healthy "$(< $PASTES/ibsrpdm.txt)"
	check "nor is a GID alone" refuses 'nothing recognised' <(echo fe800000000000000011223344550a01)
	check "nor a port ID that starts like a T_LOGOUT" healthy \
		'Received SRP_LOGIN_REQ with i_port_id 0x80000000000000000011223344550b01'
}

fabric_faults()
{
	check "rping from an address with no RDMA port" explained "$(< $PASTES/rping.txt)" \
		'ADDR_ERROR, status -2 .ENOENT.*belongs to no RDMA port' loopback-bind
	check "status 12 on RoCE" explained "$(< $PASTES/roce.txt)" 'status 12' \
		'^error.*roce-blocked.*LID 0 are normal.*Likely: RoCE frames.*4791'
	check "status 12 on InfiniBand is not blamed on RoCE" says \
		"$(sed 's/Ethernet/InfiniBand/; s/LID 0x0000/LID 0x0004/' $PASTES/roce.txt)" '!roce-blocked'
	check "members with two subnet prefixes" explained "$(< $PASTES/members.txt)" \
		'prefix-mismatch.*Likely: .*WinOF.*subnet_prefix' '!join-state'
	check "members with one prefix" says "$(head -n 4 $PASTES/members.txt; tail -n 5 $PASTES/members.txt)" \
		prefix-default ipoib-arp '!prefix-mismatch'
	check "ERR 1B10 for a full member" explained "$(< $PASTES/opensm.txt)" \
		'^error.*join-state-misread.*Only a full member.*is that of a full member.*wrong way round' 'IPv6 MLDv2 group' 'join-ipv6.*IPv6 enabled'
	check "a finding that its own rule would replace" concludes \
		'ERR 1B1B: MGID ff12:401b:8001::ffff:ffff' 'broadcast group does not exist'
	check "ERR 1B10 for a send-only member is right" says \
		"$(sed 's/\.0x1$/.0x24/' $PASTES/opensm.txt)" 'send-only non-member, scope 2' \
		'^warning.*Only a full member.*was not that of one' '!misread'
}

# mad NAME [OFFSET HEX]...: a captured MAD, with some bytes replaced.
mad()
{
	local hex

	hex=$(tr -d ' \n' < "$FIXTURES/cm-$1.hex")
	while (($# > 1)); do
		hex=${hex:0:2*$2}$3${hex:2*$2+${#3}}
		shift 2
	done
	fold -w 32 <<< "$hex" | sed 's/../& /g'
}

# Each MAD of the capture, through a program that dumps its standard input.
dumped_by()
{
	local name

	for name in req rep rej; do
		xxd -r -p $FIXTURES/cm-$name.hex | eval "$1"
	done
}

same_as_capture()
{
	local got

	got=$(essence <<< "$1")
	[[ $got && $got == "$capture" ]] || fail "$(diff <(echo "$capture") <(echo "$got") | cut -c -200)"
}

the_capture()
{
	local form dumper capture

	for form in hex swapped.txt; do
		check "the capture as $form" says "$(cat $FIXTURES/cm-{req,rep,rej}.$form)" \
			"^error.*the REP's initiator depth 7 exceeds the REQ's responder resources 4" \
			'^warning.*ACK delay 31 means 2.4 hours' \
			"^note.*rep-rejected.*story: the REP's initiator depth" \
			'CM REQ.*QPN=0x180014; PSN=0x1d4319;.*MTU=2048;.*GID=fe80::6:6a00:a000:5b37;' \
			'target port ID=0x200002045300001100045381300030b2; largest IU asked for=260' \
			'CM REP.*request limit=100;' 'CM REJ.*refused=REP; reason=28'
		check "and mangled" survives "$(cat $FIXTURES/cm-{req,rep,rej}.$form)" \
			mailed narrow html spaced logged
	done
	capture=$(cat $FIXTURES/cm-{req,rep,rej}.hex | essence)
	check "amid prose and field listings" same_as_capture "$(< $PASTES/rejected-rep.txt)"
	check "and mangled" survives "$(< $PASTES/rejected-rep.txt)" mailed narrow html spaced
	check "after a line of base64" same_as_capture "$(head -c 56 LICENSE | base64; cat $FIXTURES/cm-{req,rep,rej}.hex)"
	check "in any order" same_as_capture "$(cat $FIXTURES/cm-{rej,rep,req}.hex)"
	for dumper in xxd 'xxd -u -g1' 'xxd -e' 'xxd -p' 'xxd -p -c 256' 'xxd -i' 'xxd -o 4096' hexdump \
		'hexdump -C' 'od -tx1' 'od -tx4 -Ax' 'od -tx8 -Ad' 'od -v -An -tx2' 'xxd | logged' \
		'xxd -g4 | tr -d :' 'xxd -g8 | spaced' 'xxd | sed "8a-- More --"' \
		'{ head -c 28 /dev/zero; cat; } | xxd' "xxd -p -c 256 | sed 's/../&:/g; s/:\$//'"; do
		check "dumped by $dumper" same_as_capture "$(dumped_by "$dumper")"
	done
}

cm_rules()
{
	local req good=(49 04 50 79)

	req=$(mad req)
	check "a good REP breaks no rule" says "$req$(echo; mad rep "${good[@]}")" 'CM REP' '!^(error|warning)'
	check "a good REP that is rejected" says "$req$(echo; mad rep "${good[@]}"; mad rej)" \
		'rep-rejected.*failed by itself'
	check "a REP is not held against another's REQ" says "$req$(echo; mad rep 28 01020304)" '!rep-initiator-depth'
	check "a REJ alone asks for the rest" says "$(mad rej)" 'rep-rejected.*Paste the REQ and the REP'
	check "a REP that is cut off is not guessed at" says "$req$(echo; mad rep | head -n 3)" \
		'CM REP.*stops short' '!CM REP.*initiator depth|^error'
	check "a row missing from a dump ends it" says "$(mad req | xxd -r -p | xxd | sed 4d)" \
		'CM REQ.*stops short' '!responder resources='
	check "too short an IU length" says "$req$(echo; mad rep 76 00000100)" 'IUs of 256 bytes where 260'
	check "a tag that is not echoed" says "$req$(echo; mad rep 68 01)" login-tag
	check "too few credits, and no format" says "$(mad rep 64 00000002 84 0000)" login-credits login-formats
	check "a REP with no LOGIN_RSP" says "$req$(echo; mad rep 60 00)" rep-not-srp
	check "a REQ that permits no READ" says "$(mad req 59 00)" req-no-reads
	check "a reserved action" says "$(mad req 190 02)" login-action
	check "a REQ across two prefixes" says "$(mad req 87 01)" prefix-mismatch
	check "a REQ through the RDMA CM" says \
		"$(mad req 32 00000000010615b3 200 0000000000000000000681000000204400000000000000000011223344550b010011223344550a000011223344550a000044)" \
		'port=5555;.*initiator port ID=0x0{16}0011223344550b01;.*asked for=8260;.*offset=68'
	check "a LOGIN_REJ in a REJ" says "$(mad rej 32 00 108 c200000000010002)" 'refused with 0x00010002' '!cm-rejected'
	check "a REJ from the CM" says "$(mad rej 32 00000008)" 'reason 8: nobody listens'
	check "more exchanges than are remembered" says \
		"$req$(echo; mad rep; for id in {10..89}; do echo "${req/3e 1c 4d e6/00 00 00 $id}"; done)" \
		'initiator depth 7 exceeds'
}

# zeroes BYTES
zeroes()
{
	printf "%0$((2 * $1))d" 0
}

# other_mad FIRST-6-BYTES ATTRIBUTE MODIFIER DATA-OFFSET DATA
other_mad()
{
	local hex

	hex=$1$(zeroes 10)${2}0000$3$(zeroes $(($4 - 24)))$5$(zeroes 256)
	fold -w 32 <<< "${hex:0:512}"
}

other_messages()
{
	local member cmd

	member=ff12601bffff000000000001ff550a01fe800000000000000011223344550a01$(zeroes 16)01000000
	cmd=$(sed -n '2,5p' $PASTES/ius.txt)
	check "a profile" says "$(< $PASTES/profile.txt)" 'ioc_guid=0x0011223344550a00;.*ID text=disks' \
		'send size 8192 is just below' '!profile-not-srp'
	check "an IOUnitInfo" says "$(other_mad 010601810000 0010 00000000 64 000503001010)" \
		'change ID=5; slots=3; controllers in slots=1, 3'
	check "service entries" says "$(other_mad 010601810000 0012 00010100 64 \
		"$(printf SRP.T10:00112233445566AB | xxd -p)$(zeroes 16)00112233445566ab1b5b")" \
		'entry 0=SRP.T10:00112233445566AB, service ID 0x00112233445566ab' '\\x1b.*service-name'
	check "a refused discovery" says "$(other_mad 01060181000c 0010 00000000 64 00)" 'dm-status.*no target driver'
	check "a multicast join" says "$(other_mad 010302020000 0038 00000000 56 "$member")" \
		'join state=full member, scope 0' solicited-node
	check "a refused join" says "$(other_mad 010302810600 0038 00000000 56 "$member")" 'sa-status.*1B11'
	check "a member record alone" says "$member" 'member-record.*ff12:601b:ffff::1:ff55:a01'
	check "a CMD, an RSP and a T_LOGOUT" says "$(< $PASTES/ius.txt)" 'SRP CMD.*data=4096 bytes from the target' \
		'SRP RSP.*SCSI status=0x02;.*ASCQ=05/25/00' 'ended the channel: .*wrong length' '!(cmd|rsp)-'
	check "and mangled" survives "$(< $PASTES/ius.txt)" mailed html spaced
	check "a word-swapped CMD" says "$(cut -c 7- <<< "$cmd" | xxd -r -p | xxd -e)" 'SRP CMD.*data=4096'
	check "a CMD without its descriptor" says "$(head -n 3 <<< "$cmd")" cmd-length
	check "a CMD with a bad format" says "${cmd/00 01 00 00 2a/00 05 00 00 2a}" cmd-format
	check "a WRITE with a data-in buffer" says "${cmd/0020  28/0020  2a}" cmd-direction
	check "16 bytes that nothing calls an IU" refuses 'nothing recognised' <(tail -n 1 $PASTES/ius.txt)
	check "and that something does" says "SRP IU:"$'\n'"$(tail -n 1 $PASTES/ius.txt)" target-logout
	check "other bytes that start with 02" refuses 'was not recognised' <(xxd -r -p <<< "02$(zeroes 62)07" | xxd)
	check "an RSP whose sense is missing" says "c1000000$(zeroes 14)0202$(zeroes 8)0000001200000000" rsp-length
	check "an ABORT TASK" says "01$(zeroes 20)07$(zeroes 8)01002a$(zeroes 15)" 'LUN=7; function=0x01 .ABORT TASK'
	check "a LOGIN_REQ alone" says "$(mad req | xxd -r -p | tail -c +165 | xxd)" 'LOGIN_REQ.*asked for=260'
	check "a LOGIN_REJ alone" says "c200000000010005$(zeroes 16)0006$(zeroes 6)" 'ch_count=1'
}

# refuses MESSAGE ARGUMENT...
refuses()
{
	local output

	output=$("$SRPTCTL" explain "${@:2}" 2>&1)
	[[ $? == 1 && $output == *"$1"* ]] || fail "$output"
}

nothing_known()
{
	check "empty input" refuses 'nothing recognised' /dev/null
	check "prose" refuses 'nothing recognised' LICENSE
	check "compressed input" refuses zcat <(gzip < $PASTES/initiator.txt)
	check "UTF-16" refuses 'iconv -f UTF-16' <(iconv -t UTF-16 $PASTES/initiator.txt)
	check "a dump of something else" refuses 'hex dump that was not recognised' <(xxd LICENSE | head)
	check "checksums and zeroes" refuses 'nothing recognised' \
		<(md5sum $PASTES/*; head -c 256 /dev/zero | xxd)
	check "a missing file" refuses 'cannot read no-such-file: No such file' no-such-file
	check "a folder" refuses 'Is a directory' .
}

# cost KILOBYTES TEXT: set CENTISECONDS and KILOBYTES for that much of it.
cost()
{
	local report user status

	report=$(yes "$2" | head -c "$1"KB |
		/usr/bin/time -f '%U %M %x' build/tools/srptctl explain 2>&1 > /dev/null | tail -n 2)
	read -r user KILOBYTES status <<< "${report##*$'\n'}"
	[[ $status == [01] && $report != *'by signal'* ]] || fail "explain failed: $report" || return
	CENTISECONDS=$((10#${user/./}))
}

scales()
{
	local size=2000 small memory

	[[ ${SRPT_TEST_SCALE-} != full ]] || size=100000
	cost $((size / 4)) "$1" || return
	small=$CENTISECONDS memory=$KILOBYTES
	cost "$size" "$1" || return
	echo "# $((size / 4)) KB: ${small}0 ms, $memory KiB; $size KB: ${CENTISECONDS}0 ms, $KILOBYTES KiB"
	((CENTISECONDS <= 8 * (small + 5) && KILOBYTES <= memory + 1024))
}

size()
{
	check "linear time and fixed memory: a log" scales "$(cat $PASTES/*)"
	check "... endless different findings" scales "$(printf 'REJ reason 0x%x\n' {1..5000})"
	check "... one endless dump" scales "$(mad req)"
	check "... starts of messages that never end" scales "$(printf 'rping failed status <a &#%.0s' {1..4000})"
	check "... many hosts that fail and recover" scales \
		"$(for host in {1..600}; do printf "scsi host$host: %s\n" 'SRP abort called' 'reconnect succeeded'; done)"
	check "a message is found on either side of any buffer's edge" findings_satisfy '.[0].count == 20000' \
		< <(printf 'line %d: failed send\nstatus 12 x\n' {1..20000})
}

log_lines
stories
ports
fabric_faults
the_capture
cm_rules
other_messages
nothing_known
size
finish
