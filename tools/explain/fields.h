/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the fields of a message from a table. */
#ifndef EXPLAIN_FIELDS_H
#define EXPLAIN_FIELDS_H

#include "finding.h"
#include "srpt_types.h"

enum field_format {
	AS_DECIMAL,
	AS_SIGNED,
	AS_HEX,
	AS_BYTES,	/* hexadecimal, of any length */
	AS_GID,
	AS_TEXT,
	AS_TIMEOUT,	/* 4.096 us x 2^n */
	AS_MTU,
};

/* A table of these ends with a NULL name. */
struct wire_field {
	const char *name;
	enum field_format format;
	u16 offset, bytes;
	u8 shift, bits;		/* within those bytes; 0 bits means all */
};

#define FIELD(name, format, offset, bytes) { name, format, offset, bytes, 0, 0 }
/* A member of one of the module's wire structures. */
#define MEMBER(name, format, type, member) \
	FIELD(name, format, offsetof(struct type, member), sizeof(((struct type *)0)->member))

u64 read_be(const u8 *bytes, size_t len);
u64 field_read(const struct wire_field *field, const u8 *message);
/* Leaves out the fields that do not lie within @len bytes. */
void fields_list(struct finding *listing, const struct wire_field *table, const u8 *message,
		 size_t len);
bool all_zero(const u8 *bytes, size_t len);
/* Such as "4.3 s". */
char *timeout_text(unsigned int exponent);

#endif
