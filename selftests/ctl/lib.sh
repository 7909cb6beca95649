# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For the host tests that run srptctl, under ASan and UBSan, on a mock of LIO.
# Source it after selftests/host/common.sh. SRPTCTL may name another build.

TOP=$PWD
SRPTCTL=${SRPTCTL:-$TOP/build/ctl/srptctl}
SRPTCTL_ROOT=$(mktemp -d)
trap 'rm -rf "$SRPTCTL_ROOT"' EXIT
export SRPTCTL_ROOT ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
CONF=$SRPTCTL_ROOT/etc/srpt-ng.conf
LIO=sys/kernel/config/target

# Makes the root that of a machine with the driver loaded, and moves there.
new_machine()
{
	cd "$SRPTCTL_ROOT" && find . -mindepth 1 -delete &&
		mkdir -p etc $LIO/core proc/driver/ib_srpt sys/module/ib_srpt &&
		cp "$TOP/VERSION" sys/module/ib_srpt/version &&
		cp "$TOP/selftests/fixtures/machine/etc/machine-id" etc
}

same()
{
	[[ $1 == "$2" ]] || fail "got: $1"$'\n'"expected: $2"
}

# exits CODE PART ARGUMENT...: sets OUT to both streams.
exits()
{
	OUT=$("$SRPTCTL" "${@:3}" 2>&1 < /dev/null)
	[[ $? == "$1" && $OUT == *"$2"* ]] || fail "srptctl ${*:3}: not $1 and '$2': $OUT"
}

# json FILTER EXPECTED ARGUMENT...
json()
{
	same "$("$SRPTCTL" "${@:3}" --json | jq -c -r "$1")" "$2"
}
