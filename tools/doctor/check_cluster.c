// SPDX-License-Identifier: GPL-2.0
/* Checks the running resources, and the settings of the cluster that keep late writes out. */
#include <strings.h>

#include "cmd/health.h"
#include "doctor.h"
#include "kernel/cluster.h"
#include "util/sys.h"

#define DLM_CONF		"/etc/dlm/dlm.conf"
#define COROSYNC_CONF		"/etc/corosync/corosync.conf"
#define PACEMAKER_CIB		"/var/lib/pacemaker/cib/cib.xml"

/* The defaults of corosync 3.1, and ib_srp's for fast_io_fail_tmo. */
#define TOKEN_MSECS		3000
#define TOKEN_COEFFICIENT_MSECS	650
#define FAST_IO_FAIL_MSECS	15000

static void read_lines(struct strings *lines, const char *path)
{
	__autofree char *text = sys_read("%s", path);

	strings_split(lines, text ?: "", "\r\n");
}

/* The value of a line "KEY: VALUE" or "KEY = VALUE", or NULL. */
static const char *value_of(const char *line, const char *key)
{
	const char *rest = str_after(line + strspn(line, " \t"), key);
	size_t gap = rest ? strspn(rest, " \t:=") : 0;

	return gap ? rest + gap : NULL;
}

static bool turns_dlm_fencing_off(const char *line)
{
	return str_after(value_of(line, "enable_fencing") ?: "", "0");
}

/* Pacemaker writes one element on each line. */
static bool turns_stonith_off(const char *line)
{
	static const char *const noes[] = { "false\"", "no\"", "n\"", "off\"", "0\"" };
	const char *value = strstr(line, " value=\"");

	if (!value || !strstr(line, " name=\"stonith-enabled\""))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(noes); i++)
		if (!strncasecmp(str_after(value, " value=\""), noes[i], strlen(noes[i])))
			return true;
	return false;
}

static void check_fencing(const struct machine *machine, const char *path,
			  bool (*turns_off)(const char *line))
{
	struct strings lines = {};
	struct finding *finding;

	read_lines(&lines, path);
	vec_for_each(line, &lines) {
		if (!turns_off(*line))
			continue;
		finding = report_add(machine->report, LEVEL_ERROR, "no-fencing",
				     "the cluster goes on without fencing a gateway that it has lost");
		say_evidence(finding, "%s has: %s", path, *line + strspn(*line, " \t"));
		say_certain(finding, "A write that is under way on that gateway can then overwrite a later one.");
		say_next(finding, "Set up power fencing or SBD, and remove that setting.");
		break;
	}
	strings_free(&lines);
}

static double number_of(const struct strings *lines, const char *key, double usual)
{
	vec_for_each(line, lines)
		if (value_of(*line, key))
			return strtod(value_of(*line, key), NULL);
	return usual;
}

/* A loss is known once the token is overdue, and the others have waited for a consensus. */
static void check_membership(const struct machine *machine)
{
	struct strings lines = {};
	struct finding *finding;
	double token, notice;
	int nr_nodes = 0;

	read_lines(&lines, COROSYNC_CONF);
	vec_for_each(line, &lines)
		nr_nodes += !!value_of(*line, "ring0_addr");
	token = number_of(&lines, "token", TOKEN_MSECS);
	if (nr_nodes > 2)
		token += (nr_nodes - 2) *
			 number_of(&lines, "token_coefficient", TOKEN_COEFFICIENT_MSECS);
	notice = token + number_of(&lines, "consensus", 1.2 * token);
	strings_free(&lines);
	if (notice < FAST_IO_FAIL_MSECS)
		return;
	finding = report_add(machine->report, LEVEL_WARNING, "slow-membership",
			     "hosts may leave a lost gateway before the cluster knows of the loss");
	say_evidence(finding, "With the token and consensus of " COROSYNC_CONF ", that takes %.1f s. A host's fast_io_fail_tmo is 15 s by default.",
		     notice / 1000);
	say_next(finding, "Shorten the token, or make sure that every host's fast_io_fail_tmo is longer.");
}

static void check_resource(const struct machine *machine, const char *resource)
{
	struct strings reasons = {};
	bool failed = health_of(resource, &reasons) == HEALTH_FAILED;
	struct finding *finding;

	if (!reasons.count)
		return;
	finding = report_add(machine->report, failed ? LEVEL_ERROR : LEVEL_WARNING,
			     failed ? "resource-failed" : "resource-paused", "resource %s %s",
			     resource, failed ? "has failed" : "is waiting");
	vec_for_each(reason, &reasons)
		say_evidence(finding, "%s", *reason);
	say_next(finding, "Run 'srptctl cluster status' on each gateway.");
	strings_free(&reasons);
}

void check_cluster(const struct machine *machine)
{
	struct strings resources = {};
	bool clustered = false;

	cluster_list_resources(&resources);
	vec_for_each(resource, &resources) {
		__autofree char *cluster = cluster_read(*resource, NULL, "cluster_name");

		clustered |= cluster && !str_eq(cluster, "none");
		check_resource(machine, *resource);
	}
	if (resources.count)
		check_fencing(machine, PACEMAKER_CIB, turns_stonith_off);
	if (clustered) {
		check_fencing(machine, DLM_CONF, turns_dlm_fencing_off);
		check_membership(machine);
	}
	strings_free(&resources);
}
