/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The conversions that the shared parsers leave to a library: the kernel's own
 * helpers in the module, and the C library's in srptctl.
 */
#ifndef SRPT_WIRE_HELPERS_H
#define SRPT_WIRE_HELPERS_H

#include "srpt_types.h"

#ifdef __KERNEL__

#include <linux/errno.h>
#include <linux/in6.h>
#include <linux/inet.h>
#include <linux/nls.h>

static inline bool srpt_strtou64(const char *digits, unsigned int base, u64 *number)
{
	return !kstrtou64(digits, base, number);
}

static inline bool srpt_pton4(const char *text, u8 *bytes)
{
	const char *end;

	return in4_pton(text, -1, bytes, -1, &end) && !*end;
}

static inline bool srpt_pton6(const char *text, u8 *bytes)
{
	const char *end;

	return in6_pton(text, -1, bytes, -1, &end) && !*end;
}

static inline void srpt_ntop6(const struct in6_addr *addr, char *buf, size_t size)
{
	snprintf(buf, size, "%pI6c", addr);
}

static inline size_t srpt_utf8_to_utf32(const char *text, size_t len, u32 *code)
{
	int used = utf8_to_utf32(text, len, code);

	return max(used, 0);
}

#else

#include <arpa/inet.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

static inline bool srpt_strtou64(const char *digits, unsigned int base, u64 *number)
{
	errno = 0;
	*number = strtoull(digits, NULL, base);
	return !errno;
}

static inline bool srpt_pton4(const char *text, u8 *bytes)
{
	return inet_pton(AF_INET, text, bytes) == 1;
}

static inline bool srpt_pton6(const char *text, u8 *bytes)
{
	return inet_pton(AF_INET6, text, bytes) == 1;
}

static inline void srpt_ntop6(const struct in6_addr *addr, char *buf, size_t size)
{
	inet_ntop(AF_INET6, addr, buf, size);
}

/* This conversion is built into the C library, while mbrtoc32() needs an installed locale. */
static inline size_t srpt_utf8_to_utf32(const char *text, size_t len, u32 *code)
{
	char *in = (char *)text, *out = (char *)code;
	size_t room = sizeof(*code);
	static iconv_t converter;

	if (!converter)
		converter = iconv_open("WCHAR_T", "UTF-8");
	iconv(converter, &in, &len, &out, &room);
	return in - text;
}

#endif /* __KERNEL__ */

#endif /* SRPT_WIRE_HELPERS_H */
