#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The conformance suite and the initiator profiles, through the IB CM. The cases
# are in selftests/initiator/srp_cases_*.c.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/swib.sh
. "$(dirname "$0")/lib/swib.sh"
# shellcheck source=selftests/guest/lib/conformance.sh
. "$(dirname "$0")/lib/conformance.sh"

# The capture lists a second target on the same controller.
captured_target()
{
	local TPG

	named_target 200601045300030b && lun_add 0 ram && acl_add "$(initiator_id)" && target_enable
}

must load swib
must swib_replace swib1 max_qp_rd_atom=4
must ib_up
must conformance_target
must captured_target
must acl_add 0x000000000000000000066a00a0005b37		# OFED 1.1
must acl_add 0x20000204530000110011223344550b00		# WinOF
must backstore_ramdisk later 1
must lun_add 40 later

cases login
cases data
cases errors
cases profiles
must put /sys/kernel/tracing/events/srpt/srpt_cmd_abort/enable 1
cases abort
cases limits
finish
