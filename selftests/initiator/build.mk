# SPDX-License-Identifier: GPL-2.0
#
# The scripted initiator. Each srp_*.c is a program for guests; the rest is their
# library. They are static because loading libraries is slow under emulation.

initiator_mains	:= $(wildcard selftests/initiator/srp_*.c)
initiator_progs	:= $(patsubst selftests/initiator/%.c,$(BUILD)/guest/%,$(initiator_mains))
initiator_lib	:= $(patsubst selftests/%.c,$(BUILD)/%.o, \
			$(filter-out $(initiator_mains),$(wildcard selftests/initiator/*.c)))
initiator_headers := $(wildcard selftests/initiator/*.h) selftests/rawrc/rawrc_abi.h \
		     selftests/lib/harness.h

GUEST_PROGS += $(initiator_progs)

# The cases only direct the library, and their assertions are slow to optimise.
$(BUILD)/initiator/srp_cases_%.o: USER_CFLAGS += -O0

$(BUILD)/initiator/%.o: selftests/initiator/%.c $(initiator_headers) | $(BUILD)/kselftest
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(KSELFTEST_CFLAGS) -c -o $@ $<

$(initiator_progs): $(BUILD)/guest/%: $(BUILD)/initiator/%.o $(initiator_lib)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -static -o $@ $^
