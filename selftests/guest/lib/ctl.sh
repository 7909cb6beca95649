# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2153
# Running srptctl, and what it tells people to run. Source it after common.sh.

CONF=/etc/srpt-ng.conf

ctl_forget()
{
	rm -rf $CONF $CONF.bak* /var/lib/srpt-ng /run/srpt-ng
}

# Every test starts as a machine that has an ID and has never seen srptctl.
ctl_begin()
{
	ctl_forget && defer ctl_forget && put /etc/machine-id 0123456789abcdef0123456789abcdef
}

# ctl_exits CODE ARGUMENT...: sets OUT to all that srptctl printed.
ctl_exits()
{
	local status=0

	srptctl "${@:2}" &> "$TMPDIR/out" || status=$?
	IFS= read -r -d '' OUT < "$TMPDIR/out"
	((status == $1)) || fail "srptctl ${*:2}: exit code $status, not $1: $OUT"
}

ctl()
{
	ctl_exits 0 "$@"
}

# said PART...: the last srptctl printed each of these.
said()
{
	local part

	for part; do
		contains "$OUT" "$part" || return
	done
}

# ctl_says PART ARGUMENT...
ctl_says()
{
	ctl "${@:2}" && said "$1"
}

# ctl_refuses PART ARGUMENT...
ctl_refuses()
{
	ctl_exits 1 "${@:2}" && said "$1"
}

# Run the commands that the last srptctl printed for the initiator.
paste_commands()
{
	local line count=0

	while IFS= read -r -u 3 line; do
		[[ $line == '  '* ]] || continue
		eval "$line" || fail "failed: $line" || return
		((++count))
	done 3<<< "$OUT"
	((count)) || fail "no command in: $OUT"
}

# Set SRP_HOST to the only SCSI host.
one_login()
{
	srp_hosts
	equal ${#SRP_HOSTS[@]} 1 "SCSI hosts" && SRP_HOST=${SRP_HOSTS[0]}
}

# Print the serial and the NAA identifier of each of DISKS, as the initiator has them.
disk_identities()
{
	local disk serial wwid

	for disk in "${DISKS[@]}"; do
		read -r wwid < "/sys/block/${disk##*/}/device/wwid" &&
			serial=$(tail -c +5 "/sys/block/${disk##*/}/device/vpd_pg80" | tr -d '\0') || return
		echo "$wwid $serial"
	done
}

# Print all of LIO's configfs, without its counters.
snapshot()
{
	"$SRPT_TOP/build/ctl/sweep" snapshot
}

# same_tree FILE: as when snapshot wrote it.
same_tree()
{
	snapshot | quietly diff "$1" -
}

# serial_of BACKSTORE: print it, as LIO has it.
serial_of()
{
	local files=("$LIO"/core/*/"$1"/wwn/vpd_unit_serial) text

	((${#files[@]})) && read -r text < "${files[0]}" && echo "${text#*: }"
}

# backstores_are NAME...: LIO has these and no other.
backstores_are()
{
	local dirs=("$LIO"/core/*_[0-9]*/*/enable) name

	dirs=("${dirs[@]%/enable}")
	for name; do
		[[ " ${dirs[*]##*/} " == *" $name "* ]] || fail "no backstore $name" || return
	done
	equal ${#dirs[@]} $# "the count of ${dirs[*]##*/}"
}
