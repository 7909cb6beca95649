# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For the host's half of a system test. WORK is a new folder of the test's own.

set -uo pipefail
# shellcheck source=selftests/lab/host.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../lab/host.sh"
# shellcheck source=selftests/lab/qemu.sh
. "$LAB/qemu.sh"
# shellcheck source=selftests/lab/tap.sh
. "$LAB/tap.sh"

WORK=$BUILD/system/$(basename "$0" .sh)
SHARE=$WORK/share
rm -rf "$WORK" && mkdir -p "$SHARE" && cd "$TOP" && kbuild -s build/kselftest || exit

# boot_system KERNEL SCRIPT [QEMU-ARGUMENT...]: boot the installed Debian on a
# scratch copy of its disk, and run a script of selftests/system/guest at each
# boot. The guest sees SHARE as /run/lab, and nothing else of the host.
boot_system()
{
	local kernel image modules accel console=$WORK/console-$1.log

	kernel=$("$LAB/kernel" "$1") && image=$("$TOP/selftests/system/image") &&
		modules=$("$LAB/modules" "$1") || return
	mkdir -p "$SHARE"/selftests/{guest,system} && cp "$modules"/updates/{swib,ib_srpt*}.ko "$SHARE" &&
		cp -r selftests/guest/lib "$SHARE/selftests/guest" &&
		cp -r --parents selftests/lib build/kselftest "$SHARE" &&
		cp -r selftests/system/{guest,lib} "$SHARE/selftests/system" || return
	cat > "$SHARE/job" <<- END
		export SRPT_TOP=/run/lab SRPT_KERNEL=$1 SRPT_IN_TREE=0 SRPT_TEST_SLOWDOWN=3
		export SRPT_TEST_SCALE=${SRPT_TEST_SCALE-}
		export HOME=/root TMPDIR=/tmp LC_ALL=C DEBIAN_FRONTEND=noninteractive
		/run/lab/selftests/system/guest/$2 2>&1 | cat > /dev/virtio-ports/output
	END
	accelerator "$kernel/vmlinux"
	qemu-system-x86_64 -M q35,sata=off,smbus=off "${accel[@]}" \
		-smp 1 -m 2048 -nodefaults -no-user-config -nic none -display none \
		-kernel "$kernel/vmlinux" -initrd "$image/initrd.img-$(< "$kernel/release")" \
		-append 'root=/dev/vda rw fsck.mode=skip console=ttyS0 loglevel=5 panic_on_warn=1
			 mitigations=off norandmaps random.trust_cpu=on cryptomgr.notests tsc=reliable
			 no_timer_check init_on_alloc=0 watchdog_thresh=60 reboot=t '"$(tsc_argument)" \
		-drive "file=${image//,/,,}/root.img,format=raw,if=virtio,snapshot=on" \
		-virtfs "local,path=${SHARE//,/,,},mount_tag=share,security_model=none" \
		-device virtio-serial-pci -chardev file,id=output,path=/dev/stdout,append=on \
		-device virtserialport,chardev=output,name=output \
		-serial "file:$console" "${@:3}" < /dev/null | cat || return
	! grep -a -E -m 1 -A 40 "$KERNEL_REPORT" "$console" | sed 's/^/# /' | grep ''
}

# share_repository: the working tree, as the one commit of SHARE/srpt-ng.git.
share_repository()
{
	local git=(git "--git-dir=$SHARE/srpt-ng.git" "--work-tree=$TOP")

	git init -q --bare -b main "$SHARE/srpt-ng.git" && "${git[@]}" add -A &&
		"${git[@]}" -c user.name=test -c user.email=test@localhost commit -q -m Test &&
		"${git[@]}" repack -q -a -d
}
