/* SPDX-License-Identifier: GPL-2.0 */
/* For the fuzzers whose result is a configuration file. */
#ifndef FUZZ_ACCESS_H
#define FUZZ_ACCESS_H

#include <assert.h>

#include "file/file.h"

/* Folding ports into hosts and groups, and expanding them again, must change nobody's access. */
static inline void check_access(const struct target *target, const struct target *copy)
{
	assert(copy->acls.count == target->acls.count);
	vec_for_each(acl, &target->acls) {
		const struct acl *twin = acl_find(copy, acl->id);
		__autofree char *luns = file_format_mappings(acl);
		__autofree char *twin_luns = file_format_mappings(twin);

		assert(attrs_equal(&acl->attrs, &twin->attrs) && str_eq(luns, twin_luns));
	}
}

#endif
