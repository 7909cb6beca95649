// SPDX-License-Identifier: GPL-2.0
/* Derives serials and target IDs from the machine ID and a name. */
#include <endian.h>
#include <uuid.h>

#include "model/derive.h"
#include "model/ident.h"
#include "util/sys.h"
#include "util/text.h"

#define MACHINE_ID_DIGITS 32

/*
 * The first byte of a derived ID marks it as locally administered, and keeps it
 * out of the service IDs that ib_cm reserves.
 */
#define LOCAL_EUI64_PREFIX 0x52ULL

/* Makes a version 5 UUID with the machine ID as its namespace, so that the ID is not revealed. */
static bool hash(const char *purpose, const char *name, uuid_t result)
{
	static const char *const files[] = { "/etc/machine-id", "/var/lib/dbus/machine-id" };
	__autofree char *text = xasprintf("srpt-ng/%s/%s", purpose, name);
	static uint64_t machine[2];

	for (size_t i = 0; i < ARRAY_SIZE(files) && !machine[0] && !machine[1]; i++) {
		__autofree char *digits = sys_read("%s", files[i]);
		struct id128 id;

		if (digits && strspn(digits, HEX_DIGITS) == MACHINE_ID_DIGITS &&
		    id_parse(digits, &id)) {
			machine[0] = htobe64(id.high);
			machine[1] = htobe64(id.low);
		}
	}
	uuid_generate_sha1(result, (const unsigned char *)machine, text, strlen(text));
	return machine[0] || machine[1];
}

char *derive_serial(const char *name)
{
	char text[UUID_STR_LEN];
	uuid_t uuid;

	if (!hash("serial", name, uuid))
		return NULL;
	uuid_unparse_lower(uuid, text);
	return xstrdup(text);
}

static bool derive_eui64(const char *purpose, const char *name, uint64_t *eui)
{
	uuid_t uuid;

	if (!hash(purpose, name, uuid))
		return false;
	memcpy(eui, uuid + sizeof(uuid) - sizeof(*eui), sizeof(*eui));
	*eui = LOCAL_EUI64_PREFIX << 56 | (be64toh(*eui) & (UINT64_MAX >> 8));
	return true;
}

char *derive_target_id(const char *label)
{
	struct id128 id;

	if (!derive_eui64("id_ext", label, &id.high) || !derive_eui64("ioc_guid", "", &id.low))
		return NULL;
	return id_format(id);
}

void derive_serials(struct model *model, struct strings *errors)
{
	vec_for_each(backstore, &model->backstores) {
		if (backstore->serial || backstore->type == BACKSTORE_EXTERNAL)
			continue;
		backstore->serial = derive_serial(backstore->name);
		if (!backstore->serial)
			model_error(model, backstore->line, errors,
				    "backstore \"%s\" has no serial, and " NO_MACHINE_ID,
				    backstore->name);
	}
}
