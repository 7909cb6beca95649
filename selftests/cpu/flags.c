// SPDX-License-Identifier: GPL-2.0
/*
 * Fails if the CPU offers CMPXCHG16B and that changes any flag but ZF.
 *
 * QEMU 7.2 can copy an operand of the instruction before it into the flags. The
 * slab allocator runs such a pair, and an interrupt right after it then brings
 * the guest down with a double fault, at random and in any test.
 */

#include <cpuid.h>
#include <stdint.h>
#include <stdio.h>
#include <asm/processor-flags.h>

/* POPF ends the emulator's block of code, as an interrupt's return would. */
#define FLAGS_AFTER_ADD(next)						\
	"lea -128(%%rsp), %%rsp; pushfq; popfq; add %[operand], %%rax;"	\
	next "; pushfq; pop %[flags]; lea 128(%%rsp), %%rsp"

int main(void)
{
	static _Alignas(16) uint64_t pair[2];
	/* No addition sets this flag, and it does no harm if set. */
	uint64_t operand = X86_EFLAGS_ID, low = 0, high = 0, before, after;
	unsigned int eax, ebx, ecx, edx;

	if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx))
		return 1;
	if (!(ecx & bit_CMPXCHG16B))
		return 0;

	asm volatile(FLAGS_AFTER_ADD("nop")
		     : [flags] "=r" (before), "+a" (low)
		     : [operand] "r" (operand)
		     : "cc");
	low = 0;
	asm volatile(FLAGS_AFTER_ADD("cmpxchg16b %[pair]")
		     : [flags] "=r" (after), [pair] "+m" (pair), "+a" (low), "+d" (high)
		     : [operand] "r" (operand), "b" (0UL), "c" (0UL)
		     : "cc");
	if (!((before ^ after) & ~X86_EFLAGS_ZF))
		return 0;
	printf("# CMPXCHG16B changed the flags from %#lx to %#lx\n", before, after);
	return 1;
}
