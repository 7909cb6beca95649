#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# DKMS from a git clone, on Linux 5.10: guest/dkms.sh.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"

share_repository && boot_system 5.10 dkms.sh
