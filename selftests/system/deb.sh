#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Debian packages, in a system that has never seen the source: guest/deb.sh.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"

debian/build "$SHARE/build/deb" &> "$WORK/build.log" || die "no packages: $(tail "$WORK/build.log")"
lintian --fail-on error,warning "$SHARE"/build/deb/*.changes || die "lintian objects"
sed -n '/^## Install/,/^## [^I]/ s/^    sudo/sudo/p' README.md > "$SHARE/readme-commands"
truncate -s 16M "$WORK"/disk{1,2}
boot_system 6.12 deb.sh -drive "file=$WORK/disk1,format=raw,if=virtio" \
	-drive "file=$WORK/disk2,format=raw,if=virtio"
