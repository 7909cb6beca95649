#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl and the driver accept the same attribute values, addresses and labels.
# The values are random; SRPT_SEED gives others.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

HOST_ID=0x00000000000000000011223344550b01

must quiet_console
must target_load
TPG=$SRPT/0x200601045300030b00045381300030b2/tpgt_1
must mkdir -p "$TPG/acls/$HOST_ID"
check "srptctl and the driver agree on random values" \
	"$SRPT_TOP/build/ctl/agree" "$TPG" "$TPG/acls/$HOST_ID" "${SRPT_SEED:-1}" "$(scaled 40 500)"
finish
