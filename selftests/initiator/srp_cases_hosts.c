// SPDX-License-Identifier: GPL-2.0
/* What another host or the administrator does to a command, in each place where it can wait. */
#include <fcntl.h>
#include <scsi/sg.h>
#include <sys/ioctl.h>

#include "cases.h"
#include "places.h"

#define KEY_A	0xa
#define KEY_B	0xb
/* The seed of what is on the disk that the victim was not sent to. */
#define OTHER	3

/* Returns the victim's answer. The other commands of its channel are answered too. */
static struct rsp collect(struct channel *ch, u64 victim)
{
	struct rsp rsp, found = {};

	while (ch->credits < ch->granted) {
		rsp = next_rsp(ch);
		if (rsp.tag == victim)
			found = rsp;
	}
	REQUIRE(found.tag == victim, "the victim got no answer");
	return found;
}

/*
 * Sends a request that must end host A's victim, and returns the answer. That may
 * wait for the gate, but not for host A, which could be dead.
 */
static struct rsp take_over(struct channel *asker, const struct iu *iu, const struct place *place,
			    u64 victim)
{
	u64 tag = submit(asker, iu);
	struct rsp rsp = {};

	if (place->stalls)
		return await(asker, tag);
	UNTIL(traced_abort(victim, place->state) || channel_receive(asker, &rsp, 0));
	if (rsp.tag == tag)
		return rsp;
	if (place->may_write)
		expect_silence(asker, 100);
	hold(place, false);
	return await(asker, tag);
}

static void expect_aborted(struct channel *ch, const struct place *place, u64 victim)
{
	hold(place, false);
	REQUIRE(collect(ch, victim).status == TASK_ABORTED, "the victim was not aborted");
}

/* An old LIO tells only the host that asked for the reset. */
static void expect_told_of_reset(struct channel *ch, u8 lun)
{
	struct rsp rsp = await(ch, submit(ch, command(ch, lun, CDB(0))));

	if (rig_old_lio())
		expect_good(rsp);
	else
		expect_sense(rsp, WAS_RESET);
}

/*
 * The asker logs in last, and through another target. A channel that has been in use
 * may have an RDMA of its own queued, which the stalled adapter would hold up too.
 */
static void manage(const struct place *place, u8 function)
{
	struct channel *ch = connect_victim(place), *asker;
	u64 victim = reach(ch, place);

	asker = rig_host_elsewhere(HOST_B);
	expect_code(take_over(asker, management(asker, place->lun, function, 0), place, victim), 0);
	REQUIRE(!rig_at_gate(), "answered while the backend has commands");
	expect_aborted(ch, place, victim);
	if (function == LUN_RESET)
		expect_told_of_reset(ch, place->lun);
	check_medium(ch, place);
	expect_full_depth(ch);
}

/* @holder has the reservation; 0 for nobody. Returns host B's channel. */
static struct channel *register_both(struct channel *a, u8 lun, u64 holder)
{
	struct channel *b = rig_host_elsewhere(HOST_B);

	expect_good(exchange(b, reserve_out(b, lun, PR_REGISTER, 0, KEY_B)));
	expect_good(exchange(a, reserve_out(a, lun, PR_REGISTER, 0, KEY_A)));
	if (holder) {
		struct channel *ch = holder == KEY_A ? a : b;

		expect_good(exchange(ch, reserve_out(ch, lun, PR_RESERVE, holder, 0)));
	}
	return b;
}

static struct iu *preemption(struct channel *b, u8 lun, u64 victim_key)
{
	return reserve_out(b, lun, PR_PREEMPT_AND_ABORT, KEY_B, victim_key);
}

static void preempt(const struct place *place, u64 holder)
{
	struct channel *ch = connect_victim(place), *asker;
	u64 victim;

	channel_close(register_both(ch, place->lun, holder));
	UNTIL(rig_count("queue_depth") == (u64)ch->granted);
	victim = reach(ch, place);
	asker = rig_host_elsewhere(HOST_B);
	expect_good(take_over(asker, preemption(asker, place->lun, KEY_A), place, victim));
	REQUIRE(!place->may_write || !rig_at_gate(), "answered while the victim can write");
	expect_aborted(ch, place, victim);
	check_medium(ch, place);
}

/* Leaves no registration and no changed mapping. A case that dies skips its teardown. */
static void tidy(void)
{
	struct channel *ch;

	rig_end();
	ch = rig_host_elsewhere(HOST_B);
	for (int lun = LUN_RAM; lun <= LUN_SLEEPY; lun++) {
		rig_map("TPG", HOST_A, lun, lun);
		expect_good(exchange(ch, reserve_out(ch, lun, PR_REGISTER, 0, KEY_B)));
		expect_good(exchange(ch, reserve_out(ch, lun, PR_CLEAR, KEY_B, 0)));
	}
	rig_end();
}

#define HOSTS_FIXTURE(fixture)			\
	FIXTURE(fixture) {};			\
	FIXTURE_SETUP(fixture)			\
	{					\
		tidy();				\
	}					\
	FIXTURE_TEARDOWN(fixture)		\
	{					\
		tidy();				\
	}

HOSTS_FIXTURE(waiting)
FIXTURE_VARIANT_EACH_PLACE(waiting);

TEST_F(waiting, reset_by_another_host)
{
	manage(variant->place, LUN_RESET);
}

TEST_F(waiting, its_number_goes_to_another_disk)
{
	const struct place *place = variant->place;
	u8 other = place->lun == LUN_RAM ? LUN_GATED : LUN_RAM;
	struct channel *ch = connect_victim(place);
	struct rsp rsp;
	u64 victim;

	write_pattern(ch, other, LBA, LEN, OTHER);
	victim = reach(ch, place);
	rig_map("TPG", HOST_A, place->lun, other);
	/* A host that is scanning takes the unit attention, which might have stopped the victim. */
	if (!place->stalls)
		make_ready(rig_sibling(ch), place->lun);
	hold(place, false);
	rsp = collect(ch, victim);

	expect_pattern(ch, other, LBA, LEN, OTHER);
	/* It is refused unless LIO already had it, and then it may meet that unit attention. */
	if (strcmp(place->state, "executing") && strcmp(place->state, "responding"))
		expect_sense(rsp, NO_SUCH_LUN);
	rig_map("TPG", HOST_A, place->lun, place->lun);
	expect_pattern(ch, place->lun, LBA, LEN,
		       !rsp.status && (place->may_write || place == &worker) ? NEW : OLD);
}

HOSTS_FIXTURE(hosts)

TEST_F(hosts, a_preemption_ends_a_command_wherever_it_waits)
{
	/* Not at the workers, where the preemption would itself wait, behind the victim. */
	const struct place *places[] = {
		&buffers, &order, &table_fetch, &data_fetch, &backend_write, &backend_read,
		&send_queue
	};

	for (size_t i = 0; i < COUNT(places); i++) {
		preempt(places[i], 0);
		tidy();
	}
}

TEST_F(hosts, a_preempted_holder_loses_a_write_that_waits_for_its_data)
{
	preempt(&data_fetch, KEY_A);
}

TEST_F(hosts, a_holder_that_preempts_waits_for_the_write_of_the_other)
{
	preempt(&backend_write, KEY_B);
}

TEST_F(hosts, a_preempted_write_stays_aborted_when_its_host_registers_again)
{
	struct channel *ch = connect_victim(&data_fetch), *asker, *sibling;
	u64 victim;

	channel_close(register_both(ch, LUN_RAM, KEY_A));
	UNTIL(rig_count("queue_depth") == (u64)ch->granted);
	victim = reach(ch, &data_fetch);
	asker = rig_host_elsewhere(HOST_B);
	expect_good(exchange(asker, preemption(asker, LUN_RAM, KEY_A)));
	sibling = rig_sibling(ch);
	/* The answers may queue behind the stalled adapter, but the commands run. */
	for (int i = 0; i < 3; i++)
		submit(sibling, reserve_out(sibling, LUN_RAM, PR_REGISTER, 0, KEY_A));
	expect_silence(ch, 100);
	expect_aborted(ch, &data_fetch, victim);
	check_medium(ch, &data_fetch);
}

TEST_F(hosts, a_preemption_spares_other_registrants_and_a_refused_one_everybody)
{
	struct channel *ch = connect_victim(&data_fetch), *third = rig_host(HOST_B), *asker;
	struct iu *refused;
	u64 write;

	channel_close(register_both(ch, LUN_RAM, 0));
	UNTIL(rig_count("queue_depth") == 2ULL * ch->granted);
	expect_good(exchange(third, reserve_out(third, LUN_RAM, PR_REGISTER, 0, 0xc)));
	write = reach(ch, &data_fetch);
	asker = rig_host_elsewhere(HOST_B);
	expect_good(exchange(asker, preemption(asker, LUN_RAM, 0xc)));
	asker = rig_sibling(asker);
	refused = reserve_out(asker, LUN_RAM, PR_PREEMPT_AND_ABORT, 0xbad, KEY_A);
	ASSERT_EQ(exchange(asker, refused).status, CONFLICT);
	rig_stall(false);
	expect_good(await(ch, write));
}

TEST_F(hosts, any_registrant_takes_over_a_reservation_of_all)
{
	struct channel *a = rig_host(HOST_A);

	for (int action = PR_PREEMPT; action <= PR_PREEMPT_AND_ABORT; action++) {
		struct channel *b = register_both(a, LUN_RAM, 0);
		struct iu *reserve = reserve_out(a, LUN_RAM, PR_RESERVE, KEY_A, 0);

		/* The CDB's type: exclusive access, all registrants. */
		reserve->bytes[32 + 2] = 8;
		expect_good(exchange(a, reserve));
		expect_good(exchange(b, reserve_out(b, LUN_RAM, action, KEY_B, 0)));
		ASSERT_EQ(exchange(a, reserve_out(a, LUN_RAM, PR_RESERVE, KEY_A, 0)).status,
			  CONFLICT);
		expect_good(exchange(a, reserve_out(a, LUN_RAM, PR_REGISTER, 0, KEY_A)));
		expect_good(exchange(b, reserve_out(b, LUN_RAM, PR_CLEAR, KEY_B, 0)));
		channel_close(b);
	}
}

TEST_F(hosts, CLEAR_TASK_SET_ends_a_write_that_waits_for_its_data)
{
	manage(&data_fetch, CLEAR_TASK_SET);
}

TEST_F(hosts, CLEAR_TASK_SET_waits_for_a_write_in_the_backend)
{
	manage(&backend_write, CLEAR_TASK_SET);
}

TEST_F(hosts, ABORT_TASK_SET_spares_other_hosts)
{
	struct channel *ch = connect_victim(&backend_write), *other = rig_host(HOST_B);
	u64 write = reach(ch, &backend_write);

	expect_code(exchange(other, management(other, LUN_GATED, ABORT_TASK_SET, 0)), 0);
	rig_gate(false);
	expect_good(await(ch, write));
}

TEST_F(hosts, a_reset_holds_new_commands_but_not_path_checks)
{
	struct channel *ch = connect_victim(&backend_write), *other = rig_host(HOST_B);
	u64 tmf, read;

	make_ready(other, LUN_GATED);
	reach(ch, &backend_write);
	tmf = submit(other, management(other, LUN_GATED, LUN_RESET, 0));
	read = submit(other, transfer(other, LUN_GATED, IN, LBA, 0, LEN));
	make_ready(other, LUN_GATED);
	ASSERT_EQ(rig_sum("disks", "held", "gated state=closed"), 1);
	ASSERT_EQ(rig_at_gate(), 1);
	rig_gate(false);
	for (int i = 0; i < 2; i++) {
		struct rsp rsp = next_rsp(other);

		if (rsp.tag == read)
			expect_sense(rsp, WAS_RESET);
		else
			ASSERT_TRUE(rsp.tag == tmf && !rsp.code);
	}
}

TEST_F(hosts, a_reset_through_another_fabric_ends_a_write_that_waits_for_its_data)
{
	struct channel *ch = connect_victim(&data_fetch), *sibling;
	int fd = open(rig_env("LOOPBACK_DISK"), O_RDWR), what = SG_SCSI_RESET_DEVICE;
	u64 write = reach(ch, &data_fetch);

	ASSERT_EQ(ioctl(fd, SG_SCSI_RESET, &what), 0);
	/* This takes the unit attention, which would have stopped only one write anyway. */
	sibling = rig_sibling(ch);
	expect_told_of_reset(sibling, LUN_RAM);
	rig_stall(false);
	ASSERT_EQ(await(ch, write).status, BUSY);
	check_medium(ch, &data_fetch);
}

TEST_F(hosts, removing_a_LUN_does_not_wait_for_a_host_that_withholds_its_data)
{
	struct channel *ch;
	char link[256];
	u64 write;

	rig_attrib("peer_timeout_secs", 10);
	ch = rig_host(HOST_A);
	make_ready(ch, LUN_REMOVABLE);
	rig_stall(true);
	write = submit(ch, transfer(ch, LUN_REMOVABLE, OUT, 0, 0, LEN));
	UNTIL(rig_count("active") && rig_count("commands") >= ch->last_tag);
	snprintf(link, sizeof(link), "%s/lun/lun_%u/backstore", rig_env("TPG"), LUN_REMOVABLE);
	ASSERT_EQ(unlink(link), 0);
	rig_stall(false);
	expect_sense(await(ch, write), NO_SUCH_LUN);
}

TEST_HARNESS_MAIN
