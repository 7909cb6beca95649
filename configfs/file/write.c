// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a model as one would by hand: what has its default is left out.
 * libconfig's own writer cannot keep a short group on one line, and passes
 * bytes that are not text through unescaped.
 *
 * A file that names hosts tends to be long, so it gets a compact layout, in which
 * a line has several settings.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "file/entries.h"
#include "file/file.h"
#include "util/size.h"
#include "util/text.h"

/* In the compact layout, a line has up to this many LUNs of a target. */
#define LUNS_PER_LINE 4

struct writer {
	const struct model *model;
	struct host_index hosts;
	bool compact;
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

/* Continues a group that is being written on one line on the next. */
static void break_line(struct writer *w)
{
	if (w->compact)
		fprintf(w->out, "\n%*s", w->depth * 2 - 1, "");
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

static void put_strings(struct writer *w, const char *key, const struct strings *items)
{
	if (!items->count)
		return;
	put_key(w, key);
	vec_for_each(item, items) {
		fputs(item == items->item ? "[ " : ", ", w->out);
		put_quoted(w, *item);
	}
	fputs(" ];", w->out);
}

static void put_list(struct writer *w, const char *key, const char *value)
{
	struct strings items = {};

	strings_split(&items, value, ",");
	put_strings(w, key, &items);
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
		w->one_line = false;
		put_key(w, key);
		w->depth++;
	}
	fputc(first ? '(' : ',', w->out);
	next_setting(w);
	fputc('{', w->out);
	w->depth++;
	w->one_line = one_line || w->compact;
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
	w->one_line = w->compact && w->depth;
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
	if (backstore->serial)
		break_line(w);
	put_text(w, "serial", backstore->serial);
	put_flag(w, "read_only", backstore->read_only);
	put_flag(w, "buffered", backstore->buffered);
	put_flag(w, "async", backstore->async);
	put_flag(w, "nullio", backstore->nullio);
	put_flag(w, "dummy", backstore->dummy);
	put_attrs(w, backstore_attrs, &backstore->attrs);
	put_text(w, "compare_and_write", backstore->strict_compare ? "strict" : NULL);
	put_alua_groups(w, backstore);
}

/*
 * The list is always written. Without it, the host would also get any LUN that is
 * added to the file later.
 */
static void put_mappings(struct writer *w, const struct acl *acl)
{
	bool was_one_line = w->one_line;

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
	w->one_line = was_one_line;
	fputs(" );", w->out);
}

/* Writes which port the ACL is for, and those of its settings that are not as in @usual. */
static void put_port(struct writer *w, const struct acl *acl, const struct attrs *usual)
{
	__autofree char *text = acl_host_text(acl);
	struct host host;
	bool by_host = acl_to_host(acl, &host);

	put_text(w, by_host ? "host" : "id", text);
	attr_for_each(def, acl_attrs) {
		const char *value = attrs_value(&acl->attrs, def);
		bool implied = str_eq(value, attrs_value(usual, def));

		if (str_eq(def->key, "match"))
			implied = by_host || str_eq(value, def->initial);
		else if (str_eq(def->key, "source") && by_host && host.kind == HOST_SUBNET)
			implied = true;
		if (!implied)
			put_attr(w, def, value);
	}
}

static void put_host_ports(struct writer *w, const struct acls *ports)
{
	put_key(w, "ports");
	vec_for_each(port, ports) {
		__autofree char *text = acl_host_text(*port);
		struct attrs usual;
		struct host host;

		fputs(port == ports->item ? "( " : ", ", w->out);
		if (acl_to_host(*port, &host) &&
		    (host.kind == HOST_SUBNET || !attrs_get(&(*port)->attrs, "source"))) {
			put_quoted(w, text);
			continue;
		}
		attrs_copy(&usual, &(*port)->attrs);
		attrs_set(&usual, attr_find(acl_attrs, "source"), NULL);
		fputc('{', w->out);
		put_port(w, *port, &usual);
		fputs(" }", w->out);
		attrs_free(&usual);
	}
	fputs(" );", w->out);
}

/* A host's line names its groups, so that one more host is one more line. */
static void put_roster(struct writer *w)
{
	struct strings groups = {};

	vec_for_each(group, &w->model->roster.groups)
		strings_add(&groups, acl_label(group));
	strings_sort(&groups);
	put_strings(w, "groups", &groups);
	strings_free(&groups);
	vec_for_each(ports, &w->hosts.hosts) {
		open_item(w, "hosts", ports == w->hosts.hosts.item, true);
		put_text(w, "name", host_name(ports));
		put_host_ports(w, ports);
		attr_for_each(def, acl_attrs)
			if (attr_is_host_wide(def))
				put_attr(w, def, attrs_get(&ports->item[0]->attrs, def->key));
		close_item(w);
	}
	close_list(w, w->hosts.hosts.count);
}

/* In the compact layout, a list within a target starts on its key's line. */
static void open_inner_item(struct writer *w, const char *key, size_t index, bool new_line,
			    bool one_line)
{
	if (!w->compact) {
		open_item(w, key, !index, one_line);
		return;
	}
	if (!index) {
		break_line(w);
		put_key(w, key);
	}
	fputc(index ? ',' : '(', w->out);
	if (index && new_line)
		fprintf(w->out, "\n%*s", w->depth * 2 + (int)(strlen(key) + strlen(" = (")), "");
	fputs(" {", w->out);
}

static void close_inner_item(struct writer *w)
{
	if (w->compact)
		fputs(" }", w->out);
	else
		close_item(w);
}

static void close_inner_list(struct writer *w, size_t count)
{
	if (!w->compact)
		close_list(w, count);
	else if (count)
		fputs(" );", w->out);
}

static void put_entry(struct writer *w, const char *kind, const struct entry *entry, size_t index)
{
	open_inner_item(w, "acls", index, true, false);
	put_text(w, kind, entry->name);
	put_mappings(w, &entry->luns);
	put_strings(w, "except", &entry->except);
	close_inner_item(w);
}

static void put_acls(struct writer *w, const struct target *target)
{
	struct entries entries;
	size_t count = 0;

	entries_make(&entries, target, &w->hosts);
	vec_for_each(entry, &entries.groups)
		put_entry(w, "group", entry, count++);
	vec_for_each(entry, &entries.hosts)
		put_entry(w, "host", entry, count++);
	vec_for_each(acl, &entries.ports) {
		const struct acl *port = acl_find(&w->model->roster, (*acl)->id);

		open_inner_item(w, "acls", count++, true, false);
		put_port(w, *acl, port ? &port->attrs : &(struct attrs){});
		put_mappings(w, *acl);
		close_inner_item(w);
	}
	close_inner_list(w, count);
	entries_free(&entries);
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
	put_text(w, "node", target->node);
	if (!target->enabled)
		put_bare(w, "enabled", "false");
	put_attrs(w, target_attrs, &target->attrs);
	if (!attrs_get(&target->attrs, "ports") && !str_eq(target_usual_ports(target->id), "auto"))
		put_text(w, "ports", "auto");
	for (size_t i = 0; i < target->luns.count; i++) {
		open_inner_item(w, "luns", i, !(i % LUNS_PER_LINE), true);
		put_lun(w, &target->luns.item[i]);
		close_inner_item(w);
	}
	close_inner_list(w, target->luns.count);
	put_acls(w, target);
}

static void put_cluster(struct writer *w, const struct model *model)
{
	put_key(w, "cluster");
	fputc('{', w->out);
	w->one_line = true;
	put_text(w, "name", model->cluster_name);
	put_text(w, "state_device", model->state_device);
	w->one_line = false;
	fputs(" };", w->out);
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
	w.model = model;
	w.compact = !roster_is_empty(model);
	host_index_make(&w.hosts, &model->roster);
	fputs("# SRP targets; see srpt-ng.conf(5).  'srptctl save' rewrites this file.", w.out);
	put_number(&w, "version", FILE_FORMAT_VERSION);
	if (model->rdma_cm_port)
		put_number(&w, "rdma_cm_port", model->rdma_cm_port);
	if (model->state_device)
		put_cluster(&w, model);
	put_roster(&w);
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
	host_index_free(&w.hosts);
	return writer_close(&w);
}

char *file_format_roster(const struct model *model)
{
	const struct model alone = { .roster = model->roster };

	return roster_is_empty(model) ? NULL : file_format(&alone);
}
