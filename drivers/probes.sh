# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Usage: sh probes.sh PROBES.c COMPILER [FLAG...]
# Print a #define for each feature of PROBES.c that the kernel has.
#
# The first compilation claims every feature, and its errors show which are missing.
# The second has the answers, and must succeed. So a probe that fails for another
# reason than a missing feature stops the build, and does not choose a wrong shim.

probes=$1
shift
export LC_ALL=C

# features [LINE...]: name the features, except those whose probes contain these lines.
features()
{
	awk -v lines=" $* " '
		/^#ifdef SRPT_HAVE_/		{ name = $2 }
		index(lines, " " NR " ")	{ name = "" }
		/^#endif/ && name		{ print name; name = "" }' "$probes"
}

# shellcheck disable=SC2046
errors=$("$@" -w -fsyntax-only $(features | sed 's/^/-D/') "$probes" 2>&1 |
	 sed -n 's/^[^:]*probes\.c:\([0-9]*\):.*/\1/p')
# shellcheck disable=SC2086
found=$(features $errors)

# shellcheck disable=SC2046
if ! "$@" -w -fsyntax-only $(echo "$found" | sed 's/^./-D&/') "$probes" >&2; then
	echo "srpt-ng cannot tell what this kernel has: see the errors above." \
	     "It needs the interfaces of Linux 5.10 or later, complete headers," \
	     "and the compiler that they ask for." >&2
	exit 1
fi
echo "$found" | sed 's/^./#define &/'
