/* SPDX-License-Identifier: GPL-2.0 */
/* For programs of conformance cases. Arguments select cases by name. */
#ifndef INITIATOR_CASES_H
#define INITIATOR_CASES_H

#include "../host/harness.h"
#include "steps.h"

/* Every case also shows that the target frees the channels that it used. */
#define CASE(name)							\
	static void case_##name(void);					\
	TEST(name)							\
	{								\
		rig_begin();						\
		case_##name();						\
		rig_end();						\
		EXPECT_EQ(rig_sum("sessions", "channels", ""), 0);	\
	}								\
	static void case_##name(void)

#endif
