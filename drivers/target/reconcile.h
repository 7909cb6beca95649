/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_RECONCILE_H
#define SRPT_RECONCILE_H

struct srpt_target;

void srpt_reconcile(void);
void srpt_reconcile_discovery(void);
void srpt_reconcile_exit(void);

/* Under srpt_mutex. srpt_reconcile() must follow, whether they fail or not. */
int srpt_target_listen(struct srpt_target *target);
int srpt_listen_shared_port(void);

#endif /* SRPT_RECONCILE_H */
