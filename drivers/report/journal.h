/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_JOURNAL_H
#define SRPT_JOURNAL_H

#include <linux/proc_fs.h>

#include "srpt.h"
#include "target/address.h"

#define SRPT_TPG_NAME_BYTES	64
#define SRPT_NO_NUMBER		(-1LL)

/* Who a report is about. Unused bytes are zero, so that two can be compared. */
struct srpt_party {
	struct srpt_port_id initiator;
	struct srpt_port_id target_id;
	char peer[SRPT_ADDR_BYTES];
	char port[SRPT_PORT_NAME_BYTES];
	char target[SRPT_ID_BYTES];	/* empty until one is chosen */
	char tpg[SRPT_TPG_NAME_BYTES];
};

extern const struct proc_ops srpt_journal_proc_ops;

int srpt_journal_init(void);
void srpt_journal_exit(void);

__printf(5, 6)
void srpt_report(const struct srpt_party *party, enum srpt_cause cause, s64 got, s64 expected,
		 const char *fmt, ...);
__printf(1, 2) void srpt_cfg_warn(const char *fmt, ...);

#endif /* SRPT_JOURNAL_H */
