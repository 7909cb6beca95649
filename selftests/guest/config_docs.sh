#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The examples of Documentation/configfs.rst work, and Documentation/ABI has an
# entry for every file and key that the driver has, and for no other.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

DOCS=$SRPT_TOP/Documentation
PROC=/proc/driver/ib_srpt
CLUSTER=/sys/kernel/config/srpt_cluster

# example NAME: run that block, on our adapter. Sets OUTPUT.
example()
{
	local script

	script=$(sed -n "/:name: example-$1\$/,/^[^ ]/ { /:name:/d; s/mlx5_0/${INITIATOR_DEV-}/; /^ /p }" \
		"$DOCS/configfs.rst")
	[[ $script ]] || fail "no example $1" || return
	OUTPUT=$(bash -e -c "$script")
}

has_the_disk()
{
	srp_hosts && SRP_HOST=${SRP_HOSTS[0]} && srp_disks && cmp -n 1M "$DISK" /srv/disk0.img
}

# Prints each entry's path, and "PATH KEY" for each key that one lists.
documented()
{
	awk '/^What:/ { if (!naming) n = 0; naming = 1; what[n++] = $2; print $2; next }
	     { naming = 0 }
	     FILENAME ~ /procfs/ && /^\t\t- [a-z_]+:/ {
		for (i = 0; i < n; i++) print what[i], substr($2, 1, length($2) - 1)
	     }' "$DOCS"/ABI/testing/* | sort -u
}

# Likewise for what exists. LIO leaves these directories to the fabric, but for rtpi.
existing()
{
	local file line pair acls=("$TPG"/acls/*)
	local acl=${acls[0]} target=${TPG%/*}

	{
		printf '%s\n' "$SRPT" "$target" "$TPG" "$acl" $PROC
		for file in "$SRPT"/{,discovery_auth/}* "$target"/* {"$TPG","$acl"}/{,attrib/,auth/,param/}* \
			    /sys/module/ib_srpt/parameters/* "$PROC"/*; do
			[[ ! -f $file || $file == "$TPG/rtpi" ]] || echo "$file"
		done
		mkdir -p "$CLUSTER/<resource>/<serial>" && find $CLUSTER
		rmdir "$CLUSTER/<resource>/<serial>" "$CLUSTER/<resource>"
		for file in "$PROC"/*; do
			read -r line < "$file"
			for pair in ${line/ text=*/ text=}; do
				echo "$file ${pair%%=*}"
			done
		done
	} | sed "s|$acl|$TPG/acls/<acl>|; s|$TPG|$target/<tpg>|; s|$target|$SRPT/<target>|" | sort -u
}

must mkdir -p /srv
defer rm -f /srv/disk0.img
check "the backstore example runs" example backstore
must dd if=/dev/urandom of=/srv/disk0.img bs=1M count=1 conv=notrunc status=none

must load sd_mod
must ib_up
check "the InfiniBand example makes a target" example ib-target
check "that is online" equal "$OUTPUT" online
check "its host logs in" example ib-host
check "and has the disk" has_the_disk
must srp_logout

must rxe_up
check "the RoCE example makes a target" example roce-target
check "that prints the line that the host is given" grep -q -F "echo ${OUTPUT:-nothing} " "$DOCS/configfs.rst"
check "its host logs in" example roce-host
check "and has the disk" has_the_disk

TPG=$SRPT/0x200601045300030b00045381300030b2/tpgt_1
must refused unknown_target srp_login "id_ext=1,ioc_guid=1,dest=$TARGET_IP:$RDMA_PORT"
must put "$SRPT/discovery_auth/backstore_limits" "1000 max_iops=100"
documented > "$TMPDIR/documented"
existing > "$TMPDIR/existing"
check "every file and key has an ABI entry" equal "$(comm -13 "$TMPDIR"/{documented,existing})" ""
check "every entry has its file or key" equal "$(comm -23 "$TMPDIR"/{documented,existing})" ""
check "the comparison saw them" holds "$(wc -l < "$TMPDIR/existing") > 100"
finish
