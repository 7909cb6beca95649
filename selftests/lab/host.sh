# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the lab's host-side scripts share.

LAB=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
TOP=${LAB%/selftests/lab}
BUILD=$TOP/build
CACHE=$(realpath -m "${SRPT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/srpt-ng}")

# Newer models cost more to emulate, and copy a byte at a time. QEMU 7.2 corrupts
# the flags in CMPXCHG16B: see selftests/cpu/flags.c.
EMULATED_CPU=Nehalem,+rdrand,-cx16

# depmod and modprobe are not on an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

say()
{
	echo "lab: $*" >&2
}

die()
{
	say "$@"
	exit 1
}

# lock FILE: wait for the lock, and hold it until this shell exits.
lock()
{
	local fd

	mkdir -p "${1%/*}"
	exec {fd}> "$1"
	flock -n "$fd" && return
	say "waiting for another run, which holds $1"
	flock "$fd"
}

# The parent make's flags and variables mean nothing to Kbuild.
kbuild()
{
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS \
		make --no-print-directory -j"$(nproc)" "$@"
}

# depends PACKAGE REGEX: the packages that PACKAGE depends on and REGEX matches.
depends()
{
	apt-cache depends "$1" | awk '$1 ~ /Depends:$/ { print $2 }' | grep -E "$2" ||
		die "apt knows no $1: run 'apt-get update', with Debian 12's security suite enabled"
}

# unpack DIR PACKAGE...: the packages' files, without installing them.
unpack()
{
	local dir=$1 deb

	shift
	say "downloading $*"
	mkdir -p "$dir"
	(cd "$dir" && apt-get -o APT::Sandbox::User="$(id -un)" download "$@" >&2) ||
		die "the download failed: run 'apt-get update' and try again"
	for deb in "$dir"/*.deb; do
		say "unpacking ${deb##*/}"
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}

# Debian's versions move often, but only when the package lists do.
newer_than_apt()
{
	[[ -e $1 && $1 -nt /var/lib/apt/lists ]]
}
