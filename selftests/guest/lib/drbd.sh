# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# DRBD on one machine, with no peer.

# drbd_up LOWER-DEVICE: make it /dev/drbd0, and primary.
drbd_up()
{
	load drbd && quietly drbdmeta --force 0 v08 "$1" internal create-md &&
		quietly drbdsetup new-resource r0 && defer drbd_down &&
		quietly drbdsetup new-minor r0 0 0 && quietly drbdsetup attach 0 "$1" "$1" internal &&
		quietly drbdsetup primary 0 --force
}

drbd_down()
{
	srp_logout_all
	target_remove_all
	dmsetup remove_all --noudevsync
	quietly drbdsetup down r0
}
