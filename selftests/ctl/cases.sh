# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2086
# For the host tests whose cases each start on a new machine, with one port target
# and the files a to d. Source it after selftests/ctl/lib.sh.

PORT=0x0011223344550a01
TARGET=0xfe80000000000000${PORT#0x}
TPG=$LIO/srpt/$TARGET/tpgt_1
WEB=0x0011223344550b01 WEB2=0x0011223344550b02 DB=0x0011223344550c01 NEW=0x0011223344550d01
HISTORY=var/lib/srpt-ng/luns

ctl()
{
	exits 0 "" "$@"
}

refuses()
{
	exits 1 "$@"
}

# give FILE HOST [OPTION...]
give()
{
	ctl export "$1" --port $PORT --allow "$2" "${@:3}"
}

acl_of()
{
	echo "0x0000000000000000${1#0x}"
}

# has HOST "NUMBER=DISK[:ro] ...": as configfs has it, not as srptctl tells it.
has()
{
	local dir disk found=()

	for dir in "$TPG/acls/$(acl_of "$1")"/lun_*; do
		[[ -e $dir ]] || continue
		disk=$(realpath "$dir/lun/backstore")
		[[ $(cat "$dir/write_protect" 2> /dev/null) != 1 ]] || disk+=:ro
		found+=("${dir##*_}=${disk##*/}")
	done
	same "${found[*]}" "$2"
}

serial()
{
	cat $LIO/core/*/"$1"/wwn/vpd_unit_serial
}

log_in()
{
	echo "session=$RANDOM target=$TARGET tpg=tpgt_1 dynamic=0 acl=$(acl_of "$1") state=live luns=1" \
		>> proc/driver/ib_srpt/sessions
}

shut_down()
{
	ctl clear --yes && rm -rf run proc/driver/ib_srpt/sessions
}

# reboot [EXIT-CODE]
reboot()
{
	shut_down && exits "${1:-0}" "" apply --skip-missing
}

# try NAME STEPS
try()
{
	must new_machine
	must truncate -s 1M a b c d
	check "$1" eval "$2"
}
