/* SPDX-License-Identifier: GPL-2.0 */
/* Each is defined in cmd_<first word>.c and listed in main.c. */
#ifndef TOOLS_VERBS_H
#define TOOLS_VERBS_H

#include "verb.h"

extern const struct verb verb_ports;

#endif
