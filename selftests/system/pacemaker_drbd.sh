#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A disk on DRBD moves between two gateways under Pacemaker, through faults.

# shellcheck source=selftests/system/lib/rack.sh
. "$(dirname "$0")/lib/rack.sh"

run_rack drbd 2 selftests/system/guest/pacemaker.sh
