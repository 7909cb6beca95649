// SPDX-License-Identifier: GPL-2.0
/* Recognises the folders that "srptctl selftest" makes. */
#include "model/scratch.h"
#include "util/text.h"

#define ID_EXT_DIGITS	16
#define HBA_DIGITS	6

bool is_scratch_folder(const char *name)
{
	const char *number = str_after(name, SCRATCH_HBA_PREFIX), *id = str_after(name, "0x");

	if (number)
		return strspn(number, DIGITS) == HBA_DIGITS && !number[HBA_DIGITS];
	return id && strlen(id) > ID_EXT_DIGITS && str_eq(id + ID_EXT_DIGITS, SCRATCH_IOC_GUID);
}
