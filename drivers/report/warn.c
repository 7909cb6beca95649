// SPDX-License-Identifier: GPL-2.0
/* The log lines about refused configuration, which configfs itself answers with only an errno. */

#include <linux/ratelimit.h>

#include "srpt.h"

/* Generous, so that one restore of a large configuration shows all of its faults. */
static DEFINE_RATELIMIT_STATE(srpt_cfg_limit, 5 * HZ, 100);

void srpt_cfg_warn(const char *fmt, ...)
{
	struct va_format vaf = { .fmt = fmt };
	va_list args;

	if (!__ratelimit(&srpt_cfg_limit))
		return;
	va_start(args, fmt);
	vaf.va = &args;
	pr_warn("%pV\n", &vaf);
	va_end(args);
}
