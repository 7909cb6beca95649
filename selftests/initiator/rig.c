// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/dm-ioctl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "rig.h"

#define STALL "/sys/kernel/debug/swib/swib0/stall"

static struct channel channels[320];
static size_t nr_channels;

u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void rig_pause(u64 began, const char *what)
{
	u64 waited = now_ms() - began;

	REQUIRE(waited < PATIENCE_MS, "still not true: %s", what);
	usleep(waited < 200 ? 5000 : 100000);
}

const char *rig_env(const char *name)
{
	const char *value = getenv(name);

	REQUIRE(value, "%s is not set; run this from a test in selftests/guest", name);
	return value;
}

bool rig_old_lio(void)
{
	return !strcmp(rig_env("SRPT_KERNEL"), "5.10");
}

void rig_put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	REQUIRE(fd >= 0 && write(fd, text, strlen(text)) > 0, "writing %s to %s: %m", text, path);
	close(fd);
}

char *rig_get(const char *path)
{
	static char text[256 * KIB];
	int fd = open(path, O_RDONLY);
	size_t len = 0;
	ssize_t got;

	REQUIRE(fd >= 0, "%s: %m", path);
	while ((got = read(fd, text + len, sizeof(text) - 1 - len)) > 0)
		len += got;
	REQUIRE(!got && len < sizeof(text) - 1, "cannot read all of %s", path);
	close(fd);
	text[len] = 0;
	return text;
}

/* A case runs in a process of its own, so what it changed is noted in a file. */
#define UNDO "/run/tmp/rig-undo"

void rig_attrib(const char *name, unsigned int value)
{
	FILE *undo = fopen(UNDO, "a");
	char path[256], text[16];

	REQUIRE(undo, UNDO ": %m");
	snprintf(path, sizeof(path), "%s/attrib/%s", rig_env("TPG"), name);
	fprintf(undo, "%s %s", path, rig_get(path));
	fclose(undo);
	snprintf(text, sizeof(text), "%u", value);
	rig_put(path, text);
}

static void restore_attribs(FILE *undo)
{
	char path[256], text[16];

	if (fscanf(undo, "%255s %15s", path, text) != 2)
		return;
	restore_attribs(undo);
	rig_put(path, text);
}

void rig_map(const char *tpg, enum host host, unsigned int number, unsigned int lun)
{
	char link[256], target[256];

	snprintf(link, sizeof(link), "%s/acls/0x%016x%016lx/lun_%u/lun", rig_env(tpg), host,
		 rig_login(host).initiator[1], number);
	snprintf(target, sizeof(target), "%s/lun/lun_%u", rig_env(tpg), lun);
	REQUIRE(!unlink(link) && !symlink(target, link), "%s: %m", link);
}

void rig_stall(bool stalled)
{
	rig_put(STALL, stalled ? "rdma" : "none");
}

void rig_log_misuse(bool logged)
{
	rig_put("/sys/kernel/debug/swib/log_misuse", logged ? "1" : "0");
}

void rig_gate(bool closed)
{
	struct dm_ioctl request = {
		.version = { DM_VERSION_MAJOR },
		.data_size = sizeof(request),
		.flags = closed ? DM_SUSPEND_FLAG | DM_SKIP_LOCKFS_FLAG : 0,
		.name = "gate",
	};
	int fd = open("/dev/mapper/control", O_RDWR);

	REQUIRE(fd >= 0 && !ioctl(fd, DM_DEV_SUSPEND, &request), "working the gate: %m");
	close(fd);
}

unsigned int rig_at_gate(void)
{
	char path[64], *writes;
	unsigned int reads;

	snprintf(path, sizeof(path), "/sys/block%s/inflight", strrchr(rig_env("GATED"), '/'));
	reads = strtoul(rig_get(path), &writes, 10);
	return reads + strtoul(writes, NULL, 10);
}

static char *get_list(const char *list)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/driver/ib_srpt/%s", list);
	return rig_get(path);
}

u64 rig_sum(const char *list, const char *key, const char *filter)
{
	char *rest = get_list(list), *line, word[32];
	int len = snprintf(word, sizeof(word), " %s=", key);
	u64 sum = 0;

	while ((line = strsep(&rest, "\n")) && *line) {
		const char *found = strstr(line, word);

		REQUIRE(found, "no %s in %s", key, line);
		if (strstr(line, filter))
			sum += strtoull(found + len, NULL, 10);
	}
	return sum;
}

void rig_begin(void)
{
	FILE *undo = fopen(UNDO, "r");

	if (!access(STALL, W_OK))
		rig_stall(false);
	rig_gate(false);
	UNTIL(!*get_list("channels"));
	if (undo) {
		restore_attribs(undo);
		fclose(undo);
		unlink(UNDO);
	}
}

void rig_end(void)
{
	while (nr_channels)
		channel_close(&channels[--nr_channels]);
	rig_begin();
}

struct login rig_login(enum host host)
{
	static struct login known;

	if (!known.iu_len) {
		login_init(&known);
		login_parse(&known, rig_env("SRP_PATH"));
	}
	known.initiator[0] = host;
	return known;
}

struct channel *rig_request(const struct login *login)
{
	struct channel *ch = channels;

	while (ch < channels + nr_channels && ch->fd >= 0)
		ch++;
	REQUIRE(ch < channels + COUNT(channels), "too many channels");
	nr_channels += ch == channels + nr_channels;
	channel_request(ch, login);
	return ch;
}

#define CM_REJ_STALE_CONNECTION 10

struct channel *rig_connect(const struct login *login)
{
	struct channel *ch = rig_request(login);

	/*
	 * Linux 5.10's soft-RoCE reuses a QP's number at once, while the CM remembers it.
	 * The refused channel keeps that number, so that the next gets another.
	 */
	if (channel_answer(ch, PATIENCE_MS) == RAWRC_REJ && rig_old_lio() &&
	    ch->answer.status == CM_REJ_STALE_CONNECTION) {
		struct channel *next = rig_connect(login);

		channel_close(ch);
		return next;
	}
	REQUIRE(ch->answer.type == RAWRC_REP,
		"no REP but event %u, status %d, code %#x", ch->answer.type, ch->answer.status,
		ch->reason);
	REQUIRE(channel_accept(ch, true), "the adapter refuses the REP's terms");
	return ch;
}

struct channel *rig_host(enum host host)
{
	struct login login = rig_login(host);

	return rig_connect(&login);
}

struct channel *rig_host_elsewhere(enum host host)
{
	struct login login = rig_login(host);

	login.target[0]++;
	return rig_connect(&login);
}

struct channel *rig_sibling(const struct channel *first)
{
	struct login login = first->login;

	login.flags |= LOGIN_MULTIPLE;
	return rig_connect(&login);
}
