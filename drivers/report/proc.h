/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_PROC_H
#define SRPT_PROC_H

int srpt_proc_init(void);
void srpt_proc_exit(void);

#endif /* SRPT_PROC_H */
