// SPDX-License-Identifier: GPL-2.0
/* Picks the reader for a file, and lists whatever the conversion did not use. */
#include "file/file.h"
#include "import/convert.h"
#include "import/scst.h"
#include "model/roster.h"

static bool is_empty(const struct node *node)
{
	return !node->children.count && (!node->value || !*node->value);
}

/* Only the key is named, since a value may be a password. */
static void list_unused(struct import *im, const struct node *parent)
{
	vec_for_each(node, &parent->children) {
		if (node->use == NODE_READ)
			list_unused(im, node);
		else if (node->use == NODE_UNUSED && (im->kind == FILE_SCST || !is_empty(node)))
			remark(im, REMARK_NOT_CARRIED, node, "%s has no equivalent here",
			       *node->key ? node->key : "this item");
	}
}

static int compare_remarks(const void *left, const void *right)
{
	const struct remark *a = left, *b = right;

	if (a->line != b->line)
		return a->line < b->line ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

static void convert(struct import *im, const char *text, struct node *root)
{
	switch (im->kind) {
	case FILE_SCST:
		if (!scst_parse(im, text, root))
			scst_convert(im, root);
		break;
	case FILE_SAVECONFIG:
		if (!json_parse(im, text, root))
			saveconfig_convert(im, root);
		break;
	case FILE_SCST_1:
		refuse(im, root, "this is the format of SCST 1; have 'scstadmin -write_config FILE' write today's, and import that");
		break;
	case FILE_OURS:
		refuse(im, root, "this is a srpt-ng.conf already; use 'srptctl check' or 'srptctl apply'");
		break;
	default:
		refuse(im, root, "this is neither an scst.conf, which has HANDLER or TARGET_DRIVER sections, nor a saveconfig.json");
	}
}

int import_parse(struct import *im, const char *name, const char *data, size_t len)
{
	__autofree char *text = file_decode(data, len);
	struct node root = { .line = 1 };

	*im = (struct import){ .model.file = xstrdup(name) };
	if (!text)
		return refuse(im, &root, "this is not a text file; save it as UTF-8");
	im->kind = file_kind(text);
	convert(im, text + (str_after(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0), &root);
	roster_settle(&im->model);
	if (!im->errors.count && !validate(&im->model, &im->errors)) {
		list_unused(im, &root);
		import_fold(im);
		if (!im->model.targets.count)
			remark(im, REMARK_LEFT_OUT, &root, "the file has no SRP target, so nothing is served; add one with 'srptctl target add'");
	}
	vec_sort(&im->remarks, compare_remarks);
	node_free(&root);
	return im->errors.count ? -1 : 0;
}

void import_free(struct import *im)
{
	vec_for_each(item, &im->remarks)
		free(item->text);
	free(im->remarks.item);
	strings_free(&im->errors);
	model_free(&im->model);
}
