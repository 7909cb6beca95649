# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The scripted initiator, selftests/initiator. "srp_script --help" lists its keys.

# scripted_path [LINE-OF-LOGIN_INFO]: set SRP_PATH to what takes the scripted
# initiator to TPG, under the port ID that ib_srp would have. By default it uses
# the first line of login_info.
scripted_path()
{
	local line=${1-}

	load rawrc || return
	[[ $line ]] || read -r line < "$TPG/login_info" || fail "$TPG has no login_info" || return
	export SRP_PATH
	SRP_PATH="device=$INITIATOR_DEV,initiator_guid=$(port_guid "$INITIATOR_DEV"),$line"
	[[ $line != *dest=[0-9]* ]] || SRP_PATH+=,src=$INITIATOR_IP
}

# scripted_login [KEY=VALUE...]: one login along SRP_PATH. Sets ANSWER to a line
# such as "answer=rej cm_reason=28 code=0x00010003 mra=0".
scripted_login()
{
	ANSWER=$(srp_script "$SRP_PATH" "$@") || fail "no answer to the login: $ANSWER"
}

# gate_up [DEVICE]: set GATED to 32 MiB, by default of RAM, whose I/O "gate_close" holds back.
# It has two layers, because a suspended device does not count what it holds.
gate_up()
{
	local gate

	load dm_mod && modprobe brd rd_nr=1 rd_size=32768 &&
		dmsetup create --noudevsync gate --table "0 65536 linear ${1:-/dev/ram0} 0" || return
	gate=(/sys/block/dm-*)
	dmsetup create --noudevsync gated --table "0 65536 linear $(< "${gate[0]}/dev") 0" || return
	gate=(/sys/block/dm-*)
	export GATED=/dev/${gate[1]##*/}
	defer gate_open
}

gate_close()
{
	dmsetup suspend --noudevsync --nolockfs gate
}

gate_open()
{
	dmsetup resume --noudevsync gate
}

# gate_holds READS WRITES
gate_holds()
{
	local reads writes

	read -r reads writes < "/sys/block/${GATED##*/}/inflight" &&
		equal "$reads $writes" "$1 $2" "reads and writes at the gate"
}
