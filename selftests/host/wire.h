/* SPDX-License-Identifier: GPL-2.0 */
/* Bytes by offset, so that the tests of the wire code do not rely on its structures. */
#ifndef SELFTESTS_WIRE_H
#define SELFTESTS_WIRE_H

#include "srpt_wire.h"

#include "../lib/harness.h"

static inline u64 get_be(const void *base, size_t offset, size_t len)
{
	const u8 *bytes = base;
	u64 value = 0;

	while (len--)
		value = value << 8 | bytes[offset++];
	return value;
}

static inline void put_be(void *base, size_t offset, size_t len, u64 value)
{
	u8 *bytes = base;

	for (; len--; value >>= 8)
		bytes[offset + len] = (u8)value;
}

/* The same numbers in every run, unless SRPT_SEED is set. */
static inline u32 random_below(u32 bound)
{
	static u64 state;

	if (!state) {
		const char *seed = getenv("SRPT_SEED");

		state = (seed ? strtoull(seed, NULL, 0) : 0) * 2 + 1;
	}
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (u32)((state >> 32) * bound >> 32);
}

#endif
