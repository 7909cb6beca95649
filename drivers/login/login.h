/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_LOGIN_H
#define SRPT_LOGIN_H

#include "login/channel.h"

enum srpt_cause srpt_login_authorise(struct srpt_channel *channel);
enum srpt_cause srpt_login_accept(struct srpt_channel *channel);
void srpt_login_recheck(struct srpt_target *target, bool access_changed);

void srpt_login_report_rejected(struct srpt_channel *channel);
void srpt_login_report_timeout(struct srpt_channel *channel);

#endif /* SRPT_LOGIN_H */
