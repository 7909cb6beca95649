# SPDX-License-Identifier: GPL-2.0
# What the tests of "srptctl explain" need. pastes/ holds made-up reports of
# real kinds of fault, for selftests/host/diag_explain.sh and as fuzzer seeds.
# "formats" lists a kernel file's messages, for selftests/host/diag_explain_rules.sh.

explain_fuzz_SRCS = $(wildcard tools/explain/*.c drivers/wire/*.c) $(EXPLAIN_RULES) \
	tools/finding.c tools/gid.c tools/output.c configfs/util/base.c configfs/util/text.c
explain_fuzz_CFLAGS = $(CTL_CFLAGS)
explain_fuzz_LIBS = $(CTL_LIBS)

host-programs: $(CTL_SAN)
