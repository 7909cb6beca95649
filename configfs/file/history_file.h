/* SPDX-License-Identifier: GPL-2.0 */
/* The LUN history on disk. */
#ifndef CONFIGFS_FILE_HISTORY_FILE_H
#define CONFIGFS_FILE_HISTORY_FILE_H

#include "file/store.h"
#include "plan/history.h"

#define HISTORY_FILE STATE_DIR "/luns"

/* A missing file is an empty history. One that is damaged or too new is an error. */
int history_read(struct history *history, struct strings *errors);
/* Writes it if it has changed. */
int history_write(struct history *history, struct strings *errors);

#endif
