#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl and the tests of its file, against Debian 13's libconfig 1.7. Every other test
# uses the host's, which is 1.5 on Debian 12.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"
# shellcheck source=selftests/lab/apt.sh
. "$LAB/apt.sh"
# shellcheck source=selftests/host/common.sh
. selftests/host/common.sh

ROOT=$WORK/root
LIBS=$ROOT/usr/lib/x86_64-linux-gnu
FIXTURE=selftests/fixtures/srpt-ng.conf.v1

# That libconfig needs its own release's C library.
with_libraries()
{
	"$LIBS/ld-linux-x86-64.so.2" --library-path "$LIBS" "$@"
}

builds()
{
	mkdir "$WORK/only" && cp -L "$LIBS/libconfig.so" "$ROOT/usr/include/libconfig.h" "$WORK/only" &&
		grep -q -E 'LIBCONFIG_VER_MINOR +7' "$WORK/only/libconfig.h" &&
		quietly kbuild -s BUILD="$WORK/build" CFLAGS=-O0 SAN_CFLAGS=-fsanitize=leak \
			CPPFLAGS="-I$WORK/only" \
			CC="cc -L$WORK/only -Wl,--allow-shlib-undefined" \
			"$WORK/build/tools/san/srptctl" "$WORK/build/host/ctl_file"
}

reads_fixture()
{
	SRPTCTL_ROOT=selftests/fixtures/machine with_libraries "$WORK/build/tools/san/srptctl" \
		check --offline --print $FIXTURE | quietly diff $FIXTURE.printed -
}

use_suites trixie trixie-backports
must unpack "$ROOT" libconfig-dev libconfig11 libc6
must builds
check "srptctl is linked with libconfig 1.7" \
	contains "$(with_libraries --list "$WORK/build/tools/san/srptctl")" "$LIBS/libconfig.so.11"
check "it reads a file of version 1 as before" reads_fixture
check "the tests of the file pass" quietly with_libraries "$WORK/build/host/ctl_file"
finish
