// SPDX-License-Identifier: GPL-2.0
/* Compares configurations with the LUN history, and chooses numbers that agree with it. */
#include "kernel/file_id.h"
#include "kernel/storage.h"
#include "model/keys.h"
#include "model/roster.h"
#include "plan/history.h"

/* The grants of one number of one target. */
struct slot {
	struct grant *item;
	size_t count;
};

/* What a model gives its hosts. */
struct offer {
	struct history all;
	struct strings hosts;		/* "TARGET HOST" for each ACL, with or without LUNs */
};

/* How the hosts of one grant relate to those of another. */
enum overlap {
	SAME,
	NARROWER,
	WIDER,
	APART,
	UNKNOWN,			/* an address and a GUID may be one machine */
};

void grant_free(struct grant *grant)
{
	free(grant->target);
	free(grant->host);
	free(grant->name);
	free(grant->serial);
	free(grant->storage);
}

void history_free(struct history *history)
{
	vec_for_each(grant, &history->grants)
		grant_free(grant);
	free(history->grants.item);
	strings_free(&history->ports);
	*history = (struct history){};
}

static int compare_slot(const struct grant *grant, const char *target, uint64_t number)
{
	return strcmp(grant->target, target) ?: (grant->number > number) - (grant->number < number);
}

static int compare_grants(const void *left, const void *right)
{
	const struct grant *a = left, *b = right;

	return compare_slot(a, b->target, b->number) ?: strcmp(a->host, b->host) ?:
	       strcmp(a->name, b->name);
}

void history_sort(struct history *history)
{
	vec_sort(&history->grants, compare_grants);
}

static struct slot find_slot(const struct history *history, const char *target, uint64_t number)
{
	struct grant *grants = history->grants.item;
	size_t low = 0, high = history->grants.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_slot(&grants[middle], target, number) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	while (high < history->grants.count && !compare_slot(&grants[high], target, number))
		high++;
	return (struct slot){ high > low ? &grants[low] : NULL, high - low };
}

/* A port target may be named after any subnet prefix. */
static char *target_key(const struct target *target)
{
	struct id128 id = {};

	id_parse(target->id, &id);
	if (!attrs_get(&target->attrs, "ports"))
		id.high = DEFAULT_SUBNET_PREFIX;
	return id_format(id);
}

/* This never reads from the device, which may be the stalled one that is being removed. */
static char *storage_key(const struct backstore *b)
{
	if (b->type == BACKSTORE_RAMDISK || b->type == BACKSTORE_EXTERNAL)
		return xasprintf("%s:%s", backstore_type_name(b->type), b->name);
	if (b->storage.dev && !b->storage.inode)
		return device_own_id(b->storage.dev);
	if (str_eq(b->device_id, FILE_ID_PATH))
		return xasprintf(FILE_ID_PATH ":%s", b->path);
	return b->device_id && !device_id_is_weak(b->device_id) ? xstrdup(b->device_id) : NULL;
}

/* A grant that says only which disk. Of its members, only @storage is to be freed. */
static struct grant disk_of(const struct backstore *b)
{
	return (struct grant){
		.name = b->name,
		.serial = b->serial ?: "",
		.storage = storage_key(b),
		.backstore = b,
	};
}

static bool same_storage(const struct grant *earlier, const struct grant *now)
{
	const struct backstore *b = now->backstore;

	/* A ramdisk that was renamed and not saved comes back under its old name. */
	if (b->type == BACKSTORE_RAMDISK && str_after(earlier->storage, "ramdisk:") &&
	    *now->serial && str_eq(earlier->serial, now->serial))
		return true;
	/* Storage may have several identifiers, of which a newer kernel offers another first. */
	return str_eq(earlier->storage, now->storage) ||
	       (b->storage.inode &&
		str_eq(str_after(earlier->storage, FILE_ID_PATH ":"), b->path)) ||
	       (b->storage.dev && storage_has_id(&b->storage, b->path, earlier->storage));
}

static bool same_disk(const struct grant *earlier, const struct grant *now)
{
	const struct backstore *b = now->backstore;
	bool same_name = str_eq(earlier->name, now->name);

	/* A running device loses its identifier when it is unplugged. */
	if (earlier->storage && (now->storage || (b->storage.dev && !b->dir)))
		return same_storage(earlier, now);
	return (b->new_serial && same_name) ||
	       (str_eq(earlier->serial, now->serial) && (*now->serial || same_name));
}

/* Stricter than same_disk(), since a new number is never wrong. */
static bool certainly_same_disk(const struct grant *earlier, const struct grant *now)
{
	const struct backstore *b = now->backstore;

	return same_disk(earlier, now) && (!b->serial || str_eq(earlier->serial, b->serial)) &&
	       (b->dir || b->line || (earlier->storage && now->storage));
}

static enum overlap overlap(const char *one, const char *other)
{
	struct host a, b;

	if (str_eq(one, other))
		return SAME;
	if (!host_parse(one, &a))
		return WIDER;
	if (!host_parse(other, &b))
		return NARROWER;
	if (a.kind != b.kind && (a.kind == HOST_SUBNET || b.kind == HOST_SUBNET))
		return UNKNOWN;
	if (a.kind != HOST_SUBNET && (a.id.low != b.id.low || a.kind == b.kind))
		return APART;
	if (a.kind != HOST_SUBNET)
		return a.kind == HOST_GUID ? WIDER : NARROWER;
	if (a.subnet.prefix_len < b.subnet.prefix_len)
		return srpt_subnet_covers(&a.subnet, &b.subnet.addr) ? WIDER : APART;
	return srpt_subnet_covers(&b.subnet, &a.subnet.addr) ? NARROWER : APART;
}

/* Adds the hosts that an ACL admits, or ANY_HOST if it is NULL. */
static void acl_hosts(const struct acl *acl, struct strings *hosts)
{
	const char *match = acl ? attrs_get(&acl->attrs, "match") : NULL;
	struct id128 id;

	if (!acl)
		strings_add(hosts, ANY_HOST);
	else if (str_eq(match, "source"))
		strings_split(hosts, attrs_get(&acl->attrs, "source") ?: "", ",");
	else if (str_eq(match, "guid") && id_parse(acl->id, &id))
		*vec_push(hosts) = guid_format(id.low);
	else
		strings_add(hosts, acl->id);
}

static void add_grant(struct history *history, const struct grant *grant)
{
	struct grant *copy = vec_push(&history->grants);

	*copy = *grant;
	copy->target = xstrdup(grant->target);
	copy->host = xstrdup(grant->host);
	copy->name = xstrdup(grant->name);
	copy->serial = xstrdup(grant->serial);
	copy->storage = xstrdup(grant->storage);
}

/* @place has the target and the host. @disks has disk_of() each of @model's backstores. */
static void offer_lun(struct offer *offer, const struct model *model, const struct grant *disks,
		      const struct grant *place, uint64_t number, const struct lun *lun)
{
	const struct backstore *b = lun ? backstore_find(model, lun->backstore) : NULL;
	struct grant grant;

	if (!b)
		return;
	grant = disks[b - model->backstores.item];
	grant.target = place->target;
	grant.host = place->host;
	grant.owner = place->owner;
	grant.acl = place->acl;
	grant.number = number;
	add_grant(&offer->all, &grant);
}

static void offer_acl(struct offer *offer, const struct model *model, const struct grant *disks,
		      const struct target *target, const struct acl *acl)
{
	__autofree char *key = target_key(target);
	struct strings hosts = {};

	acl_hosts(acl, &hosts);
	vec_for_each(host, &hosts) {
		struct grant place = { .target = key, .host = *host, .owner = target, .acl = acl };

		*vec_push(&offer->hosts) = xasprintf("%s %s", key, *host);
		if (acl)
			vec_for_each(mapping, &acl->mappings)
				offer_lun(offer, model, disks, &place, mapping->number,
					  lun_find(target, mapping->lun));
		else
			vec_for_each(lun, &target->luns)
				offer_lun(offer, model, disks, &place, lun->number, lun);
	}
	strings_free(&hosts);
}

static void offer_make(struct offer *offer, const struct model *model)
{
	__autofree struct grant *disks = xzalloc(model->backstores.count * sizeof(*disks));

	*offer = (struct offer){};
	for (size_t i = 0; i < model->backstores.count; i++)
		disks[i] = disk_of(&model->backstores.item[i]);
	vec_for_each(target, &model->targets) {
		vec_for_each(acl, &target->acls)
			offer_acl(offer, model, disks, target, acl);
		if (target_is_open(target))
			offer_acl(offer, model, disks, target, NULL);
	}
	history_sort(&offer->all);
	for (size_t i = 0; i < model->backstores.count; i++)
		free(disks[i].storage);
}

static void offer_free(struct offer *offer)
{
	history_free(&offer->all);
	strings_free(&offer->hosts);
}

/* The grant in @slot that says the same as @now, or NULL. */
static struct grant *find_twin(const struct slot *slot, const struct grant *now)
{
	vec_for_each(earlier, slot)
		if (str_eq(earlier->host, now->host) && same_disk(earlier, now))
			return earlier;
	return NULL;
}

/* What the saved file merely says does not outweigh what a host has really had. */
static bool outweighs(const struct grant *twin, const struct grant *earlier)
{
	return twin && (!twin->assumed || earlier->assumed);
}

static bool still_has_acl(const struct offer *offer, const struct grant *earlier)
{
	__autofree char *key = xasprintf("%s %s", earlier->target, earlier->host);

	return strings_has(&offer->hosts, key);
}

/* A host can have two disks at one number only through ACLs in two TPGs of one target. */
static bool still_offered(const struct offer *offer, const struct grant *earlier)
{
	struct slot slot = find_slot(&offer->all, earlier->target, earlier->number);

	vec_for_each(now, &slot)
		if (str_eq(earlier->host, now->host) && same_disk(earlier, now))
			return true;
	return false;
}

/*
 * A login gets the narrowest ACL that admits it. So a host changes over to a
 * narrower ACL when that is added, and to a wider one when its own is removed.
 * @known says that @now is in the history already.
 */
static bool contradicts(const struct offer *offer, const struct grant *now, bool known,
			const struct grant *earlier)
{
	if (same_disk(earlier, now) || (known && earlier->assumed))
		return false;
	switch (overlap(now->host, earlier->host)) {
	case SAME:
		return !known || !still_offered(offer, earlier);
	case NARROWER:
		return !known;
	case WIDER:
		return !still_has_acl(offer, earlier);
	case UNKNOWN:
		return !known && !still_has_acl(offer, earlier);
	default:
		return false;
	}
}

void history_check(const struct history *history, const struct model *wanted,
		   struct clashes *clashes)
{
	struct offer offer;

	offer_make(&offer, wanted);
	vec_for_each(now, &offer.all.grants) {
		struct slot slot = find_slot(history, now->target, now->number);
		const struct grant *twin = find_twin(&slot, now);

		vec_for_each(earlier, &slot) {
			/* A file is not held to what it, or an older one, merely says. */
			if ((earlier->assumed && wanted->file) ||
			    !contradicts(&offer, now, outweighs(twin, earlier), earlier))
				continue;
			*vec_push(clashes) = (struct clash){ now->owner, now->acl, now->backstore,
							     earlier };
			break;
		}
	}
	offer_free(&offer);
}

/* Whether @earlier is no longer what any of its hosts knows, now that @offer is in force. */
static bool is_superseded(const struct offer *offer, const struct grant *earlier)
{
	struct slot slot = find_slot(&offer->all, earlier->target, earlier->number);

	vec_for_each(now, &slot)
		if (contradicts(offer, now, true, earlier))
			return true;
	return false;
}

static void refresh(struct history *history, struct grant *earlier, const struct grant *now)
{
	history->changed |= earlier->assumed || !str_eq(earlier->name, now->name) ||
			    !str_eq(earlier->serial, now->serial) ||
			    (now->storage && !str_eq(earlier->storage, now->storage));
	earlier->assumed = false;
	str_set(&earlier->name, now->name);
	str_set(&earlier->serial, now->serial);
	if (now->storage)
		str_set(&earlier->storage, now->storage);
}

/* Moves the grants of @more to @history, without their pointers into a model. */
static void take_over(struct history *history, struct history *more)
{
	vec_for_each(grant, &more->grants) {
		grant->backstore = NULL;
		grant->owner = NULL;
		grant->acl = NULL;
		history->changed |= !grant->assumed;
		*vec_push(&history->grants) = *grant;
	}
	free(more->grants.item);
	history_sort(history);
}

/* Makes a set of "NAME<tab>HOST", with an item for each port of each named host. */
static void list_ports(struct strings *ports, const struct model *model)
{
	for (size_t i = 0; i <= model->targets.count; i++) {
		const struct target *target = i ? &model->targets.item[i - 1] : &model->roster;

		vec_for_each(acl, &target->acls) {
			struct strings hosts = {};

			if (acl_label(acl))
				acl_hosts(acl, &hosts);
			vec_for_each(host, &hosts)
				*vec_push(ports) = xasprintf("%s\t%s", acl_label(acl), *host);
			strings_free(&hosts);
		}
	}
	keys_sort(ports);
}

static void inherit(struct history *history, const char *old_port, char *new_port)
{
	struct history added = {};

	vec_for_each(earlier, &history->grants) {
		struct grant copy = *earlier;
		bool known = false;
		struct slot slot;

		if (!str_eq(earlier->host, old_port))
			continue;
		slot = find_slot(history, earlier->target, earlier->number);
		vec_for_each(other, &slot)
			known |= str_eq(other->host, new_port) && outweighs(other, earlier);
		copy.host = new_port;
		if (!known)
			add_grant(&added, &copy);
	}
	take_over(history, &added);
}

static bool same_name(const char *a, const char *b)
{
	return !strncmp(a, b, strcspn(a, "\t") + 1);
}

static char *port_of(char *item)
{
	return strchr(item, '\t') + 1;
}

/* Whether a host is absent from @current, and none of those has taken over this port. */
static bool is_away(char *item, const struct strings *current)
{
	vec_for_each(other, current)
		if (same_name(item, *other) || str_eq(port_of(item), port_of(*other)))
			return false;
	return true;
}

void history_inherit(struct history *history, const struct model *model)
{
	struct strings current = {}, added = {}, gone = {};

	list_ports(&current, model);
	keys_add(&added, &current, &history->ports);
	keys_add(&gone, &history->ports, &current);
	vec_for_each(port, &added)
		vec_for_each(old, &history->ports)
			if (same_name(*port, *old))
				inherit(history, port_of(*old), port_of(*port));
	for (size_t i = gone.count; i--;) {
		if (is_away(gone.item[i], &current)) {
			free(gone.item[i]);
			vec_remove(&gone, &gone.item[i]);
		}
	}
	history->changed |= added.count || gone.count;
	keys_remove(&history->ports, &gone);
	keys_add(&history->ports, &added, &gone);
	strings_free(&current);
	strings_free(&added);
	strings_free(&gone);
}

void history_record(struct history *history, const struct model *model)
{
	struct history added = {};
	struct offer offer;
	size_t kept = 0;

	history_inherit(history, model);
	offer_make(&offer, model);
	vec_for_each(earlier, &history->grants) {
		if (is_superseded(&offer, earlier)) {
			grant_free(earlier);
			history->changed = true;
		} else {
			history->grants.item[kept++] = *earlier;
		}
	}
	history->grants.count = kept;
	vec_for_each(now, &offer.all.grants) {
		struct slot slot = find_slot(history, now->target, now->number);
		struct grant *twin = find_twin(&slot, now);

		if (twin)
			refresh(history, twin, now);
		else
			add_grant(&added, now);
	}
	take_over(history, &added);
	offer_free(&offer);
}

void history_rename(struct history *history, const struct backstore *old, const char *name)
{
	struct grant disk = disk_of(old);
	struct backstore renamed = *old;

	renamed.name = (char *)name;
	vec_for_each(earlier, &history->grants) {
		if (!str_eq(earlier->name, old->name) || !same_disk(earlier, &disk))
			continue;
		str_set(&earlier->name, name);
		if (old->type == BACKSTORE_RAMDISK || old->type == BACKSTORE_EXTERNAL) {
			free(earlier->storage);
			earlier->storage = storage_key(&renamed);
		}
		history->changed = true;
	}
	history_sort(history);
	free(disk.storage);
}

void history_assume(struct history *history, const struct model *saved, const struct model *live)
{
	struct history added = {};
	struct offer offer;

	offer_make(&offer, saved);
	vec_for_each(now, &offer.all.grants) {
		const struct backstore *running = backstore_find(live, now->name);
		struct slot slot = find_slot(history, now->target, now->number);
		bool known = running && running->exported;

		vec_for_each(earlier, &slot)
			known |= str_eq(earlier->host, now->host);
		now->assumed = true;
		if (!known)
			add_grant(&added, now);
	}
	take_over(history, &added);
	offer_free(&offer);
}

static bool suits_targets(const struct history *history, struct target *const *targets,
			  size_t count, const struct grant *disk, uint64_t number)
{
	for (size_t i = 0; i < count; i++) {
		__autofree char *key = NULL;
		struct slot slot;

		if (lun_find(targets[i], number)) {
			if (lun_find_backstore(targets[i], disk->name))
				continue;
			return false;
		}
		key = target_key(targets[i]);
		slot = find_slot(history, key, number);
		vec_for_each(earlier, &slot)
			if (!certainly_same_disk(earlier, disk) &&
			    !lun_find_backstore(targets[i], disk->name))
				return false;
	}
	return number <= MAX_LUN;
}

uint64_t history_lun_number(const struct history *history, struct target *const *targets,
			    size_t count, const struct backstore *backstore)
{
	struct grant disk = disk_of(backstore);
	__autofree char *storage = disk.storage;

	for (size_t i = 0; i < count; i++) {
		const struct lun *lun = lun_find_backstore(targets[i], backstore->name);

		if (lun && suits_targets(history, targets, count, &disk, lun->number))
			return lun->number;
	}
	for (size_t i = 0; i < count; i++) {
		__autofree char *key = target_key(targets[i]);

		vec_for_each(earlier, &history->grants)
			if (str_eq(earlier->target, key) &&
			    (str_eq(earlier->storage, storage) ||
			     str_eq(earlier->name, disk.name)) &&
			    certainly_same_disk(earlier, &disk) &&
			    suits_targets(history, targets, count, &disk, earlier->number))
				return earlier->number;
	}
	for (uint64_t number = 0; number <= MAX_LUN; number++)
		if (suits_targets(history, targets, count, &disk, number))
			return number;
	return NO_NUMBER;
}

static bool is_free(struct acl *const *acls, size_t count, const struct lun *lun, uint64_t number)
{
	for (size_t i = 0; i < count; i++) {
		const struct mapping *mapping = mapping_find(acls[i], number);

		if (mapping && mapping->lun != lun->number)
			return false;
	}
	return true;
}

static bool suits_hosts(const struct slot *slot, const struct strings *hosts,
			const struct grant *disk)
{
	vec_for_each(host, hosts) {
		struct grant now = *disk;
		const struct grant *twin;

		now.host = *host;
		twin = find_twin(slot, &now);
		vec_for_each(earlier, slot)
			if (!outweighs(twin, earlier) && !same_disk(earlier, disk) &&
			    overlap(*host, earlier->host) != APART)
				return false;
	}
	return true;
}

uint64_t history_host_number(const struct history *history, const struct target *target,
			     struct acl *const *acls, size_t count, const struct lun *lun,
			     const struct backstore *backstore)
{
	struct grant disk = disk_of(backstore);
	__autofree char *key = target_key(target);
	VEC(uint64_t) preferred = {};
	uint64_t found = NO_NUMBER;
	struct strings hosts = {};

	for (size_t i = 0; i < count; i++) {
		acl_hosts(acls[i], &hosts);
		if (mapping_find_lun(acls[i], lun->number))
			*vec_push(&preferred) = mapping_find_lun(acls[i], lun->number)->number;
	}
	*vec_push(&preferred) = lun->number;
	vec_for_each(earlier, &history->grants)
		if (str_eq(earlier->name, disk.name) && str_eq(earlier->target, key) &&
		    strings_has(&hosts, earlier->host) && certainly_same_disk(earlier, &disk))
			*vec_push(&preferred) = earlier->number;
	for (size_t i = 0; found == NO_NUMBER && i <= preferred.count + MAX_LUN; i++) {
		uint64_t number = i < preferred.count ? preferred.item[i] : i - preferred.count;
		struct slot slot = find_slot(history, key, number);

		if (is_free(acls, count, lun, number) && suits_hosts(&slot, &hosts, &disk))
			found = number;
	}
	free(preferred.item);
	free(disk.storage);
	strings_free(&hosts);
	return found;
}

bool history_serial_is_taken(const struct history *history, const char *serial,
			     const struct backstore *backstore)
{
	struct grant disk = disk_of(backstore);
	bool taken = false;

	vec_for_each(earlier, &history->grants)
		taken |= str_eq(earlier->serial, serial) &&
			 (earlier->storage ? !same_storage(earlier, &disk) : !!disk.storage);
	free(disk.storage);
	return taken;
}
