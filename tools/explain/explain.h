/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns whatever a person pastes into findings, in one pass and fixed memory.
 *
 *   paste.c -+-> scan.c, with the rules in rules/ -------+-> events.c -> story.c
 *            +-> hexdump.c -> mad.c, cm.c, iu.c, cqe.c --+
 */
#ifndef EXPLAIN_EXPLAIN_H
#define EXPLAIN_EXPLAIN_H

#include "finding.h"

/*
 * Fills @report, whose conclusion stays NULL if nothing was recognised. Returns
 * whether the input held a NUL byte, which UTF-8 text does not.
 */
bool explain_stream(FILE *input, struct report *report);

#endif
