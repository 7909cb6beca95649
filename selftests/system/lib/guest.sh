# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# For the half of a system test that runs in the installed Debian. BOOT counts its
# boots from 1.

# shellcheck source=selftests/guest/lib/common.sh
. "$SRPT_TOP/selftests/guest/lib/common.sh"

BOOT=1
# shellcheck source=/dev/null
[[ ! -e /root/progress ]] || . /root/progress

# use_hosts_module: compiling takes ten minutes under emulation, so only dkms_6.12 must do
# it. Except at full scale, the others give DKMS the module that the host has built.
use_hosts_module()
{
	[[ $SRPT_TEST_SCALE != full ]] || return 0
	echo 'MAKE[0]="cp /run/lab/ib_srpt.ko /run/lab/ib_srpt_dlm.ko ."' > /etc/dkms/srpt-ng.conf
	skip "DKMS compiles the module" "dkms_6.12 shows that; SRPT_TEST_SCALE=full does it here too"
}

# reboot_and_go_on [VARIABLE...]: the script starts again, with these variables.
reboot_and_go_on()
{
	((++BOOT))
	declare -p BOOT "${!KTAP_@}" "$@" > /root/progress
	: > /run/rebooting
	systemctl reboot
	exit
}

# swib_up: ib_up, with the adapter's module from the share.
swib_up()
{
	load ib_umad ib_uverbs && insmod /run/lab/swib.ko && ib_up
}

# loads_driver ours|in-tree: what "modprobe ib_srpt" gives. It stays loaded.
loads_driver()
{
	local found=in-tree

	modprobe ib_srpt || return
	[[ ! -d /proc/driver/ib_srpt ]] || found=ours
	equal $found "$1" driver
}
