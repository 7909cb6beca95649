# SPDX-License-Identifier: GPL-2.0

GUEST_PROGS += $(BUILD)/guest/cpu-flags

$(BUILD)/guest/cpu-flags: selftests/cpu/flags.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) -o $@ $<
