#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The second gateway of cluster.sh. It runs what the first asks, until it is switched off.

# shellcheck source=selftests/system/lib/cluster.sh
. "$SRPT_TOP/selftests/system/lib/cluster.sh"

must join_cluster 2
for ((n = 1; ; n++)); do
	until [[ -e $SHARE/ask-$n ]]; do
		pause 0.2
	done
	eval "$(< "$SHARE/ask-$n")" &> "$SHARE/output-$n"
	echo $? > "$SHARE/status" && mv "$SHARE/status" "$SHARE/status-$n"
done
