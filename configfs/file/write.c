// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a model as one would by hand: what has its default is left out.
 * libconfig's own writer cannot keep a short group on one line, and passes
 * bytes that are not text through unescaped.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "file/file.h"
#include "model/host.h"
#include "util/size.h"
#include "util/text.h"

struct writer {
	FILE *out;
	char *text;			/* what has been written to @out */
	size_t len;
	int depth;
	bool one_line;			/* inside a group that is written on one line */
};

static void next_setting(struct writer *w)
{
	if (w->one_line)
		fputc(' ', w->out);
	else
		fprintf(w->out, "\n%*s", w->depth * 2, "");
}

static void put_quoted(struct writer *w, const char *text)
{
	__autofree char *escaped = text_escape(text, "\\\"");

	fprintf(w->out, "\"%s\"", escaped);
}

static void put_key(struct writer *w, const char *key)
{
	next_setting(w);
	fprintf(w->out, "%s = ", key);
}

static void put_bare(struct writer *w, const char *key, const char *value)
{
	put_key(w, key);
	fprintf(w->out, "%s;", value);
}

static void put_text(struct writer *w, const char *key, const char *text)
{
	if (!text)
		return;
	put_key(w, key);
	put_quoted(w, text);
	fputc(';', w->out);
}

static void put_number(struct writer *w, const char *key, uint64_t value)
{
	put_key(w, key);
	fprintf(w->out, "%" PRIu64 ";", value);
}

static void put_flag(struct writer *w, const char *key, bool set)
{
	if (set)
		put_bare(w, key, "true");
}

static void put_list(struct writer *w, const char *key, const char *value)
{
	struct strings items = {};

	strings_split(&items, value, ",");
	put_key(w, key);
	vec_for_each(item, &items) {
		fputs(item == items.item ? "[ " : ", ", w->out);
		put_quoted(w, *item);
	}
	fputs(" ];", w->out);
	strings_free(&items);
}

static void put_size(struct writer *w, const char *key, uint64_t bytes)
{
	__autofree char *text = size_format(bytes);

	put_text(w, key, text);
}

static void put_attr(struct writer *w, const struct attr_def *def, const char *value)
{
	uint64_t number;

	if (!value)
		return;
	if (def->kind == ATTR_BOOL)
		put_bare(w, def->key, str_eq(value, "0") ? "false" : "true");
	else if (def->kind == ATTR_LIST && *value && !attr_is_word(value))
		put_list(w, def->key, value);
	else if (attr_is_size(def) && str_to_u64(value, &number))
		put_size(w, def->key, number);
	else if ((def->kind == ATTR_NUMBER || def->kind == ATTR_WORD) &&
		 str_to_u64(value, &number) && number <= INT32_MAX)
		put_number(w, def->key, number);
	else
		put_text(w, def->key, value);
}

static void put_attrs(struct writer *w, const struct attr_def *table, const struct attrs *attrs)
{
	attr_for_each(def, table)
		put_attr(w, def, attrs_get(attrs, def->key));
}

/* Starts a group in the list @key. The @first group also starts the list. */
static void open_item(struct writer *w, const char *key, bool first, bool one_line)
{
	if (first && !w->depth)
		fputc('\n', w->out);
	if (first) {
		put_key(w, key);
		w->depth++;
	}
	fputc(first ? '(' : ',', w->out);
	next_setting(w);
	fputc('{', w->out);
	w->depth++;
	w->one_line = one_line;
}

static void close_item(struct writer *w)
{
	w->depth--;
	next_setting(w);
	fputc('}', w->out);
	w->one_line = false;
}

static void close_list(struct writer *w, size_t count)
{
	if (!count)
		return;
	w->depth--;
	next_setting(w);
	fputs(");", w->out);
}

static void put_alua_groups(struct writer *w, const struct backstore *backstore)
{
	size_t count = 0;

	vec_for_each(group, &backstore->groups) {
		if (!group->id && !group->attrs.count)
			continue;
		open_item(w, "alua_groups", !count++, true);
		put_text(w, "name", group->name);
		if (group->id)
			put_number(w, "id", group->id);
		put_attrs(w, alua_attrs, &group->attrs);
		close_item(w);
	}
	close_list(w, count);
}

static void put_backstore(struct writer *w, const struct backstore *backstore)
{
	__autofree char *size = backstore->size_bytes ? size_format(backstore->size_bytes) : NULL;

	put_text(w, "name", backstore->name);
	put_text(w, "type", backstore_type_name(backstore->type));
	put_text(w, "path", backstore->path);
	put_text(w, "device_id", backstore->device_id);
	put_text(w, "size", size);
	put_text(w, "serial", backstore->serial);
	put_flag(w, "read_only", backstore->read_only);
	put_flag(w, "buffered", backstore->buffered);
	put_flag(w, "async", backstore->async);
	put_flag(w, "nullio", backstore->nullio);
	put_flag(w, "dummy", backstore->dummy);
	put_attrs(w, backstore_attrs, &backstore->attrs);
	put_alua_groups(w, backstore);
}

/*
 * The list is always written. Without it, the host would also get any LUN that is
 * added to the file later.
 */
static void put_mappings(struct writer *w, const struct acl *acl)
{
	put_key(w, "luns");
	fputc('(', w->out);
	w->one_line = true;
	vec_for_each(mapping, &acl->mappings) {
		fputs(mapping == acl->mappings.item ? " " : ", ", w->out);
		if (mapping->number == mapping->lun && !mapping->read_only) {
			fprintf(w->out, "%" PRIu64, mapping->lun);
			continue;
		}
		fputc('{', w->out);
		put_number(w, "lun", mapping->lun);
		if (mapping->number != mapping->lun)
			put_number(w, "as", mapping->number);
		put_flag(w, "read_only", mapping->read_only);
		fputs(" }", w->out);
	}
	w->one_line = false;
	fputs(" );", w->out);
}

static void put_acl(struct writer *w, const struct acl *acl)
{
	__autofree char *text = acl_host_text(acl);
	struct host host;
	bool by_host = acl_to_host(acl, &host);

	put_text(w, by_host ? "host" : "id", text);
	attr_for_each(def, acl_attrs) {
		bool implied = by_host && (str_eq(def->key, "match") ||
					   (str_eq(def->key, "source") &&
					    host.kind == HOST_SUBNET));

		if (!implied)
			put_attr(w, def, attrs_get(&acl->attrs, def->key));
	}
	put_mappings(w, acl);
}

static void put_lun(struct writer *w, const struct lun *lun)
{
	put_number(w, "lun", lun->number);
	put_text(w, "backstore", lun->backstore);
	put_text(w, "alua_group", lun->alua_group);
}

static void put_target(struct writer *w, const struct target *target)
{
	put_text(w, "id", target->id);
	if (!str_eq(target->tpg, DEFAULT_TPG))
		put_text(w, "tpg", target->tpg);
	if (!target->enabled)
		put_bare(w, "enabled", "false");
	put_attrs(w, target_attrs, &target->attrs);
	if (!attrs_get(&target->attrs, "ports") && !str_eq(target_usual_ports(target->id), "auto"))
		put_text(w, "ports", "auto");
	vec_for_each(lun, &target->luns) {
		open_item(w, "luns", lun == target->luns.item, true);
		put_lun(w, lun);
		close_item(w);
	}
	close_list(w, target->luns.count);
	vec_for_each(acl, &target->acls) {
		open_item(w, "acls", acl == target->acls.item, false);
		put_acl(w, acl);
		close_item(w);
	}
	close_list(w, target->acls.count);
}

static void writer_open(struct writer *w, bool one_line)
{
	*w = (struct writer){ .one_line = one_line };
	w->out = open_memstream(&w->text, &w->len);
	if (!w->out)
		err(EXIT_FAILURE, "cannot format the configuration");
}

static char *writer_close(struct writer *w)
{
	if (ferror(w->out) || fclose(w->out))
		err(EXIT_FAILURE, "cannot format the configuration");
	return w->text;
}

char *file_format_luns(const struct target *target)
{
	struct writer w;

	writer_open(&w, true);
	fputs("luns = (", w.out);
	vec_for_each(lun, &target->luns) {
		fputs(lun == target->luns.item ? " {" : ", {", w.out);
		put_lun(&w, lun);
		fputs(" }", w.out);
	}
	fputs(" );", w.out);
	return writer_close(&w);
}

char *file_format_mappings(const struct acl *acl)
{
	__autofree char *text = NULL;
	struct writer w;

	writer_open(&w, true);
	put_mappings(&w, acl);
	text = writer_close(&w);
	return text_trim(text);
}

char *file_format(const struct model *model)
{
	struct writer w;

	writer_open(&w, false);
	fputs("# SRP targets; see srpt-ng.conf(5).  'srptctl save' rewrites this file.", w.out);
	put_number(&w, "version", FILE_FORMAT_VERSION);
	if (model->rdma_cm_port)
		put_number(&w, "rdma_cm_port", model->rdma_cm_port);
	vec_for_each(backstore, &model->backstores) {
		open_item(&w, "backstores", backstore == model->backstores.item, false);
		put_backstore(&w, backstore);
		close_item(&w);
	}
	close_list(&w, model->backstores.count);
	vec_for_each(target, &model->targets) {
		open_item(&w, "targets", target == model->targets.item, false);
		put_target(&w, target);
		close_item(&w);
	}
	close_list(&w, model->targets.count);
	fputc('\n', w.out);
	return writer_close(&w);
}
