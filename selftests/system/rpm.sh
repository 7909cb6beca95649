#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The RPMs, built and installed with Debian's rpm. The empty root has no shell and no
# libraries, so the scriptlets run apart from it, and the guest lends srptctl its libraries.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"
# shellcheck source=selftests/host/common.sh
. selftests/host/common.sh

ROOT=$WORK/root
# rpm enters the root with chroot().
in_root=(unshare --map-root-user rpm --root "$ROOT")

# Each kind of package has its own place for the licence, and Debian 12 has /lib for /usr/lib.
comparable()
{
	sed -E 's|^\.||; s|^/lib/|/usr/lib/|; \#^/usr/share/(doc|licenses)/#d' | sort
}

# same_files PACKAGE
same_files()
{
	local deb rpm

	capture deb comparable < <(dpkg-deb -c "$WORK/deb/$1"_*.deb | awk '/^-/ { print $6 }') &&
		capture rpm comparable < <(rpm -qlvp "$WORK/rpm/$1"-*.rpm | awk '/^-/ { print $NF }') &&
		quietly diff <(echo "$deb") <(echo "$rpm")
}

# runs PACKAGE SCRIPTLET ARGUMENT COMMANDS: the scriptlet calls just these of dkms and systemctl.
runs()
{
	equal "$({
		echo 'dkms() { echo "dkms $*"; }; systemctl() { echo "systemctl $*"; }'
		rpm -qp --qf "%{$2}" "$WORK/rpm/$1"-*.rpm
	} | sh -e -s "$3" | grep -E '^(dkms|systemctl --no-reload) ')" "$4"
}

erases()
{
	quietly "${in_root[@]}" -e --noscripts srptctl srpt-ng-dkms &&
		not grep -E 'srpt' <(cd "$ROOT" && find usr)
}

module=srpt-ng/$(< VERSION)
must "$LAB/setup" rpm/packages
must quietly rpm/build "$WORK/rpm" --nodeps
must quietly env DEB_BUILD_OPTIONS=noopt debian/build "$WORK/deb"
check "rpmlint has no error or warning" quietly rpmlint --strict -c rpm/rpmlint.toml "$WORK"/rpm/*
check "srptctl has the files of the Debian package" same_files srptctl
check "so has srpt-ng-dkms" same_files srpt-ng-dkms
check "installing enables the unit" runs srptctl POSTIN 1 "systemctl --no-reload enable srpt-ng.service"
check "and builds the module" runs srpt-ng-dkms POSTTRANS 1 "dkms install $module"
check "an upgrade leaves the unit alone" runs srptctl PREUN 1 ""
check "erasing disables it" runs srptctl PREUN 0 \
	"systemctl --no-reload disable srpt-ng.service srpt-ng-metrics.timer"
check "and removes the module" runs srpt-ng-dkms PREUN 0 "dkms remove --all $module"
must mkdir "$ROOT"
check "they install into an empty root" \
	quietly "${in_root[@]}" -i --nodeps --noscripts "$WORK"/rpm/*.rpm
check "its srptctl exports a disk in a guest" quietly "$LAB/run" --no-build --no-slub-debug -c 1 -- \
	selftests/system/guest/rpm.sh "$ROOT"
check "erasing them leaves no file" erases
finish
