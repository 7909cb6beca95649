// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <errno.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "login.h"

void die(const char *format, ...)
{
	va_list args;

	fputs("# ", stdout);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
	_exit(EXIT_FAILURE);
}

void login_init(struct login *login)
{
	*login = (struct login){
		.cm = {
			.port = 1,
			.pkey = 0xffff,
			.cm_timeout = 20,
			.cm_retries = 15,
			.responder_resources = 4,
			.retries = 7,
			.rnr_retries = 7,
		},
		.tag = 0x0123456789abcdef,
		.iu_len = 8260,
		.formats = 0x0006,
		.flags = LOGIN_IMMEDIATE,
		.imm_offset = 68,
		.memory_bytes = RAWRC_MAX_MEMORY_BYTES,
	};
}

#define NUMBER(key, member, base) \
	{ key, offsetof(struct login, member), sizeof(((struct login *)0)->member), base }

static const struct number {
	const char *key;
	size_t offset, size;
	int base;
} numbers[] = {
	NUMBER("id_ext", target[0], 16),
	NUMBER("ioc_guid", target[1], 16),
	NUMBER("initiator_ext", initiator[0], 16),
	NUMBER("initiator_guid", initiator[1], 16),
	NUMBER("service_id", cm.service_id, 16),
	NUMBER("pkey", cm.pkey, 16),
	NUMBER("port", cm.port, 0),
	NUMBER("responder_resources", cm.responder_resources, 0),
	NUMBER("initiator_depth", cm.initiator_depth, 0),
	NUMBER("cm_timeout", cm.cm_timeout, 0),
	NUMBER("cm_retries", cm.cm_retries, 0),
	NUMBER("unreliable", cm.unreliable, 0),
	NUMBER("opcode", opcode, 0),
	NUMBER("tag", tag, 0),
	NUMBER("iu_len", iu_len, 0),
	NUMBER("formats", formats, 0),
	NUMBER("flags", flags, 0),
	NUMBER("imm_offset", imm_offset, 0),
	NUMBER("cut_to", cut_to, 0),
};

static u64 parse_number(const char *key, const char *text, int base, size_t size)
{
	char *end;
	u64 value;

	errno = 0;
	value = strtoull(text, &end, base);
	REQUIRE(!errno && end != text && !*end && (size == 8 || !(value >> (8 * size))),
		"%s=%s: give a number that fits %zu bytes", key, text, size);
	return value;
}

static void set_number(struct login *login, const char *key, const char *text)
{
	for (const struct number *n = numbers; n < numbers + COUNT(numbers); n++) {
		void *member = (u8 *)login + n->offset;
		u64 value;

		if (strcmp(key, n->key))
			continue;
		value = parse_number(key, text, n->base, n->size);
		if (n->size == 1)
			*(u8 *)member = value;
		else if (n->size == 2)
			*(u16 *)member = value;
		else if (n->size == 4)
			*(u32 *)member = value;
		else
			*(u64 *)member = value;
		return;
	}
	die("no key is named %s", key);
}

static void read_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "r");

	REQUIRE(file && fgets(line, size, file), "cannot read %s", path);
	fclose(file);
	line[strcspn(line, "\n")] = 0;
}

/* Both ends are in this guest, so the LID is in sysfs. */
static void set_dgid(struct rawrc_connect *cm, const char *text)
{
	char line[64], path[256];
	u8 gid[16];
	glob_t found;

	REQUIRE(strlen(text) == 32, "dgid=%s: give 32 hex digits", text);
	for (size_t i = 0; i < sizeof(cm->dgid); i++)
		cm->dgid[i] = parse_number("dgid", (char[]){ text[2 * i], text[2 * i + 1], 0 },
					   16, 1);

	cm->rdma_cm = false;
	cm->dlid = 0;
	REQUIRE(!glob("/sys/class/infiniband/*/ports/*/", 0, NULL, &found), "no RDMA adapter");
	for (size_t i = 0; i < found.gl_pathc && !cm->dlid; i++) {
		snprintf(path, sizeof(path), "%sgids/0", found.gl_pathv[i]);
		read_line(path, line, sizeof(line));
		if (inet_pton(AF_INET6, line, gid) != 1 || memcmp(gid, cm->dgid, sizeof(gid)))
			continue;
		snprintf(path, sizeof(path), "%slid", found.gl_pathv[i]);
		read_line(path, line, sizeof(line));
		cm->dlid = parse_number("lid", line, 0, 2);
	}
	globfree(&found);
	REQUIRE(cm->dlid, "dgid=%s: no port of this guest has that GID and a LID", text);
}

/* 192.0.2.1 or [2001:db8::1], with or without :PORT. */
static void set_address(void *to, const char *key, char *text)
{
	struct sockaddr_in6 v6 = { .sin6_family = AF_INET6 };
	struct sockaddr_in v4 = { .sin_family = AF_INET };
	char *colon = strrchr(text, ':'), *bracket = strchr(text, ']');

	if (colon && (!bracket || colon > bracket)) {
		*colon = 0;
		v4.sin_port = htons(parse_number(key, colon + 1, 10, 2));
		v6.sin6_port = v4.sin_port;
	}
	if (bracket)
		*bracket = 0;
	if (bracket && inet_pton(AF_INET6, text + 1, &v6.sin6_addr) == 1)
		memcpy(to, &v6, sizeof(v6));
	else if (inet_pton(AF_INET, text, &v4.sin_addr) == 1)
		memcpy(to, &v4, sizeof(v4));
	else
		die("%s: give 192.0.2.1:5555 or [2001:db8::1]:5555", key);
}

void login_parse(struct login *login, const char *words)
{
	char *copy = strdup(words), *rest = copy, *value;

	REQUIRE(copy, "out of memory");
	while ((value = strsep(&rest, "\n, "))) {
		const char *key = strsep(&value, "=");

		if (!*key && !value)
			continue;
		REQUIRE(value, "%s: give KEY=VALUE", key);
		if (!strcmp(key, "device")) {
			snprintf(login->cm.device, sizeof(login->cm.device), "%s", value);
		} else if (!strcmp(key, "dgid")) {
			set_dgid(&login->cm, value);
		} else if (!strcmp(key, "src")) {
			set_address(login->cm.source, key, value);
		} else if (!strcmp(key, "dest")) {
			set_address(login->cm.destination, key, value);
			login->cm.rdma_cm = true;
		} else {
			set_number(login, key, value);
		}
	}
	free(copy);
}

void login_build(const struct login *login, struct rawrc_connect *request)
{
	static const struct {
		u8 len, opcode, tag, iu_len, formats, flags, imm_offset, ids;
	} layouts[] = {
		{ 64, 0, 8, 16, 24, 26, 28, 32 },
		{ 56, 11, 0, 12, 8, 10, 48, 16 },	/* the RDMA CM's */
	}, *at;
	u8 *iu = request->private_data;

	*request = login->cm;
	if (login->verbatim)
		return;
	at = &layouts[request->rdma_cm];
	request->private_len = login->cut_to ?: at->len;
	iu[at->opcode] = login->opcode;
	iu[at->flags] = login->flags;
	put_be(iu, at->tag, 8, login->tag);
	put_be(iu, at->iu_len, 4, login->iu_len);
	put_be(iu, at->formats, 2, login->formats);
	put_be(iu, at->imm_offset, 2, login->imm_offset);
	put_be(iu, at->ids, 8, login->initiator[0]);
	put_be(iu, at->ids + 8, 8, login->initiator[1]);
	put_be(iu, at->ids + 16, 8, login->target[0]);
	put_be(iu, at->ids + 24, 8, login->target[1]);
}
