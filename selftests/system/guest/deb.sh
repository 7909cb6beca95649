#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Install the packages as the README says, export, save, reboot, reload, upgrade
# and purge. /dev/vdb stands for the README's volume, and /dev/vdc for a second.

# shellcheck source=selftests/system/lib/guest.sh
. "$SRPT_TOP/selftests/system/lib/guest.sh"

logs_in()
{
	load sd_mod ib_srp && wait_for 30 srp_daemon_finds && srp_disks "$1"
}

srp_daemon_finds()
{
	srp_daemon -e -o -n -i swib1 -p 1 && srp_hosts && SRP_HOST=${SRP_HOSTS[0]-} && [[ $SRP_HOST ]]
}

identity()
{
	cat "/sys/block/${DISK##*/}/device/wwid"
}

# undisturbed COMMAND...: the host keeps its channels.
undisturbed()
{
	local before

	srpt_values channels channel && before=${VALUES[*]} && "$@" && srpt_values channels channel &&
		equal "${VALUES[*]}" "$before" channels
}

follow_readme()
{
	local line count=0

	while read -r -u 3 line; do
		# The answer to apt's question.
		quietly eval "$line <<< y" && ((++count)) || return
	done 3< readme-commands
	holds "count >= 2"
}

first_boot()
{
	must use_hosts_module
	must swib_up
	must mkdir -p /dev/vg0
	must put /etc/udev/rules.d/99-volume.rules 'KERNEL=="vdb", SYMLINK+="vg0/data"'
	must ln -s ../vdb /dev/vg0/data
	check "the README's commands install the packages and export a disk" follow_readme || finish
	check "no test module was installed" \
		equal "$(find /lib/modules/*/updates -type f -printf '%f\n' | sort | xargs)" \
		"ib_srpt.ko.xz ib_srpt_dlm.ko.xz"
	check "the agent is where Pacemaker looks" quietly /usr/lib/ocf/resource.d/srpt-ng/target meta-data
	must quietly srptctl export /dev/vdc --name second --allow 0011:2233:4455:0b01 --save
	must logs_in 2
	IDENTITY=$(identity)
	must dd if=/dev/urandom of=/root/data bs=1M count=1 status=none
	must dd if=/root/data of="$DISK" bs=1M oflag=direct status=none
	must quietly systemctl start srpt-ng
	# By the next boot, the second disk has gone.
	must sed -i 's|"/dev/[^"]*vdc"|"/dev/gone"|; /second/,/path/ s|path = .*;|path = "/dev/gone";|' /etc/srpt-ng.conf
	reboot_and_go_on IDENTITY
}

stop_was_prompt()
{
	local times

	mapfile -t times < <(journalctl -b -1 -u srpt-ng -o short-unix --grep 'Stopp(ing|ed)' | sort |
			     sed -n 's/^\([0-9]*\)\..*/\1/p')
	equal ${#times[@]} 2 "messages about stopping" && holds "${times[1]} - ${times[0]} <= 20" &&
		not journalctl -q -b -1 -u srpt-ng --grep 'Failed|timed out'
}

serves()
{
	contains "$(srptctl lun list)" "$1"
}

upgrade_tool()
{
	quietly dpkg -i build/deb/srptctl_*.deb
}

timer_writes_metrics()
{
	local folder=/var/lib/prometheus/node-exporter

	not systemctl -q is-enabled srpt-ng-metrics.timer && mkdir -p $folder &&
		quietly systemctl enable --now srpt-ng-metrics.timer &&
		wait_for 60 grep -q '^srpt_io_reads_total' $folder/srpt-ng.prom &&
		rm $folder/srpt-ng.prom && wait_for 60 test -s $folder/srpt-ng.prom
}

second_boot()
{
	check "the unit stopped promptly, with a host logged in" stop_was_prompt
	check "after the reboot it is active, beside targetcli's" \
		quietly eval 'systemctl is-active srpt-ng && systemctl is-active rtslib-fb-targetctl'
	check "and names the disk that is missing" contains "$(journalctl -b -u srpt-ng)" /dev/gone
	must swib_up
	check "the initiator finds the other" logs_in 1 || finish
	check "under the same identifier" equal "$(identity)" "$IDENTITY"
	check "with its data" cmp -n 1M /root/data "$DISK"
	check "the timer is off until it is enabled, and then keeps writing metrics" timer_writes_metrics

	must ln -s vdc /dev/gone
	check "a reload drops no session" undisturbed quietly systemctl reload srpt-ng
	check "and serves the disk that has come back" srpt_count_is 1 sessions port=swib0:1 luns=2
	check "nor does upgrading srptctl" undisturbed upgrade_tool
	must srp_logout_all
	must quietly systemctl restart rtslib-fb-targetctl
	check "the targets come back when targetcli's service restarts" wait_for 30 serves second

	must quietly apt-get -y purge srpt-ng-dkms srptctl
	check "purging frees the module" wait_for 30 rmmod ib_srpt
	check "and then the kernel's own driver loads" loads_driver in-tree
	check "the saved configuration stays" test -s /etc/srpt-ng.conf
	finish
}

cd /run/lab || exit
if ((BOOT == 1)); then
	first_boot
else
	second_boot
fi
