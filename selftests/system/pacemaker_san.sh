#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Three gateways serve a SAN disk at once under Pacemaker, through faults and a loss of quorum.

# shellcheck source=selftests/system/lib/rack.sh
. "$(dirname "$0")/lib/rack.sh"

run_rack san 3 selftests/system/guest/pacemaker.sh
