/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_CAPACITY_H
#define SRPT_CAPACITY_H

#include "target/target.h"

/* Each takes srpt_mutex. */
void srpt_capacity_link(struct srpt_target *target, struct se_lun *se_lun);
void srpt_capacity_unlink(struct srpt_target *target, struct se_lun *se_lun);
ssize_t srpt_capacity_show_resized(struct srpt_target *target, char *page);
int srpt_capacity_announce(struct srpt_target *target, u64 lun);

#endif /* SRPT_CAPACITY_H */
