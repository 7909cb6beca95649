/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_PROC_H
#define SRPT_PROC_H

#include <linux/seq_file.h>

/* A label may have these, which become \040 and \134 as in /proc/mounts. */
#define SRPT_PROC_ESCAPES	" \\"

extern const struct seq_operations srpt_stats_seq_ops;

int srpt_proc_init(void);
void srpt_proc_exit(void);

#endif /* SRPT_PROC_H */
