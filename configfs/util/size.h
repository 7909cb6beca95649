/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes of disks, as people write them. */
#ifndef CONFIGFS_UTIL_SIZE_H
#define CONFIGFS_UTIL_SIZE_H

#include "util/base.h"

/* Bytes, or a number with K, M, G, T or P, which are powers of 1024. */
bool size_parse(const char *text, uint64_t *bytes);
/* Never rounds, so that size_parse() gives @bytes back. */
char *size_format(uint64_t bytes);

#define SIZE_EXPECTED "a size such as 10G, 512MiB or 1048576"

#endif
