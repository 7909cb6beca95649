# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the lab's host-side scripts share.

LAB=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
TOP=${LAB%/selftests/lab}
BUILD=$TOP/build
RESULTS=$BUILD/results
CACHE=$(realpath -m "${SRPT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/srpt-ng}")

# The script "kernel" says where each comes from.
KERNELS=(6.12 6.1 5.10 newest debug)
# For other machines. Only system tests use them, and only the first is booted.
FOREIGN_KERNELS=(ppc64le arm64 s390x i386)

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

is_kernel()
{
	[[ $1 && " ${KERNELS[*]} " == *" $1 "* ]]
}

# cross_prefix KERNEL: print how the names of its compiler and binutils begin.
cross_prefix()
{
	case $1 in
	ppc64le) echo powerpc64le-linux-gnu- ;;
	arm64)	 echo aarch64-linux-gnu- ;;
	s390x)	 echo s390x-linux-gnu- ;;
	esac
}

# cpu_ticks PID: set TICKS to the hundredths of a second of CPU time that the process
# and its reaped children have used. Unlike the clock, a busy host hardly changes them.
cpu_ticks()
{
	local stat

	read -r stat 2> /dev/null < "/proc/$1/stat" || return
	read -ra stat <<< "${stat##*) }"
	TICKS=$((stat[11] + stat[12] + stat[13] + stat[14]))
}
