/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a resource is running, for a cluster manager. It takes no lock, and needs no file. */
#ifndef TOOLS_CMD_HEALTH_H
#define TOOLS_CMD_HEALTH_H

#include "model/model.h"

enum health {
	HEALTH_RUNNING,
	HEALTH_STOPPED,
	HEALTH_FAILED,
};

/* Adds to @reasons why it has failed, or why it pauses although it is running. */
enum health health_of(const char *resource, struct strings *reasons);
/* Notes that the resource has started, and that what @model enables must stay so. */
int health_note_start(const char *resource, const struct model *model, struct strings *errors);
void health_note_stop(const char *resource);
bool health_is_noted(const char *resource);

#endif
