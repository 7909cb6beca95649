#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a large apply costs, against a tenth of it and against targetctl. At full
# scale it is 1,000 LUNs over 10 targets, with 200 ACLs of five LUNs each.
# lab: alone append=slub_debug=-
# lab: healthy

# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"
# shellcheck source=selftests/guest/lib/ctl.sh
. "$(dirname "$0")/lib/ctl.sh"

# write_file TARGETS: each has 100 LUNs and 20 hosts.
write_file()
{
	awk -v targets="$1" 'BEGIN {
		print "version = 1;\nbackstores = ("
		for (i = 0; i < 100 * targets; i++)
			printf "%s{ name = \"d%d\"; type = \"ramdisk\"; size = \"1M\"; nullio = true; }\n",
			       i ? "," : "", i
		print ");\ntargets = ("
		for (t = 0; t < targets; t++) {
			printf "%s{ label = \"t%d\"; luns = (\n", t ? "," : "", t
			for (i = 0; i < 100; i++)
				printf "%s\"d%d\"", i ? "," : "", 100 * t + i
			print "); acls = ("
			for (h = 0; h < 20; h++) {
				printf "%s{ host = \"0x00112233%08x\"; luns = (", h ? "," : "", h + 1
				for (i = 0; i < 5; i++)
					printf "%s%d", i ? "," : "", 5 * h + i
				print "); }"
			}
			print "); }"
		}
		print ");"
	}' > "$TMPDIR/$1.conf"
}

# timed COMMAND...: sets MS.
timed()
{
	local start

	now_ms && start=$NOW_MS && "$@" && now_ms && MS=$((NOW_MS - start))
}

# has_all TARGETS
has_all()
{
	local luns=("$SRPT"/0x*/tpgt_1/lun/lun_*) maps=("$SRPT"/0x*/tpgt_1/acls/*/lun_*)

	equal "${#luns[@]} ${#maps[@]}" "$((100 * $1)) $((100 * $1))" "LUNs and mappings"
}

# applies TARGETS
applies()
{
	write_file "$1" && timed ctl apply "$TMPDIR/$1.conf" && has_all "$1"
}

must ctl_begin
must target_load
must quiet_console
check "100 LUNs apply" applies 1
small=$MS
check "all of it can be cleared" ctl clear --yes
# Times on a shared host vary too much to judge a small run by.
[[ ${SRPT_TEST_SCALE-} == full ]] ||
	skip_rest "1,000 LUNs, timed against 100 and against targetctl" "needs SRPT_TEST_SCALE=full"

must rtslib_up
check "1,000 LUNs apply" applies 10
large=$MS
note "apply: $small ms for 100 LUNs, $large ms for 1,000"
check "ten times as much costs at most twelve times as long" holds "$large <= 12 * $small"
check "it shows its progress" said "srptctl: change "
must quietly targetctl save "$TMPDIR/saved.json"
must ctl clear --yes
must timed quietly targetctl restore "$TMPDIR/saved.json"
check "targetctl restores the same" has_all 10
check "in $MS ms, at least five times as long" holds "5 * $large <= $MS"
check "all of that can be cleared" ctl clear --yes
finish
