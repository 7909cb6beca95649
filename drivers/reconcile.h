/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_RECONCILE_H
#define SRPT_RECONCILE_H

int srpt_reconcile(void);

#endif /* SRPT_RECONCILE_H */
