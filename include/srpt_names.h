/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the numbers on the wire. */
#ifndef SRPT_NAMES_H
#define SRPT_NAMES_H

#include "srpt_types.h"

/* Each of these returns "unknown" for a number that has no name. */
const char *srpt_rej_code_name(u32 code);
const char *srpt_cm_rej_name(u32 reason);
const char *srpt_logout_reason_name(u32 reason);
const char *srpt_opcode_name(u32 opcode);
const char *srpt_tmf_name(u32 function);

#endif /* SRPT_NAMES_H */
