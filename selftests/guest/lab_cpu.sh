#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest's CPU offers no instruction that the emulator is known to get wrong.
# Every other test would fail now and then on one that did.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

check "CMPXCHG16B is absent, or keeps the flags" cpu-flags
finish
