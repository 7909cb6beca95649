/* SPDX-License-Identifier: GPL-2.0 */
/* A resource's file, as this machine is to run it. */
#ifndef TOOLS_CMD_RESOURCE_FILE_H
#define TOOLS_CMD_RESOURCE_FILE_H

#include "model/resource.h"
#include "verb.h"

struct resource {
	const char *name;
	char *node;			/* this machine, as the file spells it */
	struct model file;		/* without the other machines' targets */
};

/* Returns an exit code. */
int resource_check_name(const struct args *args, const char *name);
/* Adds the name of each resource that has a file. */
void resource_list_files(struct strings *names);
/* The resource whose file @path is, or would be if it has such keys as @file; or NULL. */
char *resource_of_file(const char *path, const struct model *file);

/* Makes @resource of its parsed file. It must be freed even if these fail. */
int resource_prepare(struct resource *resource, struct strings *errors);
int resource_read(struct resource *resource, const char *name, struct strings *errors);
void resource_free(struct resource *resource);

#endif
