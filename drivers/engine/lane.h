/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_LANE_H
#define SRPT_LANE_H

#include "engine/command.h"

int srpt_lanes_init(void);
void srpt_lanes_exit(void);
void srpt_lanes_free(struct srpt_engine *engine);

bool srpt_lane_enter(struct srpt_cmd *cmd);
void srpt_lane_leave(struct srpt_cmd *cmd);

struct srpt_cmd *srpt_lane_admit_next(struct srpt_lane *lane);
void srpt_lane_unhold(struct srpt_cmd *cmd);

void srpt_lane_submit(struct srpt_cmd *cmd);
bool srpt_lane_withdraw(struct srpt_cmd *cmd);

#endif /* SRPT_LANE_H */
