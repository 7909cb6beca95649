# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The stock initiator, ib_srp, and verified I/O on its disks. A login sets
# SRP_HOST (such as host2), which the other helpers work on.

# initiator_load [MODULE-PARAMETER...]: only needed to set parameters.
initiator_load()
{
	load sd_mod sg && modprobe ib_srp "$@"
}

# initiator_id [PORT [EXTENSION]]: print the port ID that ib_srp logs in with,
# spelt as an ACL's name.
initiator_id()
{
	printf '0x%016x%s\n' "0x${2:-0}" "$(port_guid "$INITIATOR_DEV" "${1:-1}")"
}

# service_guid: print the identity of port targets as 16 hex digits.
service_guid()
{
	local guid

	read -r guid < /sys/module/ib_srpt/parameters/srpt_service_guid && echo "${guid#0x}"
}

# srp_hosts: set SRP_HOSTS to all of ib_srp's SCSI hosts.
srp_hosts()
{
	SRP_HOSTS=(/sys/class/srp_host/host*)
	SRP_HOSTS=("${SRP_HOSTS[@]##*/}")
}

# srp_login STRING [PORT]: write to add_target. Fails if the login is refused.
srp_login()
{
	local before host file=/sys/class/infiniband_srp/srp-$INITIATOR_DEV-${2:-1}/add_target

	load sd_mod sg ib_srp || return
	srp_hosts
	before=" ${SRP_HOSTS[*]} "
	if [[ ${INITIATOR_NETNS-} ]]; then
		nsenter --net="/run/netns/$INITIATOR_NETNS" tee "$file" <<< "$1" > /dev/null
	else
		echo "$1" > "$file"
	fi || return
	srp_hosts
	for host in "${SRP_HOSTS[@]}"; do
		[[ $before == *" $host "* ]] && continue
		SRP_HOST=$host
		return 0
	done
	fail "no SCSI host came of: $1"
}

# srp_login_ib [OPTIONS [PORT]]: to a port target, through the IB CM. OPTIONS
# is more for add_target, such as ch_count=2,max_sect=16384.
srp_login_ib()
{
	local guid path

	guid=$(service_guid) || return
	path=dgid=$(port_gid "$TARGET_DEV" "${2:-1}"),pkey=ffff,service_id=$guid
	srp_login "id_ext=$guid,ioc_guid=$guid,$path${1:+,$1}" "${2:-1}"
}

# srp_login_ip [OPTIONS [DESTINATION SOURCE]]: likewise through the RDMA CM,
# after rdma_cm_listen. IPv6 addresses go in brackets.
srp_login_ip()
{
	local guid path=src=${3:-$INITIATOR_IP},dest=${2:-$TARGET_IP}:$RDMA_PORT

	guid=$(service_guid) && srp_login "id_ext=$guid,ioc_guid=$guid,$path${1:+,$1}"
}

find_disks()
{
	local dir lun

	DISKS=()
	for dir in "/sys/class/scsi_host/$SRP_HOST"/device/target*/*/block/*; do
		lun=${dir%/block/*}
		# The node exists a moment before the disk can be opened.
		[[ -b /dev/${dir##*/} ]] && : < "/dev/${dir##*/}" && DISKS[${lun##*:}]=/dev/${dir##*/}
	done
	equal ${#DISKS[@]} "$1" "disks on $SRP_HOST"
}

# srp_disks [COUNT]: wait for that many disks. Sets DISKS, indexed by LUN, and
# DISK, the first.
srp_disks()
{
	wait_for 60 find_disks "${1:-1}" || return
	set -- "${DISKS[@]}"
	DISK=${1-}
}

# announce DISK: the guest has no udev, and multipath ignores what udev has not seen.
announce()
{
	mkdir -p /run/udev/data && echo I:1 > "/run/udev/data/b$(< "/sys/block/${1##*/}/dev")"
}

# sg_of DISK: print its SCSI generic device.
sg_of()
{
	local dirs=("/sys/block/${1##*/}"/device/scsi_generic/*)

	echo "/dev/${dirs[0]##*/}"
}

# test_unit_ready DEVICE: the sg_turs of sg3_utils 1.48 sends nothing, and succeeds.
test_unit_ready()
{
	sg_raw --readonly "$1" 00 00 00 00 00 00
}

# srp_logout [HOST]
srp_logout()
{
	local host=${1:-$SRP_HOST}
	local delete=/sys/class/srp_remote_ports/port-${host#host}:1/delete

	[[ ! -e $delete ]] || put "$delete" 1 || return
	wait_for 90 test ! -e "/sys/class/scsi_host/$host" || return
	# ib_srp refuses the same login until it has freed the host, and the host's
	# workqueue with it. A disk that is still open puts that off for good.
	wait_for 15 test ! -e "/sys/bus/workqueue/devices/scsi_tmf_${host#host}" 2> /dev/null || true
}

srp_logout_all()
{
	local host

	srp_hosts
	for host in "${SRP_HOSTS[@]}"; do
		srp_logout "$host" || return
	done
}

# fio_verify DISK[,JOB-OPTION...]... [--FIO-OPTION...]: write the disks, side by
# side, then read them back and compare. By default 16 MiB of each, in 512 B to
# 256 KiB.
fio_verify()
{
	local word job pattern jobs=() options=() log=$TMPDIR/fio-$BASHPID.log

	for word; do
		if [[ $word == --* ]]; then
			options+=("$word")
			continue
		fi
		IFS=, read -ra job <<< "$word"
		# Given a missing device, fio would make a file and pass.
		[[ -b ${job[0]} ]] || fail "${job[0]} is not a block device" || return
		# New for each job, so that no other write's data passes, and with the
		# offset in it. Its length, 251, is prime, so misplaced pages show too.
		printf -v pattern '0x%08x%%o"%0239d"' $SRANDOM $SRANDOM
		job[0]=filename=${job[0]}
		jobs+=("--name=${word##*/dev/}" "--verify_pattern=$pattern" "${job[@]/#/--}")
	done
	((${#jobs[@]})) || fail "fio_verify was given no disk" || return
	fio --thread --clocksource=clock_gettime --ioengine=libaio --direct=1 --iodepth=16 \
		--rw=randwrite --bsrange=512-256k --size=16m --randseed=$SRANDOM \
		--verify=pattern --verify_fatal=1 --verify_state_save=0 --allow_file_create=0 \
		"${options[@]}" "${jobs[@]}" &> "$log" && return
	grep -a -E 'fio:|verify|bad ' "$log" | head -n 20 | sed 's/^/# /' >&2
	return 1
}
