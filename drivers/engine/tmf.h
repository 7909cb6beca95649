/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_TMF_H
#define SRPT_TMF_H

#include "engine/command.h"

/* The limit for each channel. A request that has to wait occupies a thread. */
#define SRPT_MAX_TMFS	16

int srpt_tmfs_init(void);
void srpt_tmfs_exit(void);
bool srpt_tmf_start(struct srpt_cmd *tmf);

#endif /* SRPT_TMF_H */
