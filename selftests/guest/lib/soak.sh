# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the soaks share.

# soak_options FAULTS: set "faults" and "seed" to what "make soak" asks for, or to defaults.
soak_options()
{
	faults=${SRPT_SOAK_FAULTS:-$(scaled "$1" 1000)}
	seed=${SRPT_SOAK_SEED:-1}
	[[ $seed != random ]] || seed=$((SRANDOM % 1000000000))
	[[ $faults =~ ^[1-9][0-9]{0,8}$ && $seed =~ ^(0|[1-9][0-9]{0,8})$ ]] ||
		fail "the faults ('$faults') and the seed ('$seed') must be numbers of up to 9 digits" ||
		return
	note "seed $seed; to repeat: make soak SOAK_SEED=$seed SOAK_FAULTS=$faults"
}
