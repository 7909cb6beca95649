# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Configuring the target through configfs itself, in ways that the kernel's own
# ib_srpt also understands. Helpers that take no TPG work on $TPG.

LIO=/sys/kernel/config/target
SRPT=$LIO/srpt

# The directory of each backstore, by name.
declare -A BACKSTORE=()

# target_load [MODULE-PARAMETER...]
target_load()
{
	load target_core_mod && modprobe ib_srpt "$@" && mkdir -p $SRPT /var/target/{pr,alua} &&
		{ in_tree || contains "$(< $SRPT/version)" srpt-ng; }
}

target_unload()
{
	target_remove_all && rmmod ib_srpt
}

# move_dbroot DIR: Linux 5.10 allows that only while no fabric's module is loaded.
move_dbroot()
{
	load target_core_mod && mkdir -p "$1" || return
	[[ $(< $LIO/dbroot) != "$1" ]] || return 0
	[[ ! -d $LIO/iscsi ]] || rmdir $LIO/iscsi || return
	modprobe -q -r iscsi_target_mod tcm_loop
	put $LIO/dbroot "$1"
}

# backstore_create HBA NAME CONTROL [DEVICE]
backstore_create()
{
	local dir=$LIO/core/$1/$2

	mkdir -p "$dir" && put "$dir/control" "$3" || return
	[[ -z ${4-} ]] || put "$dir/udev_path" "$4" || return
	put "$dir/enable" 1 || return
	# A passed-through device has a serial number of its own.
	[[ $1 == pscsi_* ]] || put "$dir/wwn/vpd_unit_serial" "$(printf %08x $SRANDOM)-$2" || return
	BACKSTORE[$2]=$dir
}

# backstore_ramdisk NAME [MIB [MORE-CONTROL]]
backstore_ramdisk()
{
	backstore_create rd_mcp_0 "$1" "rd_pages=$((${2:-32} * 1024 / ${PAGE_KIB-4}))${3:+,$3}"
}

# backstore_iblock NAME DEVICE
backstore_iblock()
{
	load target_core_iblock && backstore_create iblock_0 "$1" "udev_path=$2" "$2"
}

# backstore_fileio NAME FILE [MIB [MORE-CONTROL]]: fd_buffered_io=1, fd_async_io=1
backstore_fileio()
{
	load target_core_file && truncate -s "${3:-32}M" "$2" &&
		backstore_create fileio_0 "$1" "fd_dev_name=$2,fd_dev_size=$((${3:-32} << 20))${4:+,$4}"
}

# backstore_pscsi NAME DISK: pass a SCSI disk, such as /dev/sda, through.
backstore_pscsi()
{
	local address=("/sys/block/${2##*/}"/device/scsi_device/*) h c t l

	IFS=: read -r h c t l <<< "${address[0]##*/}"
	load target_core_pscsi && backstore_create pscsi_0 "$1" \
		"scsi_host_id=$h,scsi_channel_id=$c,scsi_target_id=$t,scsi_lun_id=$l" \
		"$2"
}

find_scsi_debug()
{
	local dirs=(/sys/bus/pseudo/drivers/scsi_debug/adapter0/host*/target*/*/block/*)

	((${#dirs[@]})) && SCSI_DEBUG_DISK=/dev/${dirs[0]##*/} && test -b "$SCSI_DEBUG_DISK"
}

# scsi_debug_up [MODULE-PARAMETER...]: sets SCSI_DEBUG_DISK.
scsi_debug_up()
{
	load sd_mod && modprobe scsi_debug dev_size_mb=32 delay=0 "$@" && wait_for 60 find_scsi_debug
}

# target_create [NAME]: by default the port target of TARGET_DEV's port 1. Sets
# TPG, and leaves it disabled.
target_create()
{
	TPG=$SRPT/${1:-0x$(port_gid "$TARGET_DEV")}/tpgt_1
	mkdir -p "$TPG"
}

# lun_add NUMBER BACKSTORE-NAME
lun_add()
{
	mkdir "$TPG/lun/lun_$1" && ln -s "${BACKSTORE[$2]}" "$TPG/lun/lun_$1/backstore"
}

# acl_add NAME [LUN...]: by default with every LUN, under its own number.
acl_add()
{
	local acl=$TPG/acls/$1 luns=("${@:2}") lun

	(($# > 1)) || luns=("$TPG"/lun/lun_*)
	luns=("${luns[@]##*/lun_}")
	mkdir "$acl" "${luns[@]/#/$acl/lun_}" || return
	for lun in "${luns[@]}"; do
		ln -s "$TPG/lun/lun_$lun" "$acl/lun_$lun/lun" || return
	done
}

target_enable()
{
	put "$TPG/enable" 1
}

target_disable()
{
	put "$TPG/enable" 0
}

# rdma_cm_listen [PORT]
rdma_cm_listen()
{
	put $SRPT/discovery_auth/rdma_cm_port "${1:-$RDMA_PORT}"
}

# target_export BACKSTORE-NAME...: the usual case. An enabled port target with
# these as LUNs 0, 1, ..., all open to the initiator of srp_login_ib and
# srp_login_ip.
target_export()
{
	local name lun=0

	target_create || return
	for name; do
		lun_add $((lun++)) "$name" || return
	done
	acl_add "$(initiator_id)" && target_enable
}

# loopback_export BACKSTORE-NAME: serve it through tcm_loop, with no transport. Sets DISK.
loopback_export()
{
	local TPG=$LIO/loopback/naa.5001405000000001/tpgt_1 SRP_HOST

	load sd_mod sg tcm_loop && mkdir -p "$TPG" && put "$TPG/nexus" naa.5001405000000002 &&
		lun_add 0 "$1" && SRP_HOST=host$(cut -d : -f 1 "$TPG/address") && srp_disks
}

# remove_with_links DIR...: directories of LUNs or of their mappings.
remove_with_links()
{
	local dir file links=()

	for dir; do
		for file in "$dir"/*; do
			[[ ! -L $file ]] || links+=("$file")
		done
	done
	((${#links[@]} == 0)) || rm "${links[@]}" || return
	(($# == 0)) || rmdir "$@"
}

# acl_remove NAME
acl_remove()
{
	remove_with_links "$TPG/acls/$1"/lun_* && rmdir "$TPG/acls/$1"
}

# target_remove [TARGET-DIR]: of any fabric; by default the one that holds TPG.
target_remove()
{
	local target=${1:-${TPG%/*}} tpg acls

	for tpg in "$target"/*/; do
		[[ -d $tpg/lun ]] || continue
		[[ ! -e $tpg/enable || $(< "$tpg/enable") == 0 ]] || put "$tpg/enable" 0 || return
		acls=("$tpg"acls/*)
		remove_with_links "$tpg"acls/*/lun_* &&
			{ ((${#acls[@]} == 0)) || rmdir "${acls[@]}"; } &&
			remove_with_links "$tpg"lun/lun_* && rmdir "$tpg" || return
	done
	rmdir "$target"
}

# Every target and backstore, and the fabrics' directories, which pin modules.
target_remove_all()
{
	local fabric dir dirs=()

	for fabric in $SRPT $LIO/loopback; do
		[[ -d $fabric ]] || continue
		for dir in "$fabric"/*; do
			[[ ! -d $dir/fabric_statistics ]] || target_remove "$dir" || return
		done
		rmdir "$fabric" || return
	done
	for dir in "$LIO"/core/*_[0-9]*/*/alua/*/ "$LIO"/core/*_[0-9]*/*/ "$LIO"/core/*_[0-9]*/; do
		[[ $dir == */default_tg_pt_gp/ ]] || dirs+=("$dir")
	done
	BACKSTORE=()
	((${#dirs[@]} == 0)) || rmdir "${dirs[@]}"
}
