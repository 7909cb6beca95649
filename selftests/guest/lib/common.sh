# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every guest test sources: the guest's helpers, and KTAP test points.

# shellcheck source=selftests/guest/lib/helpers.sh
. "${BASH_SOURCE[0]%/*}/helpers.sh"
# shellcheck source=selftests/lib/ktap.sh
. "$SRPT_TOP/selftests/lib/ktap.sh"
