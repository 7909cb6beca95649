/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns whatever a person pastes into findings, in one pass and fixed memory.
 *
 *   paste.c -+-> scan.c -> rules.c ------------------+-> codes.c, fabric.c
 *            +-> hexdump.c -> mad.c -> cm.c -> iu.c -+
 */
#ifndef EXPLAIN_EXPLAIN_H
#define EXPLAIN_EXPLAIN_H

#include "finding.h"

/* Returns whether the input held a NUL byte, which UTF-8 text does not. */
bool explain_stream(FILE *input, struct report *report);

#endif
