// SPDX-License-Identifier: GPL-2.0
/* Drives ib_srp through sysfs. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "initiator.h"
#include "job.h"
#include "kernel/driver.h"
#include "util/sys.h"

#define SRP_DIR		"/sys/class/infiniband_srp"
#define RPORT_DIR	"/sys/class/srp_remote_ports"
#define MAX_ID_BYTES	64

static int load(const char *module, const char *class_dir, struct strings *errors)
{
	if (sys_exists("%s", class_dir))
		return 0;
	/* A test's tree must not make us load anything into the real kernel. */
	if (*sys_root())
		return error_add(errors, "no %s under %s", module, sys_root());
	return module_load(module, "selftest needs it, so install the package with the kernel's extra modules",
			   errors);
}

int initiator_load(struct strings *errors)
{
	return load("ib_srp", SRP_DIR, errors) ?: load("sg", "/sys/class/scsi_generic", errors);
}

void initiator_start(struct initiator *initiator, const struct rdma_port *port,
		     const char *address, const struct scratch *scratch)
{
	/* The scatter list is long enough for the largest command, however memory is split up. */
	__autofree char *line = xasprintf("%s,initiator_ext=%016" PRIx64 ",ch_count=%d,queue_size=32,sg_tablesize=256,allow_ext_sg=1",
					  scratch->login_line, scratch->initiator_ext,
					  INITIATOR_CHANNELS);

	if (address)
		str_append(&line, strchr(address, ':') ? ",src=[%s]" : ",src=%s", address);
	/* The write returns only after the scan, which takes minutes if commands get no answer. */
	initiator->pid = fork();
	if (!initiator->pid)
		_exit(-sys_write(line, SRP_DIR "/srp-%s-%u/add_target", port->device,
				 port->number));
	if (initiator->pid < 0)
		*initiator = (struct initiator){ .error = errno };
}

bool initiator_is_logging_in(struct initiator *initiator)
{
	int status;

	if (initiator->pid && waitpid(initiator->pid, &status, WNOHANG) == initiator->pid) {
		initiator->error = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
		initiator->pid = 0;
	}
	return initiator->pid;
}

static int open_folder(const char *parent, const char *name)
{
	__autofree char *path = sys_path("%s/%s", parent, name);

	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* This fails only if the login has gone, which the caller finds out anyway. */
static void write_rport(const struct initiator *initiator, const char *file, const char *value)
{
	int fd = openat(initiator->rport_fd, file, O_WRONLY | O_CLOEXEC);

	if (fd >= 0) {
		dprintf(fd, "%s", value);
		close(fd);
	}
}

static bool leads_to(int rport_fd, const char *target_id)
{
	int fd = openat(rport_fd, "port_id", O_RDONLY | O_CLOEXEC);
	__autofree char *text = NULL;
	__autofree char *name = NULL;
	struct id128 id;
	size_t len;

	if (fd < 0)
		return false;
	text = read_all(fd, MAX_ID_BYTES, &len);
	close(fd);
	if (!text)
		return false;
	text[strcspn(text, "\n")] = '\0';
	if (!id_parse(text, &id))
		return false;
	name = id_format(id);
	return target_id ? str_eq(name, target_id) : is_scratch_folder(name);
}

/* An rport is named "port-HOST:1". */
static void try_rport(struct initiator *initiator, const char *name, const char *target_id)
{
	unsigned int number = strtoul(str_after(name, "port-") ?: "", NULL, 10);
	__autofree char *host = xasprintf("host%u", number);

	initiator->host = number;
	initiator->rport_fd = open_folder(RPORT_DIR, name);
	initiator->host_fd = open_folder("/sys/class/scsi_host", host);
	/* The rport is asked last. If it is still there, the host's number was not reused. */
	initiator->attached = initiator->host_fd >= 0 && leads_to(initiator->rport_fd, target_id);
	if (!initiator->attached) {
		close(initiator->rport_fd);
		close(initiator->host_fd);
		return;
	}
	write_rport(initiator, "fast_io_fail_tmo", "0");
	write_rport(initiator, "reconnect_delay", "off");
}

bool initiator_attach(struct initiator *initiator, const char *target_id)
{
	struct strings names = {};

	if (!initiator->attached)
		sys_list(&names, DT_UNKNOWN, RPORT_DIR);
	vec_for_each(name, &names)
		if (!initiator->attached)
			try_rport(initiator, *name, target_id);
	strings_free(&names);
	return initiator->attached;
}

char *initiator_find_disk(const struct initiator *initiator)
{
	struct strings names = {};
	char *name;

	sys_list(&names, DT_UNKNOWN, "/sys/class/scsi_device/%u:0:0:%d/device/scsi_generic",
		 initiator->host, SCRATCH_LUN);
	name = names.count ? xstrdup(names.item[0]) : NULL;
	strings_free(&names);
	return name;
}

void initiator_log_out(const struct initiator *initiator)
{
	write_rport(initiator, "delete", "1");
}

bool initiator_is_gone(const struct initiator *initiator)
{
	return faccessat(initiator->host_fd, "proc_name", F_OK, 0);
}

void initiator_finish(struct initiator *initiator, const char *target_id)
{
	while (initiator_is_logging_in(initiator)) {
		initiator_attach(initiator, target_id);
		job_wait(JOB_POLL_MS);
	}
	if (!initiator_attach(initiator, target_id))
		return;
	initiator_log_out(initiator);
	while (!initiator_is_gone(initiator))
		job_wait(JOB_POLL_MS);
	close(initiator->rport_fd);
	close(initiator->host_fd);
	initiator->attached = false;
}
