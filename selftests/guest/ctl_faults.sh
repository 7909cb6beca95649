#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An apply that fails at any step leaves the earlier configuration, and one that
# is killed at any step is completed by the next. The two files differ in every
# kind of step that a plan has. At full scale no step is passed over.
# lab: timeout=1800
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"

must ctl_begin
must modprobe brd rd_nr=1 rd_size=1024
must truncate -s 2M "$TMPDIR/file"
cd "$TMPDIR" || exit

cat > one <<- END
	version = 1;
	backstores = (
	  { name = "stays"; path = "$TMPDIR/file"; size = "1M";
	    alua_groups = ({ name = "near"; id = 1; }); },
	  { name = "old"; path = "/dev/ram0"; emulate_fua_write = false; }
	);
	targets = (
	  { label = "kept"; luns = ({ backstore = "stays"; alua_group = "near"; }, "old");
	    acls = ({ host = "192.0.2.2"; luns = (0); }, { host = "0x0011223344550b01"; luns = (1); }); }
	);
END
cat > two <<- END
	version = 1;
	rdma_cm_port = 5555;
	backstores = (
	  { name = "stays"; path = "$TMPDIR/file"; size = "2M"; vendor_id = "OTHER";
	    alua_groups = ({ name = "far"; id = 1; state = "standby"; }); },
	  { name = "new"; path = "/dev/ram0"; }
	);
	targets = (
	  { label = "kept"; queue_depth = 32; luns = ({ backstore = "stays"; alua_group = "far"; });
	    acls = ({ host = "192.0.2.2"; read_only = true; }); },
	  { label = "added"; portals = "192.0.2.1:5556"; luns = ("new"); acls = ("192.0.2.3"); }
	);
END

sweep=$SRPT_TOP/build/ctl/sweep
check "a failure at any step is rolled back" "$sweep" fail one two "$(scaled 3 1)"
check "also on the way back" "$sweep" fail two one "$(scaled 7 1)"
check "a kill at any step is made good by the next apply" "$sweep" kill one two "$(scaled 7 1)"

# No injection here: LIO itself refuses a queue that is deeper than the device's.
must ctl apply --force one
must eval 'snapshot > tree'
sed 's/name = "new";/& queue_depth = 1000000;/' two > refused
check "a step that the kernel refuses is named, with the kernel's reason" \
	ctl_refuses "cannot change backstore new: queue_depth" apply --force refused
check "and rolled back" said "exceeds TCM/SE_Device" "the earlier configuration is back in place"
check "to the same tree" same_tree tree
finish
