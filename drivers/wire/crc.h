/* SPDX-License-Identifier: GPL-2.0 */
/* The CRC-32 of Ethernet and gzip: the kernel's in the module, and zlib's elsewhere. */
#ifndef SRPT_WIRE_CRC_H
#define SRPT_WIRE_CRC_H

#include "srpt_types.h"

#ifdef __KERNEL__

#include <linux/crc32.h>

static inline u32 srpt_crc32(const void *data, size_t len)
{
	return ~crc32_le(~0U, data, len);
}

#else

#include <zlib.h>

static inline u32 srpt_crc32(const void *data, size_t len)
{
	return crc32_z(0, data, len);
}

#endif /* __KERNEL__ */

#endif /* SRPT_WIRE_CRC_H */
