/* SPDX-License-Identifier: GPL-2.0 */
/* The module's state machines, where both the code and the trace events see them. */
#ifndef SRPT_STATES_H
#define SRPT_STATES_H

/*
 * A command skips the states that it does not need:
 *
 *	IDLE -> HELD -> FETCHING_TABLE -> FETCHING_DATA -> EXECUTING -> RESPONDING -> IDLE
 *	IDLE -> MANAGING -> RESPONDING -> IDLE
 *
 * PERSISTENT RESERVE OUT is MANAGING before and after it is EXECUTING. On a shared disk
 * it is not, and any command may be AT_GATE before.
 */
enum srpt_cmd_state {
	SRPT_CMD_IDLE,
	SRPT_CMD_HELD,			/* for order, memory, a limit or a closed disk */
	SRPT_CMD_FETCHING_TABLE,
	SRPT_CMD_FETCHING_DATA,
	SRPT_CMD_AT_GATE,		/* It has its data, and its shared disk pauses. */
	SRPT_CMD_EXECUTING,		/* queued on its lane, or in LIO */
	SRPT_CMD_MANAGING,		/* Its sweep is under way. */
	SRPT_CMD_RESPONDING,		/* until its last send is complete */
};

/*
 *	NEW -> WAITING -> ACCEPTED -> LIVE
 *	 |        |          |         |
 *	 +--------+----------+---------+--> CLOSING -> DRAINING
 */
enum srpt_channel_state {
	SRPT_CHANNEL_NEW,		/* received, and not yet authorised */
	SRPT_CHANNEL_WAITING,		/* for the writes of the channels that it replaces */
	SRPT_CHANNEL_ACCEPTED,		/* The REP has been sent. */
	SRPT_CHANNEL_LIVE,
	SRPT_CHANNEL_CLOSING,		/* stopped, and no longer counted as open */
	SRPT_CHANNEL_DRAINING,		/* disconnected; backends may have commands */
};

#endif /* SRPT_STATES_H */
