# SPDX-License-Identifier: GPL-2.0
#
# Every selftests/fuzz/NAME_fuzz.c is a libFuzzer target. Any fragment may set
# NAME_fuzz_SRCS (the code under test), NAME_fuzz_CFLAGS and NAME_fuzz_LIBS.
# Starting inputs go in selftests/fuzz/seeds/NAME/ (a file named *.hex is read
# as a hex dump), and a dictionary in selftests/fuzz/NAME.dict.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZERS := $(patsubst selftests/%.c,$(BUILD)/%,$(wildcard selftests/fuzz/*_fuzz.c))
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_HEADERS := $(wildcard include/*.h selftests/fuzz/*.h)

login_fuzz_SRCS := drivers/wire/login.c drivers/wire/causes.c drivers/wire/names.c
iu_fuzz_SRCS := drivers/wire/iu.c drivers/wire/cdb.c drivers/wire/names.c
dm_fuzz_SRCS := drivers/wire/dm.c
record_fuzz_SRCS := drivers/wire/cdb.c $(wildcard drivers/wire/reserve*.c)
record_fuzz_LIBS := -lz

HOST_TESTS += $(BUILD)/fuzz/run

# Fragments that are read after this one still get to name their sources.
.SECONDEXPANSION:
$(FUZZERS): $(BUILD)/fuzz/%: selftests/fuzz/%.c $$($$*_SRCS) $(FUZZ_HEADERS)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(USER_CFLAGS) $(FUZZ_CFLAGS) $($*_CFLAGS) -o $@ $(filter %.c,$^) $($*_LIBS)

$(BUILD)/fuzz/run: $(FUZZERS) | $(BUILD)/kselftest
	@mkdir -p $(@D)
	printf '#!/bin/sh\nexec "%s" -d "%s" "$$@"\n' $(abspath selftests/fuzz/run.sh $(@D)) >$@
	@chmod +x $@

.PHONY: fuzz
fuzz: $(BUILD)/fuzz/run ## Run each fuzzer, or those named in FUZZ, for FUZZ_SECONDS
	$< -t $(FUZZ_SECONDS) $(FUZZ)
