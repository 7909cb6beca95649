// SPDX-License-Identifier: GPL-2.0
/* Reads a resource's file, and picks this machine's part of it. */
#include <dirent.h>
#include <sys/utsname.h>

#include "cmd/resource_file.h"
#include "file/file.h"
#include "util/sys.h"

#define SUFFIX ".conf"

int resource_check_name(const struct args *args, const char *name)
{
	if (resource_name_is_valid(name))
		return EXIT_OK;
	return usage_error(args, "\"%s\" cannot name a resource; use " RESOURCE_NAME_RULE
			   ", as in " RESOURCE_FILES "/NAME" SUFFIX, name);
}

/* Returns NULL for a file that is no resource's, such as a backup. */
static char *name_of(const char *file)
{
	const char *dot = strrchr(file, '.');
	char *name = dot && str_eq(dot, SUFFIX) ? xstrndup(file, dot - file) : NULL;

	if (name && !resource_name_is_valid(name))
		str_set(&name, NULL);
	return name;
}

void resource_list_files(struct strings *names)
{
	struct strings files = {};

	sys_list(&files, DT_UNKNOWN, RESOURCE_FILES);
	vec_for_each(file, &files) {
		__autofree char *name = name_of(*file);

		if (name)
			strings_add(names, name);
	}
	strings_free(&files);
}

char *resource_of_file(const char *path, const struct model *file)
{
	__autofree char *name = name_of(basename(path));
	__autofree char *usual = sys_path(RESOURCE_FILES "/%s", basename(path));
	__autofree char *real_usual = realpath(usual, NULL);
	__autofree char *real = realpath(path, NULL);

	if (resource_keys_are_used(file) || (name && real && str_eq(real, real_usual)))
		return xstrdup(name ?: "unnamed");
	return NULL;
}

/* A node is named as "uname -n" prints it, or without its domain. */
static char *own_node(const struct model *file)
{
	struct utsname uts;

	uname(&uts);
	vec_for_each(target, &file->targets)
		if (str_eq(target->node, uts.nodename))
			return xstrdup(uts.nodename);
	return xstrndup(uts.nodename, strcspn(uts.nodename, "."));
}

int resource_prepare(struct resource *resource, struct strings *errors)
{
	size_t nr_targets = resource->file.targets.count;

	resource->node = own_node(&resource->file);
	resource_select(&resource->file, resource->name, resource->node);
	if (nr_targets && !resource->file.targets.count)
		return model_error(&resource->file, 0, errors,
				   "no target has node = \"%s\", which is this machine; add one, or correct its name",
				   resource->node);
	return 0;
}

int resource_read(struct resource *resource, const char *name, struct strings *errors)
{
	__autofree char *path = sys_path(RESOURCE_FILES "/%s" SUFFIX, name);

	*resource = (struct resource){ .name = name };
	if (!sys_exists(RESOURCE_FILES "/%s" SUFFIX, name))
		return error_add(errors, "there is no %s; copy the resource's file to every gateway",
				 path);
	return file_read(&resource->file, path, errors) ?: resource_prepare(resource, errors);
}

void resource_free(struct resource *resource)
{
	model_free(&resource->file);
	free(resource->node);
}
