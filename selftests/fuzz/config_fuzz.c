// SPDX-License-Identifier: GPL-2.0
/*
 * The configuration file's reader.  A file that it refuses gets errors that
 * name a line; one that it takes is written as text that reads back the same.
 */
#include <assert.h>
#include <ctype.h>
#include <sanitizer/lsan_interface.h>

#include "access.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

/* At a syntax error, libconfig 1.5 does not free the string that it had just read. */
const char *__lsan_default_suppressions(void)
{
	return "leak:strbuf_append\nleak:libconfig_yylex";
}

static void check_round_trip(const struct model *model)
{
	__autofree char *text = file_format(model);
	__autofree char *again = NULL;
	struct strings errors = {};
	struct model copy;

	file_parse(&copy, "f", text, strlen(text), &errors);
	assert(!errors.count);
	again = file_format(&copy);
	assert(str_eq(text, again));
	for (size_t i = 0; i < copy.targets.count; i++)
		check_access(&model->targets.item[i], &copy.targets.item[i]);
	model_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	struct strings errors = {};
	struct model model;
	int err = file_parse(&model, "f", (const char *)data, len, &errors);

	assert(!err == !errors.count);
	vec_for_each(error, &errors)
		assert(str_after(*error, "f:") && isdigit((unsigned char)(*error)[2]));
	if (!err)
		check_round_trip(&model);
	strings_free(&errors);
	model_free(&model);
	return 0;
}
