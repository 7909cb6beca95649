#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two gateways serve a Ceph image at once under Pacemaker, through faults.

# shellcheck source=selftests/system/lib/rack.sh
. "$(dirname "$0")/lib/rack.sh"

run_rack rbd 2 selftests/system/guest/pacemaker.sh
