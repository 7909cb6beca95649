# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Choosing between KVM and emulation, and setting the clock for it. It follows host.sh.

# kvm_boots VMLINUX: where KVM is nested it may open and then run nothing, so boot a
# kernel until it misses its root disk. The answer is kept until the host reboots.
kvm_boots()
(
	memo=$CACHE/kvm boot=$(< /proc/sys/kernel/random/boot_id)

	lock "$memo.lock" 2> /dev/null
	if ! grep -q -s "^$boot " "$memo"; then
		console=$(timeout --foreground -k 1 5 qemu-system-x86_64 -M q35,sata=off,smbus=off \
				-accel kvm -cpu host -smp 2 -m 256 -nodefaults -no-user-config \
				-display none -no-reboot -serial stdio -kernel "$1" \
				-append 'console=ttyS0 quiet panic=-1 reboot=t' < /dev/null 2>&1 |
			  tr -d '\0') || true
		if [[ $console == *'Unable to mount root fs'* ]]; then
			echo "$boot works" > "$memo"
		else
			say "KVM did not boot a guest within 5 s, so guests are emulated"
			echo "$boot fails" > "$memo"
		fi
	fi
	[[ $(< "$memo") == "$boot works" ]]
)

# tsc_argument QEMU-ARGUMENT...: a guest that measures its TSC while the host is busy can be
# wrong by a factor of four. It has the host's, of which Linux shows twice the MHz as
# BogoMIPS, or under -icount one of 1 GHz.
tsc_argument()
{
	if [[ $* == *-icount* ]]; then
		echo tsc_early_khz=1000000
	else
		awk '$1 == "bogomips" { printf "tsc_early_khz=%d\n", $3 * 500; exit }' /proc/cpuinfo
	fi
}

# accelerator VMLINUX [PARALLEL]: set accel to QEMU's arguments. SRPT_ACCEL, which is
# kvm or tcg, overrides the choice. Emulated CPUs that take turns on one host thread
# cost a third less than ones that spin on each other while the host has descheduled them.
accelerator()
{
	[[ ${SRPT_ACCEL-} =~ ^(kvm|tcg|)$ ]] || die "SRPT_ACCEL is kvm or tcg, not '$SRPT_ACCEL'"
	if [[ ${SRPT_ACCEL-} == kvm ]] || { [[ -z ${SRPT_ACCEL-} && -w /dev/kvm ]] && kvm_boots "$1"; }; then
		accel=(-accel kvm -cpu host)
	elif [[ ${2-} ]]; then
		accel=(-accel 'tcg,thread=multi' -cpu "$EMULATED_CPU")
	else
		accel=(-accel 'tcg,thread=single' -cpu "$EMULATED_CPU")
	fi
}
