// SPDX-License-Identifier: GPL-2.0
/*
 * The readers of scst.conf and saveconfig.json. A file that they refuse gets errors
 * that name a line; one that they take becomes a file that "check" accepts.
 */
#include <assert.h>
#include <ctype.h>

#include "access.h"
#include "import/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

static void check_result(struct import *im)
{
	__autofree char *text = NULL;
	struct model copy;

	/* Deriving a serial would need a machine ID. */
	vec_for_each(b, &im->model.backstores)
		if (!b->serial && b->type != BACKSTORE_EXTERNAL)
			b->serial = xstrdup("");
	text = file_format(&im->model);
	file_parse(&copy, "result", text, strlen(text), &im->errors);
	assert(!im->errors.count);
	assert(copy.backstores.count == im->model.backstores.count);
	assert(copy.targets.count == im->model.targets.count);
	for (size_t i = 0; i < copy.targets.count; i++)
		check_access(&im->model.targets.item[i], &copy.targets.item[i]);
	model_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	struct import im;

	if (!import_parse(&im, "f", (const char *)data, len))
		check_result(&im);
	vec_for_each(error, &im.errors)
		assert(str_after(*error, "f:") && isdigit((unsigned char)(*error)[2]));
	vec_for_each(remark, &im.remarks)
		assert(remark->line);
	import_free(&im);
	return 0;
}
