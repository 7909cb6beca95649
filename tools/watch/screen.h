/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_WATCH_SCREEN_H
#define TOOLS_WATCH_SCREEN_H

#include "watch/rows.h"

/* Shows the tables until the user quits, and returns the exit code. One reading has been taken. */
int screen_run(struct readings *readings, struct top_view *view);

#endif
