/* SPDX-License-Identifier: GPL-2.0 */
/* Reads pasted text, and undoes what terminals, loggers and web pages did to it. */
#ifndef EXPLAIN_PASTE_H
#define EXPLAIN_PASTE_H

#include <stdio.h>

#include "util/base.h"

/* A longer line is handed on in pieces. */
#define PASTE_LINE_BYTES 8192

/* @text is printable ASCII with single spaces, and none at either end. */
typedef void paste_line_fn(void *context, const char *text, size_t number);

/* Calls @take_line for each line of @input. Returns whether the input held a NUL byte. */
bool paste_read(FILE *input, paste_line_fn *take_line, void *context);

#endif
