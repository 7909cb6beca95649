/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's subsystem srpt_cluster, which has a folder for each resource, and in that
 * one for each shared disk. Where these take a @serial, NULL means the resource itself.
 */
#ifndef CONFIGFS_KERNEL_CLUSTER_H
#define CONFIGFS_KERNEL_CLUSTER_H

#include <time.h>

#include "model/model.h"
#include "util/record.h"

#define CLUSTER_DIR "/sys/kernel/config/srpt_cluster"

void cluster_list_resources(struct strings *names);
void cluster_list_disks(const char *resource, struct strings *serials);
bool cluster_has(const char *resource, const char *serial);
/* Returns NULL if there is no such file. */
char *cluster_read(const char *resource, const char *serial, const char *file);
/* Returns 0 or a negative errno. */
int cluster_write(const char *resource, const char *serial, const char *file, const char *value);
/* The disk's target ports on all gateways, with the keys port, node, node_id and state. */
void cluster_read_ports(const char *resource, const char *serial, struct records *ports);

/* When the waits below give up, on the monotonic clock. */
time_t cluster_deadline(unsigned int seconds);
/* Sleeps a little, or returns false if the @deadline has passed. */
bool cluster_pause(time_t deadline);

/* Makes the resource's folder and, if @file has shared disks, brings that online. */
int cluster_attach(const char *resource, const struct model *file, const char *node,
		   time_t deadline, struct strings *errors);
/* Starts each shared disk of @file that is not running, and waits until all are online. */
int cluster_start_disks(const char *resource, const struct model *file, time_t deadline,
			struct strings *errors);
/* Stops and removes the disks that @file lacks. */
int cluster_stop_disks(const char *resource, const struct model *file, time_t deadline,
		       struct strings *errors);
/* Stops and removes all the disks, and the resource. */
int cluster_detach(const char *resource, time_t deadline, struct strings *errors);

#endif
