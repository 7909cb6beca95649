// SPDX-License-Identifier: GPL-2.0
/* The configuration file: what it understands, and what it says of mistakes. */
#include "file/file.h"
#include "model/ident.h"
#include "util/sys.h"

#include "leaks.h"

#define DISK		"backstores = ({ name = \"a\"; path = \"/dev/a\"; });\n"
#define TARGET(text)	"targets = ({ id = \"0x0011223344550a01\"; " text " });\n"
#define WEB		"hosts = ({ name = \"web\"; ports = 0x0011223344550b01; });\n"
#define V1		"version = 1;\n"

FIXTURE(file) {};

/* The derived identifiers in selftests/fixtures are this machine's. */
FIXTURE_SETUP(file)
{
	sys_set_root("selftests/fixtures/machine");
}

FIXTURE_TEARDOWN(file)
{
	expect_no_leaks(_metadata);
}

static char *understand_bytes(const char *data, size_t len)
{
	struct strings errors = {};
	struct model model;
	char *text;

	text = file_parse(&model, "f", data, len, &errors) ? strings_join(&errors, "\n") :
							     file_format(&model);
	strings_free(&errors);
	model_free(&model);
	return text;
}

/* The file as save would write it, or else its errors. */
static char *understand(const char *text)
{
	return understand_bytes(text, strlen(text));
}

static void expect_part(struct __test_metadata *_metadata, const char *text, const char *part)
{
	__autofree char *found = understand(text);

	ASSERT_NE(strstr(found, part), NULL)
		TH_LOG("no '%s' in: %s", part, found);
}

static char *fixture(struct __test_metadata *_metadata, const char *suffix)
{
	char *text = sys_read("/../srpt-ng.conf.v1%s", suffix);

	ASSERT_NE(text, NULL);
	str_append(&text, "\n");
	return text;
}

static char *replace(struct __test_metadata *_metadata, const char *text, const char *old,
		     const char *new)
{
	char *result = NULL;

	for (const char *next; (next = strstr(text, old)); text = next + strlen(old))
		str_append(&result, "%.*s%s", (int)(next - text), text, new);
	ASSERT_NE(result, NULL)
		TH_LOG("no '%s' to replace", old);
	str_append(&result, "%s", text);
	return result;
}

/* This also pins the derived serials and IDs, which initiators remember. */
TEST_F(file, version_1_keeps_its_meaning)
{
	__autofree char *text = fixture(_metadata, "");
	__autofree char *printed = fixture(_metadata, ".printed");
	__autofree char *found = understand(text);
	__autofree char *again = understand(printed);

	ASSERT_STREQ(found, again);
	ASSERT_STREQ(strchr(found, '\n'), strchr(printed, '\n'));
}

TEST_F(file, spelling_does_not_matter)
{
	static const char *const changes[][2] = {
		{ "\n", "\r\n" },
		{ "\n", "\r" },
		{ "\n", "\r\r\n" },
		{ "\n", " \t\n\n" },
		{ "# A conf", "\xef\xbb\xbf# A conf" },
		{ " }\n);", " },\n);" },
		{ "\"scratch\";\n  }\n);\n", "\"scratch\";\n  }\n); # no last newline" },
		{ " = ", ":" },
		{ " = ", "\xc2\xa0= /* so */ " },
		{ "0x0011223344550a01", "\"0X0011223344550A01\"" },
		{ "0x0011223344550a01", "0x0011223344550a01L" },
		{ "0x0011223344550a01", "0011:2233:4455:0a01" },
		{ "0x0011223344550a01", "00:11:22:33:44:55:0A:01" },
		{ "0x0011223344550a01", "0011223344550a01" },
		{ "0x0011223344550a01", "\"fe80:0000:0000:0000:0011:2233:4455:0a01\"" },
		{ "0x0011223344550a01", "\"ib.fe800000000000000011223344550a01\"" },
		{ "\"fe80::11:2233:4455:b01\"", "0x0011223344550B01" },
		{ "\"192.0.2.0/24\"", "192.0.2.77/24" },
		{ "2001:db8::", "2001:0DB8:0::" },
		{ "size = 1G", "size = 1073741824" },
		{ "size = 1G", "size = \"1024 mb\"" },
		{ "size = 2M", "size = 2048KiB" },
		{ "true", "TRUE" },
		{ "true", "\"yes\"" },
		{ "false", "0" },
	};
	__autofree char *text = fixture(_metadata, "");
	__autofree char *clean = understand(text);

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		__autofree char *changed = replace(_metadata, text, changes[i][0], changes[i][1]);
		__autofree char *found = understand(changed);

		ASSERT_TRUE(str_eq(found, clean))
			TH_LOG("with '%s': %s", changes[i][1], found);
	}
}

TEST_F(file, utf16_is_read)
{
	static const char text[] = V1 DISK;
	__autofree char *clean = understand(text);

	for (int big = 0; big < 2; big++) {
		char wide[2 * sizeof(text)] = {};
		__autofree char *found = NULL;

		wide[big] = '\xff';
		wide[!big] = '\xfe';
		for (size_t i = 0; text[i]; i++)
			wide[2 + 2 * i + big] = text[i];
		found = understand_bytes(wide, sizeof(wide));
		ASSERT_STREQ(found, clean);
	}
}

TEST_F(file, bare_numbers_keep_all_their_bits)
{
	expect_part(_metadata, V1 TARGET("service_id = 0x1122334455667788;"),
		    "\"0x1122334455667788\"");
	expect_part(_metadata, V1 TARGET("acls = (0011223344556677);"),
		    "host = \"0x0011223344556677\"");
	expect_part(_metadata,
		    V1 "backstores = ({ name = \"a\"; type = \"ramdisk\"; size = 10737418240; });",
		    "size = \"10G\"");
	expect_part(_metadata, V1 TARGET("queue_depth = 4294967360;"),
		    "\"4294967360\" is not valid");
	expect_part(_metadata, "version = 4294967297;",
		    "f:1: version: \"4294967297\" is not valid");
}

TEST_F(file, mistakes_get_file_line_and_fix)
{
	static const char *const cases[][2] = {
		{ "", "f:1: no format version; start the file with: version = 1;" },
		{ "\nversion = 2;", "f:2: this srptctl reads only format version 1; upgrade it" },
		{ V1 "target = ();",
		  "f:2: the top level has no key \"target\"; did you mean \"targets\"?" },
		{ V1 "\r\nversion = 1;", "f:3: this key is given twice; remove one" },
		{ V1 "targets = (\n{", "f:3: the file ends inside brackets" },
		{ V1 "/* targets\n", "f:2: this comment is never closed" },
		{ V1 "@include \"other\"", "f:2: @include is not supported" },
		{ V1 "targets = ({ label = store; });",
		  "f:2: syntax error; write key = \"value\";" },
		{ V1 "targets = ({ label = “a”; });",
		  "f:2: unexpected \"“a”\"; put text between straight" },
		{ V1 "targets = ({ label = \"a; });", "f:2: a string has no closing quote" },
		{ V1 "targets = ({});", "f:2: a target needs an \"id\" or a \"label\"" },
		{ V1 "targets = ({ label = \"a\"; },\n{ label = \"a\"; });",
		  "f:3: this target is also on line 2" },
		{ V1 "backstores = ({ name = \"a\"; },\n{ name = \"a\"; });",
		  "f:3: backstore \"a\" is also on line 2" },
		{ V1 "backstores = ({ name = \"a\"; path = \"a.img\"; });",
		  "f:2: backstore \"a\": path \"a.img\" is relative" },
		{ V1 "backstores = ({ name = \"a\"; path = \"/a,fd_dev_name=/b\"; });",
		  "f:2: backstore \"a\": LIO cannot take a path with a comma" },
		{ V1 "backstores = ({ name = \"../a\"; path = \"/a\"; });",
		  "f:2: backstore \"../a\": bad name" },
		{ V1 "backstores = ({ name = \"a\"; type = \"ramdisk\"; size = 10; });",
		  "f:2: backstore \"a\": 10 bytes is less than a block; add a unit" },
		{ V1 "backstores = ({ name = \"a\"; type = \"ramdisk\"; size = 1.024G; });",
		  "f:2: size: \"1.024G\" is not valid" },
		{ V1 "backstores = ({ name = \"a\"; path = \"/a\"; serial = \"x1\"; },\n"
		  "{ name = \"b\"; path = \"/b\"; serial = \"y1\"; });",
		  "f:3: backstore \"b\": initiators would take it for \"a\"" },
		{ V1 DISK TARGET("luns = (\"b\");"),
		  "f:3: LUN 0: no backstore \"b\"; choose from a" },
		{ V1 DISK TARGET("luns = (\"a\",\n{ lun = 0; backstore = \"a\"; });"),
		  "f:4: LUN 0 is also on line 3" },
		{ V1 DISK TARGET("luns = ({ backstore = \"a\"; alua_group = \"far\"; });"),
		  "f:3: LUN 0: backstore \"a\" has no ALUA group \"far\"" },
		{ V1 TARGET("acls = (\"0x11223344550b01\");"),
		  "f:2: acls: \"0x11223344550b01\" is not valid; expected a port GUID" },
		{ V1 TARGET("acls = (\"192.0.2.2\" \"192.0.2.3\");"), "f:2: two values in a row" },
		{ V1 TARGET("acls = (0x0011223344550b01,\n\"fe80::11:2233:4455:b01\");"),
		  "f:3: this host is also on line 2" },
		{ V1 TARGET("acls = ({ host = \"192.0.2.2\"; luns = (3); });"),
		  "f:2: this target has no LUN 3" },
		{ V1 TARGET("acls = ({ host = \"192.0.2.2\"; readonly = true; });"),
		  "did you mean \"read_only\"?" },
		{ V1 WEB TARGET("acls = \"wbe\";"),
		  "f:3: no host or group is called \"wbe\"; did you mean \"web\"?" },
		{ V1 WEB "groups = ({ name = \"g\"; hosts = \"db\"; });",
		  "f:3: the list \"hosts\" has no \"db\"" },
		{ V1 "hosts = ({ name = \"a\"; ports = 192.0.2.2; groups = \"g\"; });",
		  "f:2: the list \"groups\" has no \"g\"" },
		{ V1 "hosts = ({ name = \"a\"; ports = 192.0.2.2; },\n"
		  "{ name = \"b\"; ports = 192.0.2.2; });", "f:3: this port is also on line 2" },
		{ V1 "hosts = ({ name = \"a\"; ports = 192.0.2.2; },\n"
		  "{ name = \"a\"; ports = 192.0.2.3; });", "f:3: host \"a\" is also on line 2" },
		{ V1 "hosts = ({ name = \"a\"; ports = (); });", "f:2: host \"a\" has no port" },
		{ V1 WEB "groups = \"web\";", "f:2: \"web\" is a group, on line 3" },
		{ V1 "groups = \"4u\";", "f:2: groups: \"4u\" is not valid; expected a letter" },
		{ V1 WEB TARGET("acls = (\"web\",\n0x0011223344550b01);"),
		  "f:4: this host is also on line 3" },
		{ V1 TARGET("acls = " GROUP_ID_PREFIX "0000000000000001;"), "reserved for groups" },
		{ V1 WEB DISK "groups = ({ name = \"g\"; hosts = \"web\"; });\n"
		  TARGET("luns = (\"a\", \"a\"); acls = (\"g\",\n"
			 "{ host = \"web\"; luns = { lun = 1; as = 0; }; });"),
		  "f:5: host \"web\" has another LUN 0 than group \"g\", from line 6" },
		{ V1 TARGET("pkeys = ();"), "f:2: pkeys: \"\" is not valid" },
		{ V1 TARGET("portals = \"192.0.2.1\";"),
		  "f:2: portals: \"192.0.2.1\" is not valid" },
		{ V1 TARGET("srp_sq_size = 15;"), "expected a number from 16 to 65535" },
		{ V1 TARGET("srp_max_rsp_size = 39;"), "expected a number from 40 to 1024" },
		{ V1 TARGET("srp_max_rdma_size = 4096;"), "expected a number from 65536 to" },
		{ V1 TARGET("label = \"a\\nb\";"), "expected at most 63 bytes of printable UTF-8" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect_part(_metadata, cases[i][0], cases[i][1]);
}

TEST_F(file, values_follow_the_drivers_rules)
{
	static const char *const cases[][2] = {
		{ V1 TARGET("acls = ({ host = 0x0011223344550b01; source = 0.0.0.0; });"),
		  "f:2: source: \"0.0.0.0\" is not valid" },
		{ V1 TARGET("acls = (\"224.0.0.1\");"), "f:2: acls: \"224.0.0.1\" is not valid" },
		{ V1 TARGET("service_id = 0x0200000000000001;"), "which the CMs reserve" },
		{ V1 TARGET("service_id = 0;"), "which the CMs reserve" },
		{ V1 TARGET("ports = 0x0000000000000000;"), "f:2: ports: " },
		{ V1 TARGET("label = \"a\\xc2\\x85\";"), "label = \"a\\xc2\\x85\";" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect_part(_metadata, cases[i][0], cases[i][1]);
}

/* Returns @head, then @item with each number from @count down to 1, then @tail. */
static char *repeat(const char *head, const char *item, unsigned int count, const char *tail)
{
	struct strings parts = {};
	char *text;

	strings_add(&parts, head);
	for (; count; count--)
		*vec_push(&parts) = xasprintf(item, count);
	strings_add(&parts, tail);
	text = strings_join(&parts, "");
	strings_free(&parts);
	return text;
}

TEST_F(file, named_targets_stop_where_discovery_does)
{
	const char *head = V1 "targets = (", *other_guid = "{ id = 0x0000000000000001%016x; },";
	__autofree char *most = repeat(head, "{ label = \"t%u\"; },", 255, ");");
	__autofree char *more = repeat(head, "{ label = \"t%u\"; },", 256, ");");
	__autofree char *most_guids = repeat(head, other_guid, 254, ");");
	__autofree char *more_guids = repeat(head, other_guid, 255, ");");

	expect_part(_metadata, most, "# SRP targets");
	expect_part(_metadata, more, "more than 255 named targets");
	expect_part(_metadata, most_guids, "# SRP targets");
	expect_part(_metadata, more_guids, "more than 254 ioc_guids");
}

TEST_F(file, a_file_past_a_limit_is_refused)
{
	__autofree char *keys = repeat(V1, "key%u = 1;", 100000, "");
	__autofree char *items = repeat(V1 "backstores = (", "{ name = \"d%u\"; },", 16385, ");");
	__autofree char *list = repeat("(", "1,", 16384, "),");
	__autofree char *lists = repeat(V1 "targets = (", list, 64, ");");
	__autofree char *errors = repeat(V1 "targets = ({ label = \"a\"; luns = (",
					 "\"d%u\",", 16384,
					 "); });");
	__autofree char *found = understand(errors);

	expect_part(_metadata, keys, "f:2: this group has more than 128 keys");
	expect_part(_metadata, items, "f:2: this list has more than 16384 items");
	expect_part(_metadata, lists, "more than 1048576 keys and list items");
	EXPECT_NE(strstr(found, "LUN 99: no backstore"), NULL);
	EXPECT_EQ(strstr(found, "LUN 100: no backstore"), NULL);
	EXPECT_NE(strstr(found, "too many errors"), NULL);
}

TEST_F(file, hosts_and_groups_stop_at_their_limits)
{
	const char *host = "{ name = \"h%1$u\"; ports = 0x00112233%1$08x; groups = \"g\"; },";
	__autofree char *more = repeat(V1 "groups = \"g\"; hosts = (", host, 4097, ");");
	__autofree char *groups = repeat(V1 "groups = (", "\"g%u\",", 1025, ");");
	__autofree char *head = repeat(V1 DISK "groups = \"g\"; hosts = (", host, 64,
				       "); targets = ({ label = \"t\"; acls = \"g\"; luns = (");
	__autofree char *luns = repeat(head, "\"a\",", 16384, "); });");

	expect_part(_metadata, more, "more than 4096 ports");
	expect_part(_metadata, groups, "more than 1024 groups");
	expect_part(_metadata, luns, "more than 1048576 LUNs in all");
}

/* A host's own item decides its access. Among its groups, one that may write wins. */
TEST_F(file, a_member_gets_what_its_groups_and_its_own_item_give)
{
	__autofree char *text = fixture(_metadata, ".hosts");
	static const struct {
		const char *port, *luns;
	} cases[] = {
		{ "0b01", "luns = ( 0, 1 );" },
		{ "0b02", "luns = ( 0, 1 );" },
		{ "0b03", "luns = ( { lun = 0; read_only = true; }, 1, { lun = 2; as = 7; } );" },
		{ "0b04", "luns = ( { lun = 0; read_only = true; } );" },
	};
	struct strings errors = {};
	struct model model;

	ASSERT_EQ(file_parse(&model, "f", text, strlen(text), &errors), 0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		__autofree char *id = xasprintf("0x%016x001122334455%s", 0, cases[i].port);
		__autofree char *luns = file_format_mappings(acl_find(model.targets.item, id));

		EXPECT_STREQ(luns, cases[i].luns);
	}
	EXPECT_EQ(model.targets.item->acls.count, 5U);
	model_free(&model);
}

TEST_F(file, one_pass_finds_every_mistake)
{
	const char *text = V1 "colour = 1;\n" TARGET("queue_depth = 1;\nluns = (\"a\");");

	expect_part(_metadata, text, "f:2: ");
	expect_part(_metadata, text, "f:3: queue_depth");
	expect_part(_metadata, text, "f:4: LUN 0");
}

TEST_F(file, a_file_cut_short_never_drops_part_of_a_list)
{
	__autofree char *text = fixture(_metadata, "");

	for (size_t len = strstr(text, "targets = (") + 1 - text; len < strlen(text) - 2; len++) {
		__autofree char *found = understand_bytes(text, len);

		ASSERT_NE(str_after(found, "f:"), NULL)
			TH_LOG("%zu bytes were taken", len);
	}
}

TEST_F(file, paths_stay_text)
{
	static const char text[] =
		V1 "backstores = ({ name = \"a\"; path = \"/a \\\"b\\\"; #\\\\ /* \\xff\\t\"; });";
	__autofree char *printed = understand(text);
	struct strings errors = {};
	struct model model;

	ASSERT_EQ(file_parse(&model, "f", printed, strlen(printed), &errors), 0);
	ASSERT_STREQ(model.backstores.item[0].path, "/a \"b\"; #\\ /* \xff\t");
	model_free(&model);
}

TEST_HARNESS_MAIN
