// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: soak-writer DISK BACKING-DEVICE SEED
 *
 * Writes and reads DISK without pause, and exits with 1 as soon as a sector does
 * not hold its last acknowledged write. A failed request is tried again for
 * good; a write then carries new data, so that the failed one shows if it lands
 * late.
 *
 * Each line on standard input is answered with the totals, once every thread has
 * written and read since. At the end of the input both devices are compared in
 * full with what was acknowledged.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define THREADS		4
#define SECTOR		512
#define WORDS		(SECTOR / sizeof(uint64_t))
#define REGION		1024U	/* sectors that one thread owns */
#define LARGE		256U
#define SMALL		16U	/* fits immediate data */
#define RETRY_USECS	20000

struct worker {
	pthread_t thread;
	unsigned int index;
	unsigned int random;
	uint64_t *buffer;
	uint32_t generation;
	uint32_t acknowledged[REGION];	/* by sector; 0 if it was never written */
	atomic_ulong rounds;
};

struct extent {
	unsigned int start, count;
};

static struct worker workers[THREADS];
static atomic_ulong failures;
static atomic_bool stopping;
static int disk;

static off_t offset_of(const struct worker *w, unsigned int sector)
{
	return ((off_t)w->index * REGION + sector) * SECTOR;
}

static uint64_t word_for(const struct worker *w, unsigned int sector, size_t word,
			 uint32_t generation)
{
	return (uint64_t)generation << 32 | (offset_of(w, sector) + word * sizeof(uint64_t));
}

static struct extent pick(struct worker *w)
{
	unsigned int most = rand_r(&w->random) % 2 ? SMALL : LARGE;
	unsigned int count = 1 + rand_r(&w->random) % most;

	return (struct extent){ rand_r(&w->random) % (REGION - count + 1), count };
}

static bool transferred(ssize_t bytes, struct extent e)
{
	if (bytes == (ssize_t)e.count * SECTOR)
		return true;
	failures++;
	usleep(RETRY_USECS);
	return false;
}

static void write_extent(struct worker *w, struct extent e)
{
	size_t i;

	do {
		w->generation++;
		for (i = 0; i < e.count * WORDS; i++)
			w->buffer[i] = word_for(w, e.start, i, w->generation);
	} while (!transferred(pwrite(disk, w->buffer, (size_t)e.count * SECTOR,
				     offset_of(w, e.start)), e));

	for (i = 0; i < e.count; i++)
		w->acknowledged[e.start + i] = w->generation;
}

static void verify_extent(struct worker *w, int fd, struct extent e)
{
	size_t i;

	while (!transferred(pread(fd, w->buffer, (size_t)e.count * SECTOR,
				  offset_of(w, e.start)), e))
		;

	for (i = 0; i < e.count * WORDS; i++) {
		uint32_t generation = w->acknowledged[e.start + i / WORDS];
		uint64_t expected = word_for(w, e.start, i, generation);

		if (generation && w->buffer[i] != expected)
			errx(1, "lost write on the %s: number and offset are %016lx, not %016lx",
			     fd == disk ? "disk" : "backing device", w->buffer[i], expected);
	}
}

static void *work(void *arg)
{
	struct worker *w = arg;
	cpu_set_t cpus;

	/* The initiator picks the channel by CPU. */
	CPU_ZERO(&cpus);
	CPU_SET(w->index % sysconf(_SC_NPROCESSORS_ONLN), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(2, "choosing a CPU");

	while (!stopping) {
		write_extent(w, pick(w));
		verify_extent(w, disk, pick(w));
		w->rounds++;
	}
	return NULL;
}

static void report_progress(void)
{
	unsigned long since[THREADS], writes = 0;
	int i;

	for (i = 0; i < THREADS; i++)
		since[i] = workers[i].rounds;
	for (i = 0; i < THREADS; i++) {
		/* The first to end may have begun earlier. */
		while (workers[i].rounds < since[i] + 2)
			usleep(RETRY_USECS);
		writes += workers[i].rounds;
	}
	printf("%lu %lu\n", writes, (unsigned long)failures);
	fflush(stdout);
}

static int open_device(const char *path, int mode)
{
	int fd = open(path, mode | O_DIRECT);
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		err(2, "%s", path);
	if (!S_ISBLK(st.st_mode) || lseek(fd, 0, SEEK_END) < (off_t)THREADS * REGION * SECTOR)
		errx(2, "%s is not a block device of %u KiB or more", path, THREADS * REGION / 2);
	return fd;
}

int main(int argc, char **argv)
{
	struct extent e = { .count = LARGE };
	struct worker *w;
	int backing, c;

	if (argc != 4)
		errx(2, "usage: soak-writer DISK BACKING-DEVICE SEED");
	disk = open_device(argv[1], O_RDWR);
	backing = open_device(argv[2], O_RDONLY);
	/* Whoever causes the faults goes first. */
	setpriority(PRIO_PROCESS, 0, 10);

	for (w = workers; w < workers + THREADS; w++) {
		w->index = w - workers;
		w->random = strtoul(argv[3], NULL, 10) * THREADS + w->index;
		w->buffer = aligned_alloc(4096, (size_t)LARGE * SECTOR);
		if (!w->buffer || pthread_create(&w->thread, NULL, work, w))
			errx(2, "out of memory");
	}

	while ((c = getchar()) != EOF)
		if (c == '\n')
			report_progress();

	stopping = true;
	for (w = workers; w < workers + THREADS; w++) {
		pthread_join(w->thread, NULL);
		for (e.start = 0; e.start < REGION; e.start += LARGE) {
			verify_extent(w, disk, e);
			verify_extent(w, backing, e);
		}
	}
	return 0;
}
