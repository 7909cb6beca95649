// SPDX-License-Identifier: GPL-2.0
/*
 * Whatever an administrator does without --force, no host is shown another disk at
 * a LUN number that it knew. This runs srptctl on a mock of LIO with random verbs,
 * edits, saves and restarts. It knows a disk by a mark in its file, and finds what
 * each host sees in the mock's configfs, so it shares no logic with srptctl.
 *
 * The seeds are fixed; SRPT_SEED moves them, and SRPT_TEST_SCALE=full runs more.
 * SRPTCTL may name another build.
 */
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>

#include "../ctl/mock_lio.h"
#include "util/sys.h"

#include "leaks.h"

#define RUNS		4
#define FULL_RUNS	60
#define STEPS		60
#define FILES		4
#define MACHINES	3
#define NUMBERS		(STEPS + FILES)
#define TARGET		"0xfe800000000000000011223344550a01"
#define SUBNET		"192.0.2.0/24"

#define ONE_OF(...) ({					\
	const char *choices_[] = { __VA_ARGS__ };	\
							\
	choices_[pick(ARRAY_SIZE(choices_))];		\
})

/*
 * Two of the files have one name. The first machine may be the host "web", and get
 * another address. The last comes in only through the subnet.
 */
static const char *const files[FILES] = { "a", "b", "c", "x/a" };
static char machines[MACHINES][sizeof("192.0.2.255")] = { "", "192.0.2.3", "192.0.2.4" };

static char root[] = "/tmp/ctl_numbers.XXXXXX";
static char *program, *diary;
static unsigned int state, last_mark, refusals, sightings, replacements;
static int exit_code;
static unsigned int known[MACHINES][NUMBERS];	/* the mark of each disk, or 0 */

static unsigned int pick(unsigned int count)
{
	return rand_r(&state) % count;
}

static void put(const char *path, const char *text)
{
	FILE *stream = fopen(path, "we");

	if (!stream || fputs(text, stream) == EOF || fclose(stream))
		abort();
}

static char *get(const char *dir, const char *file)
{
	return sys_read("%s/%s", dir + strlen(root), file);
}

/* Puts a disk that never was before at @path. */
static void make_disk(const char *path)
{
	__autofree char *mark = xasprintf("%u", ++last_mark);

	put("new", mark);
	if (truncate("new", 1024) || rename("new", path))
		abort();
	str_append(&diary, "(disk %s is now %s)\n", mark, path);
}

static __printf(1, 2) void srptctl(const char *fmt, ...)
{
	posix_spawn_file_actions_t actions;
	__autofree char *output = NULL;
	__autofree char *line = NULL;
	struct strings words = {};
	va_list ap;
	pid_t child;
	int status;

	va_start(ap, fmt);
	line = xvasprintf(fmt, ap);
	va_end(ap);
	strings_add(&words, program);
	strings_split(&words, line, " ");
	vec_push(&words);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, 1, "output", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	posix_spawn_file_actions_adddup2(&actions, 1, 2);
	if (posix_spawn(&child, program, &actions, NULL, words.item, environ) ||
	    waitpid(child, &status, 0) < 0)
		abort();
	output = sys_read("/output");
	if (!WIFEXITED(status) || WEXITSTATUS(status) > 3) {
		printf("# srptctl %s crashed: %s\n", line, output);
		abort();
	}
	exit_code = WEXITSTATUS(status);
	refusals += !!strstr(output, "has had");
	str_append(&diary, "srptctl %s: %d\n", line, WEXITSTATUS(status));
	posix_spawn_file_actions_destroy(&actions);
	strings_free(&words);
}

/* The mock opens no file, so the mark is noted in the backstore's folder when that is new. */
static unsigned int mark_of(const char *backstore)
{
	__autofree char *note = xasprintf("%s/mark", backstore);
	__autofree char *path = get(backstore, "udev_path");
	__autofree char *mark = get(backstore, "mark") ?: sys_read("%s", path + strlen(root));

	put(note, mark);
	return strtoul(mark, NULL, 10);
}

/* As in the driver, an address's own ACL comes before the subnet's. It is "" if none fits. */
static char *acl_of(const char *machine)
{
	char *best = xstrdup("");
	glob_t acls;

	glob("sys/kernel/config/target/srpt/" TARGET "/tpgt_1/acls/*", 0, NULL, &acls);
	for (size_t i = 0; i < acls.gl_pathc; i++) {
		__autofree char *source = sys_read("/%s/attrib/source", acls.gl_pathv[i]);

		if (str_eq(source, machine) || (!*best && str_eq(source, SUBNET)))
			str_set(&best, acls.gl_pathv[i]);
	}
	globfree(&acls);
	return best;
}

static void look_as(struct __test_metadata *_metadata, unsigned int machine)
{
	__autofree char *acl = acl_of(machines[machine]);
	__autofree char *pattern = xasprintf("%s/lun_*/lun/backstore", acl);
	glob_t links;

	glob(pattern, 0, NULL, &links);
	for (size_t i = 0; i < links.gl_pathc; i++) {
		unsigned long number = strtoul(strrchr(links.gl_pathv[i], '_') + 1, NULL, 10);
		__autofree char *backstore = realpath(links.gl_pathv[i], NULL);
		unsigned int mark = mark_of(backstore);

		ASSERT_LT(number, NUMBERS);
		sightings += !known[machine][number];
		ASSERT_TRUE(!known[machine][number] || known[machine][number] == mark)
			TH_LOG("%s knew disk %u as LUN %lu, and sees disk %u, after:\n%s",
			       machines[machine], known[machine][number], number, mark, diary);
		known[machine][number] = mark;
	}
	globfree(&links);
}

static void look(struct __test_metadata *_metadata)
{
	glob_t backstores;

	glob("sys/kernel/config/target/core/*/*", 0, NULL, &backstores);
	for (size_t i = 0; i < backstores.gl_pathc; i++) {
		__autofree char *dir = realpath(backstores.gl_pathv[i], NULL);

		mark_of(dir);
	}
	globfree(&backstores);
	for (unsigned int machine = 0; machine < MACHINES; machine++)
		look_as(_metadata, machine);
}

/* A file as people write it: the numbers are places in a list, and the names are arbitrary. */
static void write_by_hand(void)
{
	__autofree char *text = xstrdup("version = 1; backstores = (");
	__autofree char *luns = xstrdup("");
	unsigned int first = pick(FILES), count = 1 + pick(3);

	for (unsigned int i = 0; i < count; i++) {
		str_append(&text, "{ name = \"%c\"; path = \"%s/%s\"; },", 'a' + i, root,
			   files[(first + i) % FILES]);
		str_append(&luns, "\"%c\",", 'a' + i);
	}
	str_append(&text, "); targets = ({ id = " TARGET "; luns = (%s);", luns);
	str_append(&text, " acls = \"%s\"; });\n",
		   ONE_OF(machines[0], machines[1], SUBNET));
	put("etc/srpt-ng.conf", text);
	str_append(&diary, "%s", text);
}

static void change_files(void)
{
	const char *file = files[pick(FILES)];

	if (pick(2))
		make_disk(file);
	else if (!rename(file, "away") || !rename("away", file))
		str_append(&diary, "(%s is hidden, or is what was hidden)\n", file);
}

static void replace_adapter(const char *save)
{
	unsigned int next = 10 + replacements % 200;

	srptctl("host add web %s", machines[0]);
	if (!exit_code)
		srptctl("host set web ports=192.0.2.%u %s", next, save);
	if (exit_code)
		return;
	snprintf(machines[0], sizeof(machines[0]), "192.0.2.%u", next);
	replacements++;
}

static void act_on_group(const char *file, const char *name, const char *save)
{
	switch (pick(6)) {
	case 0 ... 1:
		srptctl("group add pool");
		return srptctl("export %s --port " TARGET " --allow pool %s", file, save);
	case 2:
		srptctl("group add pool");
		return srptctl("host add web %s --group pool %s", machines[0], save);
	case 3:
		return srptctl("group remove pool %s %s", ONE_OF("", "web"), save);
	case 4:
		return srptctl("lun map all pool %s --as %u %s", name, pick(4), save);
	default:
		return replace_adapter(save);
	}
}

static void act(void)
{
	const char *host = ONE_OF(machines[0], machines[0], machines[1], SUBNET);
	const char *name = ONE_OF("a", "b", "c"), *save = ONE_OF("", "--save");
	const char *file = files[pick(FILES)];

	switch (pick(21)) {
	case 20:
		return srptctl("backstore rename %s %s %s", name, ONE_OF("a", "b", "c"), save);
	case 16 ... 19:
		return act_on_group(file, name, save);
	case 0 ... 3:
		return srptctl("export %s --port " TARGET " --allow %s %s", file, host, save);
	case 4 ... 5:
		return srptctl("unexport %s %s", name, save);
	case 6:
		return srptctl("acl add all %s --lun %s %s", host, name, save);
	case 7:
		return srptctl("acl remove all %s %s", host, save);
	case 8 ... 9:
		return srptctl("lun map all %s %s --as %u %s", host, name, pick(4), save);
	case 10:
		srptctl("lun remove all %s", name);
		return srptctl("lun add all %s --host %s %s", name, host,
			       ONE_OF("", "--lun 0", "--lun 1"));
	case 11:
		return srptctl("%s",
			       ONE_OF("save", "save --force", "clear --yes", "target remove all"));
	case 12:
		return change_files();
	case 13:
		write_by_hand();
		return srptctl("apply %s", ONE_OF("", "--skip-missing"));
	default:
		srptctl("clear --yes");
		remove_tree("run");
		return srptctl("apply --skip-missing");
	}
}

static void new_machine(void)
{
	remove_tree(root);
	sys_make_dirs("/etc");
	sys_make_dirs("/x");
	sys_make_dirs("/sys/module/ib_srpt");
	sys_make_dirs(CORE_DIR);
	sys_make_dirs(PROC_DIR);
	if (chdir(root))
		abort();
	put("etc/machine-id", "0123456789abcdef0123456789abcdef");
	put("sys/module/ib_srpt/version", SRPT_VERSION);
	strcpy(machines[0], "192.0.2.2");
	memset(known, 0, sizeof(known));
	str_set(&diary, "");
	for (size_t i = 0; i < FILES; i++)
		make_disk(files[i]);
}

FIXTURE(numbers) {};

FIXTURE_SETUP(numbers)
{
	program = realpath(getenv("SRPTCTL") ?: "build/ctl/srptctl", NULL);
	ASSERT_NE(program, NULL);
	ASSERT_NE(mkdtemp(root), NULL);
	sys_set_root(root);
	setenv("SRPTCTL_ROOT", root, true);
	/* Looking for leaks would double the time; the other tests of the verbs do it. */
	setenv("ASAN_OPTIONS", "exitcode=99:detect_leaks=0", true);
	setenv("UBSAN_OPTIONS", "exitcode=99", true);
}

FIXTURE_TEARDOWN(numbers)
{
	remove_tree(root);
	free(program);
	free(diary);
	expect_no_leaks(_metadata);
}

TEST_F_TIMEOUT(numbers, no_host_sees_another_disk_at_a_number_that_it_knew, 600)
{
	unsigned int runs = str_eq(getenv("SRPT_TEST_SCALE"), "full") ? FULL_RUNS : RUNS;
	unsigned int first = strtoul(getenv("SRPT_SEED") ?: "0", NULL, 10);

	for (unsigned int run = 0; run < runs; run++) {
		state = first + run;
		new_machine();
		str_append(&diary, "(seed %u)\n", state);
		for (unsigned int step = 0; step < STEPS; step++) {
			act();
			look(_metadata);
		}
	}
	/* A srptctl that refused everything, or was never tempted, would prove nothing. */
	TH_LOG("hosts learned %u numbers, and %u changes were refused for one", sightings,
	       refusals);
	EXPECT_GE(sightings, 5 * runs);
	EXPECT_GE(refusals, runs);
	EXPECT_GE(replacements, 1U);
}

TEST_HARNESS_MAIN
