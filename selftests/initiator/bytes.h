/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The scripted initiator places every field by its offset, and shares no code or
 * header with the driver, so that one mistake cannot be made on both sides.
 */
#ifndef INITIATOR_BYTES_H
#define INITIATOR_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define COUNT(array)	(sizeof(array) / sizeof((array)[0]))
#define KIB		1024U
#define MIB		(1024U * KIB)

static inline void put_be(u8 *bytes, size_t offset, size_t len, u64 value)
{
	for (; len; value >>= 8)
		bytes[offset + --len] = value;
}

static inline u64 get_be(const u8 *bytes, size_t offset, size_t len)
{
	u64 value = 0;

	while (len--)
		value = value << 8 | bytes[offset++];
	return value;
}

/* Prints a TAP comment, and exits with status 1. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

#define REQUIRE(condition, ...) ((condition) ? (void)0 : die(__VA_ARGS__))

#endif
