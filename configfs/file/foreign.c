// SPDX-License-Identifier: GPL-2.0
/* Tells a file's format from the first line that only one format can have. */
#include "file/file.h"
#include "file/foreign.h"

static bool starts_with_word(const char *line, const char *word, const char *followers)
{
	size_t len = strlen(word);

	return !strncasecmp(line, word, len) && line[len] && strchr(followers, line[len]);
}

enum file_kind file_kind(const char *text)
{
	static const char blanks[] = " \t\n\xef\xbb\xbf\xc2\xa0";
	const char *line = text + strspn(text, blanks);

	if (*line == '{')
		return FILE_SAVECONFIG;
	for (; *line; line += strcspn(line, "\n"), line += strspn(line, blanks)) {
		if (starts_with_word(line, "version", " \t=:"))
			return FILE_OURS;
		if (starts_with_word(line, "HANDLER", " \t\xc2") ||
		    starts_with_word(line, "TARGET_DRIVER", " \t\xc2"))
			return FILE_SCST;
		if (starts_with_word(line, "[HANDLER", " \t"))
			return FILE_SCST_1;
		if (str_after(line, "\"storage_objects\""))
			return FILE_SAVECONFIG;
	}
	return FILE_UNKNOWN;
}

void file_point_to_import(const char *name, const char *data, size_t len, struct strings *errors,
			  size_t first)
{
	__autofree char *text = file_decode(data, len);
	enum file_kind kind = text ? file_kind(text) : FILE_UNKNOWN;

	if (kind == FILE_UNKNOWN || kind == FILE_OURS ||
	    (kind == FILE_SAVECONFIG && !strstr(text, "\"storage_objects\"") &&
	     !strstr(text, "\"tpgs\"")))
		return;
	while (errors->count > first)
		free(errors->item[--errors->count]);
	error_add(errors, "%s is %s, not a srpt-ng.conf; 'srptctl import' converts it", name,
		  kind == FILE_SAVECONFIG ? "targetcli's saveconfig.json" : "SCST's scst.conf");
}
