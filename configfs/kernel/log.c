// SPDX-License-Identifier: GPL-2.0
/* Finds the reason for a refused change in /dev/kmsg. */
#include <errno.h>
#include <fcntl.h>
#include <syslog.h>
#include <unistd.h>

#include "kernel/log.h"
#include "util/sys.h"

#define KMSG_RECORD_BYTES	8192
#define DRIVER_PREFIX		"ib_srpt: "

int kernel_log_open(void)
{
	__autofree char *path = sys_path("/dev/kmsg");

	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

void kernel_log_skip(int fd)
{
	lseek(fd, 0, SEEK_END);
}

/* A record is "PRIORITY,...;TEXT", and more lines. */
void kernel_log_warnings(int fd, struct strings *warnings)
{
	char record[KMSG_RECORD_BYTES];
	ssize_t len;

	/* EPIPE says that some records were overwritten, and that the rest can be read. */
	while ((len = read(fd, record, sizeof(record) - 1)) > 0 || (len && errno == EPIPE)) {
		struct strings lines = {};

		record[len > 0 ? len : 0] = '\0';
		strings_split(&lines, record, "\n");
		vec_for_each(line, &lines)
			if (**line != ' ' && strchr(*line, ';') &&
			    strtoul(*line, NULL, 10) <= LOG_WARNING)
				strings_add(warnings, strchr(*line, ';') + 1);
		strings_free(&lines);
	}
}

/* The driver starts such a line with the path below the fabric's folder, or a part of it. */
static bool is_about(const char *text, const char *path)
{
	const char *below = str_after(path, FABRIC_DIR "/"), *end = strstr(text, ": ");

	return below && end && !strncmp(text, below, end - text);
}

void kernel_log_report(int fd, const char *path, struct strings *errors)
{
	const char *ours = NULL, *other = NULL;
	struct strings warnings = {};

	kernel_log_warnings(fd, &warnings);
	vec_for_each(line, &warnings) {
		const char *text = str_after(*line, DRIVER_PREFIX);

		if (!text)
			other = *line;
		else if (is_about(text, path))
			ours = *line;
	}
	if (ours)
		error_add(errors, "the kernel said: %s", ours);
	else if (other)
		error_add(errors, "the kernel logged this during that step, though maybe not about it: %s",
			  other);
	strings_free(&warnings);
}
