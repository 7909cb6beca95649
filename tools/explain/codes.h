/* SPDX-License-Identifier: GPL-2.0 */
/* What a number means, whether a log line or a dump gave it. Each is report_add(). */
#ifndef EXPLAIN_CODES_H
#define EXPLAIN_CODES_H

#include "finding.h"
#include "srpt_types.h"

#define CM_REJ_STALE		10
#define CM_REJ_CONSUMER		28
#define WC_RETRY_EXCEEDED	12

struct finding *report_login_rej(struct report *report, u32 code);
struct finding *report_cm_rej(struct report *report, u32 reason);
struct finding *report_completion(struct report *report, long status);
struct finding *report_cm_event(struct report *report, long event, long status);
struct finding *report_path_failure(struct report *report, long status);
/* The number of an event such as "ROUTE_ERROR", or -1. */
long cm_event_number(const char *name);
/* "-110 (ETIMEDOUT)" */
char *errno_text(long status);

#endif
