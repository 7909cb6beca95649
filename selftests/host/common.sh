# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every shell test on the host sources. It moves to the top of the tree.

set -u -o pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
# shellcheck source=selftests/lib/ktap.sh
. selftests/lib/ktap.sh
