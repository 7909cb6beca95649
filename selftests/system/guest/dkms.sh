#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's way from a git clone to a module, and back to the kernel's own.

# shellcheck source=selftests/system/lib/guest.sh
. "$SRPT_TOP/selftests/system/lib/guest.sh"

# refuses_kernel RELEASE PART: for a kernel whose headers are in /tmp/headers.
refuses_kernel()
{
	local text

	text=$(dkms build "srpt-ng/$(< VERSION)" -k "$1" --kernelsourcedir /tmp/headers 2>&1)
	equal $? 77 "exit code" && contains "$text" "$2"
}

serves_io()
{
	swib_up && target_load && backstore_ramdisk disk 4 && target_export disk &&
		srp_login_ib ch_count=1 && srp_disks && fio_verify "$DISK" --size=4m && srp_logout &&
		target_unload
}

[[ $SRPT_KERNEL == 6.12 ]] || must use_hosts_module
must git config --global safe.directory '*'
must git clone -q file:///run/lab/srpt-ng.git /root/srpt-ng
must cd /root/srpt-ng
check "dkms add" quietly dkms add .
must mkdir -p /tmp/headers/include
must put /tmp/headers/Module.symvers $'0x00000000\trdma_accept\trdma_cm\tEXPORT_SYMBOL'
check "a kernel that lacks a function gets a plain message, whatever its number" \
	refuses_kernel 6.6.0 "lacks rdma_lock_handler"
must rm /tmp/headers/Module.symvers
must put /tmp/headers/.config CONFIG_INFINIBAND=m
check "and so does one without LIO" refuses_kernel 6.6.0 "lacks CONFIG_TARGET_CORE"
check "dkms install" quietly dkms install "srpt-ng/$(< VERSION)" || finish
[[ -e /etc/dkms/srpt-ng.conf ]] || check "it compiled the module" \
	grep -q -r 'CC \[M\] .*drivers/main\.o' --include=make.log /var/lib/dkms/srpt-ng
check "modprobe loads ours on Linux $(uname -r)" loads_driver ours
check "it serves verified I/O" serves_io
check "dkms remove" quietly dkms remove --all "srpt-ng/$(< VERSION)"
check "and then the kernel's own driver loads" loads_driver in-tree
finish
