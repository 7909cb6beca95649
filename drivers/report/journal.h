/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_JOURNAL_H
#define SRPT_JOURNAL_H

#include <linux/proc_fs.h>

#include "report/failure.h"

extern const struct proc_ops srpt_journal_proc_ops;

int srpt_journal_init(void);
void srpt_journal_exit(void);
void srpt_report(const struct srpt_endpoints *ends, const struct srpt_failure *failure);

#endif /* SRPT_JOURNAL_H */
