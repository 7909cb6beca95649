/* SPDX-License-Identifier: GPL-2.0 */
/* What is kept on disk between runs. */
#ifndef CONFIGFS_FILE_STORE_H
#define CONFIGFS_FILE_STORE_H

#include "model/model.h"

#define RUN_DIR		"/run/srpt-ng"
#define STATE_DIR	"/var/lib/srpt-ng"

/*
 * Replaces a file all at once and durably, keeping its owner and mode.  With
 * @backup, its last ten texts are kept: the newest as PATH.bak, and the others as
 * PATH.bak.1 to PATH.bak.9.
 */
int store_replace(const char *path, const char *text, bool backup, struct strings *errors);
bool store_has_text(const char *path, const char *text);

/*
 * Takes the lock that serialises changes, until the process ends.  Returns 1 if
 * another process has it and @wait is false.
 */
int store_lock(bool wait, struct strings *errors);
void store_unlock(void);

/*
 * A file written by hand names devices without identifying them.  So we note
 * which device each serial was served from, to notice when its path moves on.
 */
struct known_device {
	char *key, *id;
};

struct known_devices {
	struct known_device *item;
	size_t count;
};

void known_devices_read(struct known_devices *known);
const char *known_device_id(const struct known_devices *known, const struct backstore *backstore);
/* The ID of the device or file that @serial was last served from, or NULL. */
const char *known_serial_id(const struct known_devices *known, const char *serial);
/* Records @model's devices in place of any with the same serials. */
int known_devices_update(const struct model *model, struct strings *errors);
void known_devices_free(struct known_devices *known);

#endif
