# SPDX-License-Identifier: GPL-2.0
#
# Host tests: every script here, and a program with sanitizers for every C
# file. A test named <area>_<what>.c is linked with the C files in
# HOST_SOURCES_<area>, and with the flags in HOST_FLAGS_<area>; other fragments
# may set both.

# The tests run for less time than it would take to optimise them.
SAN_CFLAGS += -O0

HOST_SOURCES_wire = $(wildcard drivers/wire/*.c)
HOST_FLAGS_wire = -lz
HOST_SOURCES_gate = drivers/cluster/gate.c drivers/wire/cdb.c $(wildcard drivers/wire/reserve*.c)
HOST_FLAGS_gate = -Idrivers -O1 -lz
LINT_CFLAGS += -Idrivers

host_programs	:= $(patsubst selftests/%.c,$(BUILD)/%,$(wildcard selftests/host/*_*.c))
host_area	 = $(firstword $(subst _, ,$*))
host_headers	:= $(wildcard $(addsuffix /*.h,include include/* configfs/* tools tools/* \
				drivers/wire drivers/cluster selftests/host selftests/lib))

HOST_TESTS += $(host_programs) $(wildcard selftests/host/*_*.sh)

.SECONDEXPANSION:
$(host_programs): $(BUILD)/host/%: selftests/host/%.c $$(HOST_SOURCES_$$(host_area)) $(host_headers) \
		| $(BUILD)/kselftest
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(KSELFTEST_CFLAGS) $(SAN_CFLAGS) -o $@ $(filter %.c,$^) \
		$(HOST_FLAGS_$(host_area))
