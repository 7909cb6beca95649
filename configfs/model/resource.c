// SPDX-License-Identifier: GPL-2.0
/* Tells what belongs to a resource from the rest, and checks a resource's file. */
#include <ctype.h>
#include <sys/param.h>

#include "model/resource.h"
#include "model/sharing.h"
#include "model/validate.h"
#include "srpt_record.h"
#include "util/text.h"

/* The numbers below this are those of targetcli and of our other backstores. */
#define FIRST_RESOURCE_HBA 2000000000U

bool resource_name_is_valid(const char *name)
{
	return isalnum((unsigned char)*name) && !name[strspn(name, ALNUM "_.-")] &&
	       strlen(name) < SRPT_NAME_BYTES && !str_eq(name, "none");
}

uint32_t resource_hba(const char *resource)
{
	return FIRST_RESOURCE_HBA + srpt_name_digest(resource) % FIRST_RESOURCE_HBA;
}

/* @dir starts with the HBA's folder, such as "iblock_0" or "rd_mcp_0". */
static bool hba_is_in(const char *dir, const char *resource)
{
	uint64_t number = strtoull(dir + strcspn(dir, DIGITS), NULL, 10);

	return *resource ? number == resource_hba(resource) : number < FIRST_RESOURCE_HBA;
}

bool backstore_is_in(const struct backstore *live, const char *resource)
{
	return hba_is_in(live->dir, resource);
}

void resource_narrow(struct model *live, const char *resource)
{
	for (size_t i = live->targets.count; i--;)
		if (!str_eq(attrs_get(&live->targets.item[i].attrs, "resource") ?: "", resource))
			target_remove(live, &live->targets.item[i]);
	vec_for_each(b, &live->backstores) {
		if (!backstore_is_in(b, resource)) {
			b->marked = false;
			b->exported = false;
		}
	}
	for (size_t i = live->empty_hbas.count; i--;) {
		if (!hba_is_in(live->empty_hbas.item[i], resource)) {
			free(live->empty_hbas.item[i]);
			vec_remove(&live->empty_hbas, &live->empty_hbas.item[i]);
		}
	}
	if (*resource)
		live->rdma_cm_port = 0;
}

bool resource_keys_are_used(const struct model *file)
{
	vec_for_each(target, &file->targets)
		if (target->node)
			return true;
	return file->state_device;
}

static void check_disk(const struct model *file, const struct backstore *b, const char *mode,
		       struct strings *errors)
{
	const char *mistake = NULL;

	if (!file->state_device)
		mistake = "add cluster = { state_device = \"PATH\"; }; see 'srptctl cluster init'";
	else if (!str_eq(sharing_of(b), mode))
		mistake = "a resource's disks are all failover or all cluster; use two files";
	else if (str_eq(mode, SHARING_CLUSTER) && !file->cluster_name)
		mistake = "give the cluster a name, which is the cluster_name of corosync.conf";
	else if (b->type != BACKSTORE_BLOCK)
		mistake = "use a block device, since other types may cache";
	else if (!b->serial)
		mistake = "give it a serial from 'uuidgen', or each machine would derive another";
	else if (!srpt_name_is_valid(b->serial, SRPT_MAX_SHARED_SERIAL))
		mistake = "give it a serial of up to 56 characters, with no space or leading dot";
	else if (b->groups.count > 1 || b->groups.item->attrs.count)
		mistake = "leave out alua_groups, since each target's port_number is its group";
	else if (attrs_get(&b->attrs, "emulate_pr"))
		mistake = "leave emulate_pr on";
	if (mistake)
		model_error(file, b->line, errors, "backstore \"%s\" has sharing \"%s\", so %s",
			    b->name, sharing_of(b), mistake);
}

static bool serves_shared_disk(const struct model *file, const struct target *target)
{
	vec_for_each(lun, &target->luns) {
		const struct backstore *b = backstore_find(file, lun->backstore);

		if (b && sharing_has_gate(b))
			return true;
	}
	return false;
}

static void check_port(const struct model *file, const struct target *target, const char *mode,
		       struct strings *errors)
{
	const char *number = attrs_get(&target->attrs, "port_number"), *mistake = NULL;

	if (!number)
		mistake = "give it a port_number from 1 to 65535 that no other has";
	else if (str_eq(mode, SHARING_CLUSTER) && !target->node)
		mistake = "give it a node, since no two machines may have the same target";
	else if (!str_eq(mode, SHARING_CLUSTER) && target->node)
		mistake = "leave out node, since the target moves with the disk";
	else if (!target->node && target->derived_id)
		mistake = "give it an id of 32 hex digits, since each machine would derive another";
	if (mistake)
		model_error(file, target->line, errors,
			    "this target has a disk with sharing \"%s\", so %s", mode, mistake);

	for (const struct target *other = file->targets.item; number && other < target; other++) {
		if (str_eq(attrs_get(&other->attrs, "port_number"), number)) {
			model_error(file, MAX(target->line, other->line), errors,
				    "port_number %s is also on line %u; give each target its own",
				    number, MIN(target->line, other->line));
			break;
		}
	}
}

static void check_name(const struct model *file, unsigned int line, const char *key,
		       const char *name, struct strings *errors)
{
	if (name && (!srpt_name_is_valid(name, SRPT_NAME_BYTES - 1) || str_eq(name, "none")))
		model_error(file, line, errors,
			    "%s: \"%s\" is not a name of up to %d characters without a space or a slash",
			    key, name, SRPT_NAME_BYTES - 1);
}

void resource_validate(const struct model *file, struct strings *errors)
{
	const char *mode = NULL;
	size_t nr_ports = 0;

	check_name(file, file->cluster_line, "name", file->cluster_name, errors);
	if (file->state_device && *file->state_device != '/')
		model_error(file, file->cluster_line, errors,
			    "state_device \"%s\" is relative; start it with /", file->state_device);
	vec_for_each(b, &file->backstores) {
		if (!sharing_has_gate(b) || errors->count >= MAX_ERRORS)
			continue;
		mode = mode ?: sharing_of(b);
		check_disk(file, b, mode, errors);
	}
	vec_for_each(target, &file->targets) {
		if (errors->count >= MAX_ERRORS)
			return;
		check_name(file, target->line, "node", target->node, errors);
		if (attrs_get(&target->attrs, "resource"))
			model_error(file, target->line, errors,
				    "\"resource\" comes from the name of a file in " RESOURCE_FILES "; remove it");
		if (!mode || !serves_shared_disk(file, target))
			continue;
		if (++nr_ports > SRPT_MAX_RECORD_PORTS) {
			model_error(file, target->line, errors,
				    "more than %u targets have shared disks; use fewer",
				    SRPT_MAX_RECORD_PORTS);
			return;
		}
		check_port(file, target, mode, errors);
	}
}

void resource_select(struct model *file, const char *resource, const char *node)
{
	for (size_t i = file->targets.count; i--;) {
		struct target *target = &file->targets.item[i];

		if (target->node && !str_eq(target->node, node))
			target_remove(file, target);
		else
			attrs_set(&target->attrs, attr_find(target_attrs, "resource"), resource);
	}
}
