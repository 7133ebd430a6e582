// SPDX-License-Identifier: GPL-2.0-only
#include <criterion/criterion.h>

#include "math/bus_map.h"

#define BOXES 6
#define PARTS 8
#define WIDTH 48
#define READ_NS 1000
#define PAUSE_NS 30000

/* One box's count of one part. */
struct input {
	unsigned int weight; /* what it gains for each of the search's reads */
	unsigned int steady; /* other reads in each microsecond */
	unsigned int erratic; /* up to this many more other reads in each step */
	u64 count;
};

struct socket {
	struct input inputs[BOXES][PARTS];
	u32 busy; /* the boxes that have no counter to spare */
	u32 stolen; /* the boxes whose counter another program takes after a few steps */
	unsigned int answers; /* how many steps the device survives, or 0 for all */
	bool proven;

	unsigned int part, steps;
	u64 now;
	u32 random;
	struct pcmon_search search;
};

static u32 select_part(void *context, unsigned int part)
{
	struct socket *socket = context;

	socket->part = part;
	return socket->search.boxes & ~socket->busy;
}

static u32 read_counts(void *context, u32 boxes, struct pcmon_timed_count *counts)
{
	struct socket *socket = context;

	for (unsigned int box = 0; box < BOXES; box++)
		counts[box] = (struct pcmon_timed_count){
			.count = socket->inputs[box][socket->part].count % (UINT64_C(1) << WIDTH),
			.time = socket->now,
		};
	return socket->steps > 3 ? boxes & ~socket->stolen : boxes;
}

static bool send_reads(void *context, unsigned int reads)
{
	struct socket *socket = context;
	u64 ns = reads ? (u64)reads * READ_NS : PAUSE_NS;

	socket->now += ns;
	for (unsigned int box = 0; box < BOXES; box++) {
		struct input *input = &socket->inputs[box][socket->part];

		input->count += (u64)reads * input->weight + input->steady * ns / 1000 +
				pcmon_random_below(&socket->random, input->erratic + 1);
	}
	return ++socket->steps != socket->answers;
}

static enum pcmon_search_result search(struct socket *socket)
{
	static const struct pcmon_search_ops ops = {
		.select = select_part,
		.read = read_counts,
		.send = send_reads,
	};

	socket->random |= 1;
	socket->search = (struct pcmon_search){
		.ops = &ops,
		.context = socket,
		.boxes = (1U << BOXES) - 1,
		.parts = (1U << PARTS) - 1,
		.width = WIDTH,
		.proven = socket->proven,
	};
	return pcmon_search_run(&socket->search);
}

static bool finds(struct socket *socket, unsigned int box, unsigned int part)
{
	return search(socket) == PCMON_SEARCH_FOUND && socket->search.box == box &&
	       socket->search.part == part;
}

Test(bus_map, finds_any_box_and_part_even_while_the_counter_wraps)
{
	for (unsigned int box = 0; box < BOXES; box++) {
		for (unsigned int part = 0; part < PARTS; part++) {
			struct socket socket = { 0 };

			socket.inputs[box][part] =
				(struct input){ .weight = 1, .count = (UINT64_C(1) << WIDTH) - 50 };
			cr_assert(finds(&socket, box, part));
		}
	}
}

Test(bus_map, steady_reads_of_other_software_neither_hide_the_port_nor_pass_for_it)
{
	struct socket socket = { 0 };

	for (unsigned int box = 0; box < BOXES; box++)
		for (unsigned int part = 0; part < PARTS; part++)
			socket.inputs[box][part] =
				(struct input){ .steady = 1 + 10 * box, .erratic = 2 };
	cr_assert_eq(search(&socket), PCMON_SEARCH_SILENT);
	socket.inputs[3][5].weight = 1;
	cr_assert(finds(&socket, 3, 5));
}

Test(bus_map, a_second_counter_that_follows_makes_it_ambiguous)
{
	struct socket boxes = { .inputs[1][2].weight = 1, .inputs[4][2].weight = 1 };
	struct socket parts = { .inputs[1][2].weight = 1,
				.inputs[1][7].weight = 1,
				.proven = true };
	struct socket twice = { .inputs[1][2].weight = 2 };

	cr_assert_eq(search(&boxes), PCMON_SEARCH_AMBIGUOUS);
	cr_assert_eq(search(&parts), PCMON_SEARCH_AMBIGUOUS);
	cr_assert_eq(search(&twice), PCMON_SEARCH_AMBIGUOUS);
}

Test(bus_map, a_counter_that_cannot_be_judged_matters_until_the_method_is_proven)
{
	struct socket noisy = { .inputs[1][2].weight = 1,
				.inputs[4][6] = { .steady = 1, .erratic = 100000 } };
	struct socket busy = { .inputs[1][2].weight = 1, .busy = 1 << 4 };
	struct socket stolen = { .inputs[1][0].weight = 1, .stolen = 1 << 1, .proven = true };

	cr_assert_eq(search(&noisy), PCMON_SEARCH_AMBIGUOUS);
	cr_assert_eq(search(&busy), PCMON_SEARCH_BUSY);
	noisy.proven = busy.proven = true;
	cr_assert(finds(&noisy, 1, 2));
	cr_assert(finds(&busy, 1, 2));
	cr_assert_eq(search(&stolen), PCMON_SEARCH_BUSY);
}

Test(bus_map, noise_of_any_size_never_passes_for_a_port)
{
	for (u32 seed = 1; seed <= 3000; seed++) {
		struct socket socket = { .proven = true, .random = seed * 2654435761U };

		for (unsigned int box = 0; box < BOXES; box++)
			for (unsigned int part = 0; part < PARTS; part++)
				socket.inputs[box][part].erratic = 10 + seed % 100;
		cr_assert_neq(search(&socket), PCMON_SEARCH_FOUND, "seed %u", seed);
	}
}

Test(bus_map, a_device_that_stops_answering_gives_no_answer)
{
	struct socket socket = { .inputs[0][0].weight = 1, .answers = 12 };

	cr_assert_eq(search(&socket), PCMON_SEARCH_NO_DEVICE);
}

Test(bus_map, a_displaced_claim_gets_the_place_that_was_left)
{
	struct pcmon_claim claims[] = {
		{ .table = 1, .measured = 2 },
		{ .table = 2, .measured = 4 },
		{ .table = 4 },
		{ .table = 8 },
		{ .measured = 16 },
		{ .table = 16 },
		{ .table = 32 | 64 },
		{ .measured = 32 },
	};
	const u32 granted[] = { 2, 4, 1, 8, 16, 0, 64, 32 };

	cr_assert(pcmon_claims_settle(claims, 8));
	for (size_t i = 0; i < 8; i++)
		cr_expect_eq(claims[i].granted, granted[i], "claim %zu", i);
}

Test(bus_map, measurements_that_conflict_leave_the_table_in_force)
{
	struct pcmon_claim claims[] = {
		{ .table = 1, .measured = 2 },
		{ .table = 2, .measured = 2 },
		{ .table = 4, .measured = 4 | 16 },
		{ .table = 8, .measured = 8 },
	};

	cr_assert_not(pcmon_claims_settle(claims, 4));
	for (size_t i = 0; i < 4; i++) {
		cr_expect_eq(claims[i].granted, claims[i].table);
		cr_expect_eq(claims[i].measured, i == 3 ? 8 : 0);
	}
}
