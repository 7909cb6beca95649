/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzzers of the wire code share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdlib.h>

#include "srpt_types.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t len);

/*
 * Fills @settings from the end of the input, and returns what precedes them in
 * an allocation of exactly that size, so that ASan sees any read beyond it.
 */
static inline u8 *fuzz_split(const u8 *data, size_t *len, void *settings, size_t settings_len)
{
	u8 *message;

	if (*len < settings_len)
		return NULL;
	*len -= settings_len;
	memcpy(settings, data + *len, settings_len);
	message = malloc(*len);
	assert(message);
	return memcpy(message, data, *len);
}

static inline u64 fuzz_be(const void *base, size_t offset, size_t len)
{
	const u8 *bytes = base;
	u64 value = 0;

	while (len--)
		value = value << 8 | bytes[offset++];
	return value;
}

#endif
