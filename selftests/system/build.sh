#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What needs no guest: make install and uninstall, and building in a copied checkout
# and beside a vendor's OFED. Its tree is a mock: the kernel's RDMA headers with a
# mark, and other symbol versions.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"
# shellcheck source=selftests/host/common.sh
. selftests/host/common.sh

ROOT=$WORK/root
SOURCE=$ROOT/usr/src/srpt-ng-$(< VERSION)
OFED=$WORK/ofed

# quietly COMMAND...: show the end of its output only if it fails.
quietly()
{
	"$@" &> "$WORK/output" || fail "$(tail -n 20 "$WORK/output")"
}

installs()
{
	kbuild install DESTDIR="$ROOT" PREFIX=/opt/srp &&
		[[ $("$ROOT/opt/srp/sbin/srptctl" --version) == "srptctl $(< VERSION)" ]] &&
		grep '^ExecStart=/opt/srp/sbin/srptctl ' "$ROOT/opt/srp/lib/systemd/system/srpt-ng.service" &&
		grep -x "PACKAGE_VERSION=\"$(< VERSION)\"" "$SOURCE/dkms.conf" &&
		test -s "$ROOT/opt/srp/share/man/man8/srptctl.8" && not grep -r -l -e swib -e rawrc "$ROOT"
}

uninstalls()
{
	kbuild uninstall DESTDIR="$ROOT" PREFIX=/opt/srp && ! find "$ROOT" -type f | grep ''
}

build_module()
{
	kbuild -C "$kernel/build" M="$SOURCE" CONFIG_DEBUG_INFO_BTF_MODULES= "$@" modules
}

# stops_with PART KBUILD-ARGUMENT...
stops_with()
{
	! build_module "${@:2}" &> "$WORK/error" && cat "$WORK/error" && grep -q -F "$1" "$WORK/error"
}

mock_ofed()
{
	mkdir -p "$OFED/include" "$WORK/modules" &&
		cp -r "$kernel"/usr/src/linux-headers-*-common/include/rdma "$OFED/include" &&
		echo '#include <linux/module.h>
		      #ifndef MOCK_OFED
		      #define MOCK_OFED
		      MODULE_INFO(ofed, "mock");
		      #endif' >> "$OFED/include/rdma/ib_cm.h" &&
		sed -n 's|^0x[0-9a-f]*\(.*\)drivers/infiniband/core|0x0fed0fed\1ofed|p' \
			"$kernel/build/Module.symvers" > "$OFED/Module.symvers" &&
		echo 'updates/dkms/ib_core.ko: updates/dkms/mlx_compat.ko' > "$WORK/modules/modules.dep"
}

builds_against_ofed()
{
	build_module MODLIB="$WORK/modules" OFED_DIR="$OFED" &&
		modinfo -F ofed "$SOURCE/ib_srpt.ko" | grep mock &&
		modprobe --show-modversions "$SOURCE/ib_srpt.ko" | grep '^0x0fed0fed.ib_register_client$'
}

# One small module stands for them all.
copy_builds_its_own_sources()
{
	mkdir "$WORK/original" &&
		cp -a --parents Kbuild VERSION drivers include selftests/{lab,rawrc} "$WORK/original" &&
		"$WORK/original/selftests/lab/modules" 6.12 --in-tree &&
		cp -a "$WORK/original" "$WORK/copy" &&
		echo 'MODULE_INFO(checkout, "copy");' >> "$WORK/copy/selftests/rawrc/main.c" &&
		modinfo -F checkout "$("$WORK/copy/selftests/lab/modules" 6.12 --in-tree)/updates/rawrc.ko" |
		grep -x copy
}

kernel=$("$LAB/kernel" 6.12) && mock_ofed || exit
check "make install, with DESTDIR and PREFIX" quietly installs
check "an OFED without headers stops the build, which says why" \
	quietly stops_with "replaces the kernel's RDMA core" MODLIB="$WORK/modules"
check "so does a tree that is none" quietly stops_with "lacks Module.symvers" OFED_DIR="$WORK"
check "with its tree, the module takes its headers and symbol versions" quietly builds_against_ofed
check "make uninstall leaves no file" quietly uninstalls
check "a copied checkout builds its own sources" quietly copy_builds_its_own_sources
finish
