/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Typed values from libconfig settings, for the file reader.
 *
 * A bad value is reported and read as absent, so that one pass finds every
 * error.  After file_normalise() a scalar is a string or a boolean.
 */
#ifndef CONFIGFS_FILE_VALUE_H
#define CONFIGFS_FILE_VALUE_H

#include <libconfig.h>

#include "model/roster.h"
#include "model/validate.h"

struct reader {
	struct model *model;
	struct strings *errors;
	size_t implied;			/* ACLs and mappings that the file does not list */
	struct host_index hosts;	/* of the roster */
	struct acls *members;		/* the ports of each of the roster's groups */
};

/* Whether there are so many errors that reading on would only take time. */
#define reader_gives_up(r) ((r)->errors->count >= MAX_ERRORS)

#define line_of(setting) config_setting_source_line(setting)
#define read_error(r, setting, ...) \
	model_error((r)->model, line_of(setting), (r)->errors, __VA_ARGS__)
#define member(group, key) config_setting_get_member(group, key)
#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Reports: KEY: "VALUE" is not @expected. */
void value_reject(struct reader *r, const config_setting_t *setting, const char *expected);

/* Each takes a NULL setting for one that is absent. */
const char *value_text(struct reader *r, const config_setting_t *setting);
bool value_bool(struct reader *r, const config_setting_t *setting, bool absent);
uint64_t value_number(struct reader *r, const config_setting_t *setting, uint64_t max,
		      uint64_t absent);

/* These count and fetch a list's items. Any other setting counts as a list of one. */
unsigned int value_count(const config_setting_t *setting);
const config_setting_t *value_item(const config_setting_t *setting, unsigned int index);

/*
 * Checks that @group is a group whose keys are among @keys and @table, and
 * stores the latter in @attrs.  @what names the object in messages.
 */
bool value_group(struct reader *r, const config_setting_t *group, const char *what,
		 const char *const *keys, const struct attr_def *table, struct attrs *attrs);
/* Returns the member @key, or reports that @what needs it. */
const config_setting_t *value_required(struct reader *r, const config_setting_t *group,
				       const char *what, const char *key);

#endif
