/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture of the conformance cases. "-t NAME" selects a case. */
#ifndef INITIATOR_CASES_H
#define INITIATOR_CASES_H

#include "../lib/harness.h"
#include "steps.h"

/* Every case also shows that the target frees the channels that it used. */
#define RIG_SETUP_AND_TEARDOWN(fixture)					\
	FIXTURE_SETUP(fixture)						\
	{								\
		rig_begin();						\
	}								\
	FIXTURE_TEARDOWN(fixture)					\
	{								\
		rig_end();						\
		EXPECT_EQ(rig_sum("sessions", "channels", ""), 0);	\
	}

FIXTURE(rig) {};
RIG_SETUP_AND_TEARDOWN(rig)

#endif
