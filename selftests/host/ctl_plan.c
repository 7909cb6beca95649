// SPDX-License-Identifier: GPL-2.0
/*
 * Properties of plans between random configurations, on a mock of LIO.  The
 * seeds are fixed; SRPT_SEED moves them and SRPT_ROUNDS, or
 * SRPT_TEST_SCALE=full, runs more.
 */
#include <fcntl.h>
#include <signal.h>

#include "../ctl/faults.h"
#include "../ctl/mock_lio.h"
#include "file/file.h"
#include "plan/plan.h"
#include "plan/resolve.h"
#include "util/sys.h"
#include "kernel/tree.h"

#include "leaks.h"

#define DEFAULT_ROUNDS	25
#define FULL_ROUNDS	200
#define DISKS		4
#define LUNS		3

#define ONE_OF(...) ({					\
	const char *choices_[] = { __VA_ARGS__ };	\
							\
	choices_[pick(ARRAY_SIZE(choices_))];		\
})

static char root[] = "/tmp/ctl_plan.XXXXXX";
static unsigned int seed;
static const char *prefix;		/* of the disks' names; a new one renames them */

/* Each choice has a place, and a round changes only some, so that most objects survive. */
static unsigned int choices[512], place, state;

static unsigned int pick(unsigned int count)
{
	unsigned int *choice = &choices[place++ % ARRAY_SIZE(choices)];

	if (!*choice || rand_r(&state) % 6 == 0)
		*choice = rand_r(&state);
	return *choice % count;
}

static void add_backstore(char **text, unsigned int i, unsigned int rotation)
{
	bool ramdisk = !pick(3);
	unsigned int near = 1 + pick(2);

	str_append(text, "{ name = \"%s%u\"; size = %s; ", prefix, i, ONE_OF("1M", "1M", "2M"));
	if (ramdisk)
		str_append(text, "type = \"ramdisk\"; %s", ONE_OF("", "", "nullio = true;"));
	else
		str_append(text, "path = \"%s/file%u\"; %s", root, (i + rotation) % DISKS,
			   ONE_OF("", "", "buffered = true;"));
	str_append(text, "%s", ONE_OF("", "", "vendor_id = \"A\";", "block_size = 4096;"));
	str_append(text, "%s", ONE_OF("", "emulate_tpu = true;", "emulate_pr = false;"));
	if (pick(2))
		str_append(text, "serial = \"%u\";", i + 1);
	str_append(text, "alua_groups = ({ name = \"near\"; id = %u; %s },", near,
		   ONE_OF("", "state = \"standby\";", "access_type = \"none\";"));
	if (pick(2))
		str_append(text, "{ name = \"spare\"; id = %u; }", 3 - near);
	str_append(text, "); },\n");
}

static void add_mappings(char **text, const bool *luns, unsigned int rotation)
{
	str_append(text, " luns = (");
	for (unsigned int i = 0; i < LUNS; i++)
		if (pick(3) && luns[i])
			str_append(text, "{ lun = %u; as = %u; read_only = %s; },", i,
				   (i + rotation) % LUNS, ONE_OF("true", "false"));
	str_append(text, "); },\n");
}

/* They share one rotation, so that no two groups have different LUNs at one number. */
static void add_named(char **text, const bool *luns)
{
	static const char *const names[] = {
		"group = \"g0\";", "group = \"g1\";", "group = \"g2\"; except = \"n0\";",
		"host = \"n0\";", "host = \"198.51.100.1\"; label = \"n1\";",
	};
	unsigned int rotation = pick(2), first = place;

	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++) {
		place = first + 8 * i;
		if (pick(2)) {
			str_append(text, "{ %s", names[i]);
			add_mappings(text, luns, rotation);
		}
	}
}

static void add_roster(char **text)
{
	str_append(text, "groups = (\"g0\", \"g1\", \"g2\", %s);\n", ONE_OF("", "\"idle\""));
	str_append(text, "hosts = ({ name = \"n0\"; ports = (0x0011223344550c01, %s);",
		   ONE_OF("", "0x0011223344550c02", "0x0011223344550c03"));
	str_append(text, " groups = (%s); },", ONE_OF("", "\"g0\"", "\"g0\", \"g1\", \"g2\""));
	str_append(text, "{ name = \"n1\"; ports = (\"198.51.100.1\", %s);",
		   ONE_OF("", "{ host = 0x0011223344550d01; source = 0x0011223344550d01; }"));
	str_append(text, " groups = (%s); });\n", ONE_OF("", "\"g1\"", "\"g0\", \"g2\""));
}

static void add_target(char **text, const char *name, const bool *disks, bool named)
{
	static const char *const hosts[] = {
		"0x0011223344550b01", "0x00000000000000070011223344550b02", "192.0.2.0/24",
	};
	unsigned int first = place;
	bool luns[LUNS];

	str_append(text, "{ %s %s ", name, ONE_OF("", "", "enabled = false;"));
	str_append(text, "%s luns = (",
		   ONE_OF("", "queue_depth = 8;", "pkeys = (8001, 8002);", "drained = true;"));
	for (unsigned int i = 0; i < LUNS; i++) {
		unsigned int disk = pick(DISKS);
		const char *group = ONE_OF("", "alua_group = \"near\";");

		luns[i] = disks[disk];
		if (luns[i])
			str_append(text, "{ lun = %u; backstore = \"%s%u\"; %s },", i, prefix, disk,
				   group);
	}
	str_append(text, "); acls = (");
	for (unsigned int i = 0; i < ARRAY_SIZE(hosts); i++) {
		place = first + 16 * (i + 1);
		if (!pick(3))
			continue;
		str_append(text, "{ host = \"%s\"; %s", hosts[i], ONE_OF("", "label = \"h\";"));
		add_mappings(text, luns, pick(2));
	}
	place = first + 60;
	if (named)
		add_named(text, luns);
	str_append(text, "); },\n");
}

static char *next_file(void)
{
	static const char *const targets[] = {
		"id = 0x0011223344550a01;", "id = 0x0011223344550a01; tpg = \"tpgt_2\";",
		"label = \"named\";",
	};
	unsigned int rotation;
	bool disks[DISKS], named;
	char *text;

	place = 0;
	rotation = !pick(4);
	named = pick(3);
	prefix = ONE_OF("d", "e");
	text = xasprintf("version = 1; %s\nbackstores = (", ONE_OF("", "rdma_cm_port = 5555;"));
	for (unsigned int i = 0; i < DISKS; i++) {
		place = 16 * (i + 1);
		disks[i] = pick(4);
		if (disks[i])
			add_backstore(&text, i, rotation);
	}
	str_append(&text, ");\ntargets = (");
	for (unsigned int i = 0; i < ARRAY_SIZE(targets); i++) {
		place = 104 * (i + 1);
		if (pick(3))
			add_target(&text, targets[i], disks, named);
	}
	str_append(&text, ");\n");
	place = 432;
	if (named)
		add_roster(&text);
	return text;
}

static void expect_none(struct __test_metadata *_metadata, const struct strings *errors)
{
	ASSERT_FALSE(errors->count)
		TH_LOG("seed %u: %s", seed, errors->item[0]);
}

static void parse(struct __test_metadata *_metadata, struct model *model, const char *text)
{
	struct strings errors = {};

	file_parse(model, "f", text, strlen(text), &errors);
	expect_none(_metadata, &errors);
}

/* Returns how many steps the plan has.  Without @errors, it is not run. */
static size_t apply(struct __test_metadata *_metadata, const char *text, struct strings *errors)
{
	struct strings early = {};
	struct model live, wanted;
	struct plan plan;
	size_t steps;

	parse(_metadata, &wanted, text);
	tree_read(&live, &early);
	resolve_backstores(&wanted, &live, NULL, &early);
	plan_make(&plan, &live, &wanted, &early);
	expect_none(_metadata, &early);
	if (errors)
		plan_run(&plan, &live, NULL, errors);
	steps = plan.steps.count;
	plan_free(&plan);
	model_free(&wanted);
	model_free(&live);
	return steps;
}

/* What save writes is what the file says, and applying that again does nothing. */
static void expect_running(struct __test_metadata *_metadata, const char *text)
{
	__autofree char *expected = NULL;
	__autofree char *found = NULL;
	struct model live, saved, wanted;
	struct strings errors = {};

	tree_read(&live, &errors);
	expect_none(_metadata, &errors);
	resolve_for_saving(&saved, &live);
	/* The file does not give the IDs of its files. */
	vec_for_each(backstore, &saved.backstores)
		str_set(&backstore->device_id, NULL);
	parse(_metadata, &wanted, text);
	found = file_format(&saved);
	expected = file_format(&wanted);
	ASSERT_TRUE(str_eq(found, expected))
		TH_LOG("seed %u: found %s, expected %s", seed, found, expected);
	ASSERT_FALSE(apply(_metadata, found, NULL))
		TH_LOG("seed %u: steps are left", seed);
	model_free(&wanted);
	model_free(&saved);
	model_free(&live);
}

static void apply_fully(struct __test_metadata *_metadata, const char *text)
{
	struct strings errors = {};

	apply(_metadata, text, &errors);
	expect_none(_metadata, &errors);
	expect_running(_metadata, text);
}

FIXTURE(plan) {};

FIXTURE_SETUP(plan)
{
	ASSERT_NE(mkdtemp(root), NULL);
	sys_set_root(root);
	sys_make_dirs(CORE_DIR);
	sys_make_dirs(FABRIC_DIR);
	sys_make_dirs("/etc");
	for (unsigned int i = 0; i <= DISKS; i++) {
		__autofree char *path = i < DISKS ? sys_path("/file%u", i) :
						    sys_path("/etc/machine-id");

		close(open(path, O_WRONLY | O_CREAT, 0600));
	}
	ASSERT_EQ(sys_write("0123456789abcdef0123456789abcdef", "/etc/machine-id"), 0);
}

FIXTURE_TEARDOWN(plan)
{
	remove_tree(root);
	expect_no_leaks(_metadata);
}

static unsigned int setting(const char *name, unsigned int usual)
{
	const char *text = getenv(name);

	return text ? strtoul(text, NULL, 10) : usual;
}

typedef void round_fn(struct __test_metadata *_metadata, const char *from, const char *to,
		      unsigned int step);

/* Calls @round with the running file, the next, and a step of the plan between them. */
static void each_round(struct __test_metadata *_metadata, unsigned int first_seed, round_fn *round)
{
	__autofree char *from = xstrdup("version = 1;");
	const char *scale = getenv("SRPT_TEST_SCALE");
	unsigned int rounds = scale && str_eq(scale, "full") ? FULL_ROUNDS : DEFAULT_ROUNDS;

	seed = first_seed + setting("SRPT_SEED", 0);
	state = seed;
	for (unsigned int i = setting("SRPT_ROUNDS", rounds); i; i--) {
		__autofree char *to = next_file();
		size_t steps = apply(_metadata, to, NULL);

		if (steps)
			round(_metadata, from, to, 1 + rand_r(&state) % steps);
		apply_fully(_metadata, to);
		str_set(&from, to);
	}
	apply_fully(_metadata, "version = 1;");
}

static void fail_once(struct __test_metadata *_metadata, const char *from, const char *to,
		      unsigned int step)
{
	struct strings errors = {};

	fault_arm(FAULT_ERROR, step);
	apply(_metadata, to, &errors);
	/* Loading reservations writes nothing if there are none. */
	ASSERT_EQ(!errors.count, fault_is_pending());
	expect_running(_metadata, errors.count ? from : to);
	fault_arm(FAULT_ERROR, 0);
	strings_free(&errors);
}

TEST_F(plan, a_failed_plan_leaves_the_earlier_configuration)
{
	each_round(_metadata, 1, fail_once);
}

static void kill_once(struct __test_metadata *_metadata, const char *from, const char *to,
		      unsigned int step)
{
	struct strings errors = {};
	pid_t child = fork();
	int status;

	if (!child) {
		fault_arm(FAULT_KILL, step);
		apply(_metadata, to, &errors);
		_exit(errors.count || !fault_is_pending());
	}
	ASSERT_EQ(waitpid(child, &status, 0), child);
	ASSERT_TRUE(!status || WTERMSIG(status) == SIGKILL);
	if (step % 2)
		apply_fully(_metadata, from);
}

TEST_F(plan, a_killed_plan_is_completed_or_undone_by_the_next)
{
	each_round(_metadata, 2, kill_once);
}

#define NAMED_ID "0x00000000000000010000000000000002"

/* The mock's /dev/kmsg is a plain file. It gets @log_text just before the write to @log_file. */
static const char *log_text, *log_file;

static void log_during_step(const char *path)
{
	__autofree char *kmsg = sys_path("/dev/kmsg");
	FILE *stream = str_eq(basename(path), log_file) ? fopen(kmsg, "ae") : NULL;

	if (stream) {
		fputs(log_text, stream);
		fclose(stream);
	}
}

/* Returns the errors of a plan that fails at its fourth step, which writes queue_depth. */
static char *errors_with_log(struct __test_metadata *_metadata, const char *file, const char *text)
{
	struct strings errors = {};
	char *joined;

	log_file = file;
	log_text = text;
	fault_watch(log_during_step);
	fault_arm(FAULT_ERROR, 4);
	apply(_metadata, "version = 1; targets = ({ id = " NAMED_ID "; queue_depth = 8; });",
	      &errors);
	joined = strings_join(&errors, "\n");
	strings_free(&errors);
	ASSERT_NE(strstr(joined, "queue_depth = 8"), NULL);
	return joined;
}

TEST_F(plan, only_the_kernels_words_about_a_step_are_given_as_its_reason)
{
	static const char *const cases[][3] = {
		{ "ports", "4,1,1,-;EXT4-fs warning: before the step\n", NULL },
		{ "queue_depth", "4,1,1,-;ib_srpt: refused login from a host: no ACL\n", NULL },
		{ "queue_depth", "4,1,1,-;ib_srpt: 0x01/tpgt_1/attrib/label: refused\n", NULL },
		{ "queue_depth", "3,1,1,-;LIO or not\n", "maybe not about it: LIO or not" },
		{ "queue_depth",
		  "4,1,1,-;ib_srpt: " NAMED_ID "/tpgt_1/attrib/queue_depth: no\n3,2,2,-;other\n",
		  "the kernel said: ib_srpt: " NAMED_ID },
	};
	__autofree char *kmsg = sys_path("/dev/kmsg");

	sys_make_dirs("/dev");
	close(open(kmsg, O_WRONLY | O_CREAT, 0600));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		__autofree char *errors = errors_with_log(_metadata, cases[i][0], cases[i][1]);

		EXPECT_EQ(!!strstr(errors, cases[i][2] ?: "the kernel"), !!cases[i][2])
			TH_LOG("case %zu: %s", i, errors);
	}
}

TEST_HARNESS_MAIN
