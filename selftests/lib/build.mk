# SPDX-License-Identifier: GPL-2.0
#
# The tests use the kernel's own harness and KTAP helpers. They are copied from
# Debian's kernel source, and only for targets that build, run or lint tests.

KSELFTEST_CFLAGS := -isystem $(BUILD)/kselftest
LINT_CFLAGS += $(KSELFTEST_CFLAGS)

$(BUILD)/kselftest:
	rm -rf $@.new && mkdir -p $@.new
	dir=$$($(LAB)/kselftest) && cp "$$dir/kselftest.h" "$$dir/kselftest_harness.h" \
		"$$dir/kselftest/ktap_helpers.sh" $@.new
	mv -T $@.new $@

guest-programs host-programs lint: $(BUILD)/kselftest
