# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For shell tests on the host. It moves to the top of the tree.

set -u -o pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
points=0 failures=0

# check NAME COMMAND...
check()
{
	if "${@:2}"; then
		echo "ok $((++points)) $1"
	else
		echo "not ok $((++points)) $1"
		((++failures))
	fi
}

# complain TEXT: say why, and return 1.
complain()
{
	echo "# ${1//$'\n'/$'\n# '}"
	return 1
}

finish()
{
	echo "1..$points"
	exit $((failures > 0))
}
