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

struct explain;

struct explain *explain_begin(struct report *report);
/* The result does not depend on how the input is cut into pieces. */
void explain_feed(struct explain *explain, const void *bytes, size_t len);
/* Adds what follows from the input as a whole, and frees @explain. */
void explain_end(struct explain *explain);

#endif
