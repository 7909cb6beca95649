// SPDX-License-Identifier: GPL-2.0
/*
 * What hosts know a disk by. SCST reports its serial and its WWID separately, and
 * derives both from the device's name by default. LIO makes the WWID, an NAA
 * identifier, from a company ID and the first 25 hex digits of the serial.
 * WWIDs are spelt as scsi_id and multipath print them.
 */
#include <ctype.h>
#include <inttypes.h>

#include "import/scst.h"
#include "util/text.h"

#define COMPANY_DIGITS		6
#define SERIAL_DIGITS		25
#define EUI64_BYTES		8
#define PRODUCT_BYTES		16

/* CRC-32C as SCST uses it: from 0, over the final NUL too, and not inverted. */
static uint32_t name_crc(const char *name)
{
	uint32_t crc = 0;

	for (size_t i = 0, len = strlen(name); i <= len; i++) {
		crc ^= (unsigned char)name[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
	}
	return crc;
}

/* Returns the hex digits of @text in lower case. */
static char *hex_digits(const char *text)
{
	char *digits = xzalloc(strlen(text) + 1), *out = digits;

	for (; *text; text++)
		if (isxdigit((unsigned char)*text))
			*out++ = (char)tolower((unsigned char)*text);
	return digits;
}

static char *binary_wwid(char type, const char *id)
{
	__autofree char *digits = hex_digits(strncasecmp(id, "0x", 2) ? id : id + 2);

	return xasprintf("%c%s", type, digits);
}

/* Without naa_id and eui64_id, SCST reports the start of t10_dev_id as an EUI-64. */
static char *text_wwid(const char *t10_id)
{
	char *wwid = xstrdup("2");

	for (size_t i = 0; i < EUI64_BYTES; i++)
		str_append(&wwid, "%02x", *t10_id ? (unsigned char)*t10_id++ : 0);
	return wwid;
}

/* Returns the WWID that the file sets, or NULL. */
static char *given_wwid(struct import *im, struct node *node)
{
	const char *naa = node_text(im, node, "naa_id");
	const char *eui = node_text(im, node, "eui64_id");
	const char *t10 = node_text(im, node, "t10_dev_id");

	if (naa && *naa)
		return binary_wwid('3', naa);
	if (eui && *eui)
		return binary_wwid('2', eui);
	return t10 ? text_wwid(t10) : NULL;
}

static void serial_digits(const char *serial, char digits[SERIAL_DIGITS + 1])
{
	size_t len = 0;

	for (; *serial && len < SERIAL_DIGITS; serial++)
		if (isxdigit((unsigned char)*serial))
			digits[len++] = (char)tolower((unsigned char)*serial);
	memset(digits + len, '0', SERIAL_DIGITS - len);
	digits[SERIAL_DIGITS] = '\0';
}

static char *lio_wwid(const struct backstore *b)
{
	const char *company = attrs_value(&b->attrs, attr_find(backstore_attrs, "company_id"));
	char digits[SERIAL_DIGITS + 1];

	serial_digits(b->serial, digits);
	return xasprintf("36%06lx%s", strtoul(company, NULL, 16), digits);
}

/* "lun1" and "vol1" have the same hex digits, and so would give two disks one WWID. */
static bool digits_are_taken(struct import *im, const struct node *node, const struct backstore *b)
{
	char digits[SERIAL_DIGITS + 1], others[SERIAL_DIGITS + 1];

	serial_digits(b->serial, digits);
	import_goes_on(im, node, im->model.backstores.count * 4);
	vec_for_each(other, &im->model.backstores) {
		if (other == b)
			continue;
		serial_digits(other->serial, others);
		if (str_eq(digits, others))
			return true;
	}
	return false;
}

static void set(struct import *im, const struct node *node, struct backstore *b, const char *key,
		const char *text)
{
	import_attr(im, node, &b->attrs, attr_find(backstore_attrs, key), text);
}

/*
 * Returns why @b cannot keep @old_serial, or NULL. @own_wwid is the WWID that the
 * file sets for a device whose serial it leaves to SCST, or NULL.
 */
static const char *choose_serial(struct import *im, const struct scst_device *device,
				 struct backstore *b, const char *old_serial, const char *own_wwid)
{
	if (own_wwid && str_after(own_wwid, "36") &&
	    strlen(own_wwid) == 2 + COMPANY_DIGITS + SERIAL_DIGITS) {
		__autofree char *company = xasprintf("0x%.*s", COMPANY_DIGITS, own_wwid + 2);

		set(im, device->node, b, "company_id", company);
		b->serial = xstrdup(own_wwid + 2 + COMPANY_DIGITS);
		return "which keeps its naa_id";
	}
	if (own_wwid) {
		b->serial = xasprintf("%s-%08" PRIx32, old_serial, name_crc(own_wwid));
		return "or a disk of this name on another machine would get the same WWID";
	}
	b->serial = xstrdup(old_serial);
	if (!digits_are_taken(im, device->node, b))
		return NULL;
	str_append(&b->serial, "-%08" PRIx32, name_crc(device->name));
	return "or another disk would get the same WWID";
}

static void read_inquiry(struct import *im, const struct scst_device *device, struct backstore *b)
{
	struct node *node = device->node;
	const char *vendor = node_text(im, node, "t10_vend_id");
	const char *product = node_text(im, node, "prod_id");
	const char *revision = node_text(im, node, "prod_rev_lvl");
	__autofree char *name = xstrndup(text_is_plain_ascii(device->name) ? device->name : b->name,
					 PRODUCT_BYTES);

	if (!vendor)
		vendor = str_eq(device->handler, "vdisk_blockio") ? "SCST_BIO" : "SCST_FIO";
	set(im, node, b, "vendor_id", vendor);
	set(im, node, b, "product_id", product ?: name);
	if (revision)
		set(im, node, b, "revision", revision);
}

void scst_identity(struct scst *scst, const struct scst_device *device, struct backstore *b)
{
	struct import *im = scst->im;
	uint64_t id = (uint64_t)scst->setup_id << 32 | name_crc(device->name);
	__autofree char *number = xasprintf("%" PRIx64, id);
	__autofree char *t10_id = xasprintf("%s-%s", number, device->name);
	__autofree char *derived = text_wwid(t10_id);
	__autofree char *given = given_wwid(im, device->node);
	__autofree char *wwid = NULL;
	const char *usn = node_text(im, device->node, "usn");
	const char *old_wwid = given ?: derived, *why;
	bool only_wwid_set;

	if (usn && !*usn)
		usn = NULL;
	read_inquiry(im, device, b);
	/* "scstadmin -nonkey" writes the derived values out, so compare them. */
	only_wwid_set = (!usn || str_eq(usn, number)) && !str_eq(old_wwid, derived);
	why = choose_serial(im, device, b, usn ?: number, only_wwid_set ? given : NULL);
	if (why)
		remark(im, REMARK_NOTE, device->node, "hosts will see the serial of \"%s\" change from %s to %s, %s",
		       b->name, usn ?: number, b->serial, why);
	wwid = lio_wwid(b);
	if (str_eq(wwid, old_wwid))
		return;
	im->new_wwids++;
	remark(im, REMARK_NOTE, device->node, "hosts will see the WWID of \"%s\" change from %s to %s",
	       b->name, old_wwid, wwid);
}
