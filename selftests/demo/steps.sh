# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# How a demo shows what it does. Any failure ends it.

set -eE -o pipefail
trap 'echo "The demo failed at line $LINENO. The kernel log ends:"; dmesg | tail -n 20' ERR

step()
{
	printf '\n== %s\n' "$*"
}

# show COMMAND: print a line of shell, and run it.
show()
{
	echo "\$ $1"
	eval "$1"
}
