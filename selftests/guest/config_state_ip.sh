#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A target follows its portal's address, and shares listeners with others.
#
#	rxe0 on lab0  <-- both ends' addresses move -->  rxe1 on lab1
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

PORTAL=$TARGET_IP:$RDMA_PORT

# addresses add|delete LINK
addresses()
{
	ip -batch - <<- END
		address $1 $INITIATOR_IP/24 dev $2
		address $1 $TARGET_IP/32 dev $2
	END
}

gets_in()
{
	admitted "$INITIATOR_IP" login_by "$PORTAL" "src=$INITIATOR_IP"
}

# listeners PORT: print the CM's IDs of those that listen there.
listeners()
{
	rdma resource show cm_id | grep "LISTEN.*:$1 " | grep -o 'cm-idn [0-9]*'
}

must target_load
must named_create 0x200601045300030b00045381300030b2
must acl_add $INITIATOR_IP
must load dummy
must rxe_load
must ip -batch - << END
link add lab0 up type dummy
link add lab1 up type dummy
END
must rdma link add rxe0 type rxe netdev lab0
must rdma link add rxe1 type rxe netdev lab1
TARGET_DEV=rxe0 INITIATOR_DEV=rxe0

check "on RoCE a target waits for a portal" reads "$TPG/state" "waiting: for a portal*"
must attribs "$TPG" "portals=$PORTAL"
check "and then for its address" reads "$TPG/state" "waiting: for the address of portal $PORTAL*"
must addresses add lab0
check "it is online when that appears" state_becomes online
check "and takes logins" gets_in
check "but not at another address" refused wrong_port srp_login \
	"id_ext=200601045300030b,ioc_guid=00045381300030b2,src=$INITIATOR_IP,dest=$INITIATOR_IP:$RDMA_PORT"
must addresses delete lab0
check "it waits while the address is away" state_becomes "waiting: for the address*"
must addresses add lab1
INITIATOR_DEV=rxe1
check "it follows the address to another adapter" state_becomes online
check "and takes logins there" gets_in
must attribs "$TPG" ports=rxe0:1
check "unless its ports leave that adapter out" reads "$TPG/state" "waiting: for the address*"
must attribs "$TPG" ports=all
must ip link set lab1 down
check "it waits for a link that is down" state_becomes "waiting: *"
must ip link set lab1 up
must state_becomes online
must rdma link delete rxe1
check "or an adapter that is gone" reads "$TPG/state" "waiting: *"
must rdma link add rxe1 type rxe netdev lab1
must state_becomes online
check "and takes logins on its return" gets_in

must ip -batch - <<< "$(printf 'address add 2001:db8:1::%x/128 dev lab2 nodad\n' {1..300} |
			sed '1i link add lab2 type dummy\nlink add lab3 up type dummy')"
must ip address add 198.51.100.1/24 dev lab3
must rdma link add rxe3 type rxe netdev lab3
must attribs "$TPG" portals=198.51.100.1:5556
check "its address is found among hundreds" state_becomes online
must ip link delete lab2
must attribs "$TPG" "portals=$PORTAL"

rping -s -a $TARGET_IP -p 7000 &> "$TMPDIR/rping" &
must wait_for 30 quietly listeners 7000
BEFORE=$(listeners $RDMA_PORT)
check "a port number that is taken is refused" \
	refuses "$TPG/attrib/portals" $TARGET_IP:7000 "already in use"
check "and the old listener is not touched" equal "$(listeners $RDMA_PORT)" "${BEFORE:-some}"

NAMED_TPG=$TPG
TARGET_DEV=rxe1
must target_create
must acl_add $INITIATOR_IP
must target_enable
check "rdma_cm_port shares a portal's number" rdma_cm_listen
check "and refuses one that is taken" refuses $SRPT/discovery_auth/rdma_cm_port 7000 "already in use"
must srp_login_ip "$SMALL"
TPG=$NAMED_TPG
must login_by "$PORTAL" "src=$INITIATOR_IP"
check "each login reaches its own target" live_sessions 1 target=0x200601045300030b00045381300030b2
must live_sessions 2
must rdma_cm_listen 0
check "turning it off closes the port target's session" live_sessions 1
must srp_logout_all
check "and leaves the portal listening" gets_in
check "RoCE ports do without discovery" srpt_count_is 1 ports port=rxe1:1 discovery=unavailable
finish
