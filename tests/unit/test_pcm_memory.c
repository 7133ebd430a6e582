// SPDX-License-Identifier: GPL-2.0-only
/* Tests pcm-memory's figures for each CPU, and its layouts on two sockets with a channel each. */
#include <criterion/criterion.h>

#include "compat/pcm_memory_layouts.h"
#include "cpudb/memory_events.h"
#include "fixtures.h"

#define RULE "|---------------------------------------|"

static const struct field fields[] = {
	{ .name = "memory_read" },
	{ .name = "memory_write" },
	{ .name = "memory_total" },
	{ .name = PARTIAL_WRITES_METRIC },
};
static struct frame frame = { .fields = fields, .field_count = ARRAY_SIZE(fields) };
static struct pcmon_topology *topology;
static struct memory_layout layout = { .columns = 2 };
static struct text output;

#define CPU(number, step) \
	(&(struct cpu_id){ .intel = true, .family = 6, .model = (number), .stepping = (step) })

static struct row *add_row(struct row *parent, uint32_t node, int socket, double read)
{
	struct row *row = frame_add_row(&frame, parent, "", "");
	const double values[] = { read, read / 4, read + read / 4, read / 1000 };

	row->node = node;
	row->socket = socket;
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		row->cells[i] = (struct cell){ .present = true, .value.value = values[i] };
	return row;
}

/* Socket 1 is idle. */
static void set_up(void)
{
	const struct pcmon_node nodes[] = {
		{ NODE(1, 0, SYSTEM), .name = "system" },
		{ NODE(2, 1, SOCKET), .name = "socket0" },
		{ NODE(3, 2, CHANNEL), .name = "imc0" },
		{ NODE(4, 1, SOCKET), .name = "socket1", .socket = 1 },
		{ NODE(5, 4, CHANNEL), .name = "imc0", .socket = 1 },
	};
	struct row *top = add_row(NULL, 0, NO_SOCKET, 4e6);

	frame.topology = topology = make_topology(nodes, ARRAY_SIZE(nodes));
	add_row(add_row(top, 2, 0, 4e6), 3, 0, 4e6);
	add_row(add_row(top, 4, 1, 0), 5, 1, 0);
	memory_choose_figures(&layout.figures, CPU(0x55, 4), MEMORY_DEFAULT, 0);
}

static void tear_down(void)
{
	frame_clear(&frame);
	pcmon_topology_free(topology);
	text_free(&output);
}

TestSuite(pcm_memory, .init = set_up, .fini = tear_down);

static const char *render(uint32_t flags)
{
	struct pcm_run run = { .flags = flags, .layout = &layout };

	output.length = 0;
	memory_render(&run, &frame, &output);
	return text_string(&output);
}

Test(pcm_memory, the_screen_has_sockets_side_by_side)
{
	/* clang-format off */
	cr_assert_str_eq(render(0),
		RULE RULE "\n"
		"|--             Socket  0             --||--             Socket  1             --|\n"
		RULE RULE "\n"
		"|--     Memory Channel Monitoring     --||--     Memory Channel Monitoring     --|\n"
		RULE RULE "\n"
		"|-- Mem Ch  0: Reads (MB/s):     4.00 --||-- Mem Ch  0: Reads (MB/s):    -1.00 --|\n"
		"|--            Writes(MB/s):     1.00 --||--            Writes(MB/s):    -1.00 --|\n"
		"|-- SKT  0 Mem Read (MB/s) :     4.00 --||-- SKT  1 Mem Read (MB/s) :     0.00 --|\n"
		"|-- SKT  0 Mem Write(MB/s) :     1.00 --||-- SKT  1 Mem Write(MB/s) :     0.00 --|\n"
		"|-- SKT  0 P. Write (T/s):       4000 --||-- SKT  1 P. Write (T/s):          0 --|\n"
		"|-- SKT  0 Memory (MB/s):        5.00 --||-- SKT  1 Memory (MB/s):        0.00 --|\n"
		RULE RULE "\n"
		"            \r" RULE RULE "\n"
		"            \r|--                 System Read Throughput(MB/s):          4.00                --|\n"
		"            \r|--                System Write Throughput(MB/s):          1.00                --|\n"
		"            \r|--               System Memory Throughput(MB/s):          5.00                --|\n"
		"            \r" RULE RULE "\n");
	/* clang-format on */
}

Test(pcm_memory, an_idle_channel_is_shown_only_on_request)
{
	layout.columns = 1;
	cr_assert_null(strstr(strstr(render(0), "\n|--             Socket  1"), "Mem Ch "));
	cr_assert(strstr(render(MEMORY_ALL_CHANNELS), "\n|-- Mem Ch  0: Reads (MB/s):     0.00"));
	cr_assert_null(strstr(render(MEMORY_NO_CHANNELS), "Ch"));
	cr_assert(strstr(render(PCM_CSV), "    5.00,,,    0.00,"));
	cr_assert_null(strstr(render(PCM_CSV | MEMORY_ALL_CHANNELS), ",,,"));
}

Test(pcm_memory, a_rank_moves_64_bytes_for_each_event)
{
	layout.ranks[0] = (struct memory_rank){ 3, { "memory_read", "memory_write" } };
	layout.rank_count = 1;
	cr_assert(strstr(render(0), "\n|-- Mem Ch  0 R 3: Reads (MB/s):   256.00 --||-- Mem Ch"));
	cr_assert(strstr(render(PCM_CSV), "Time,Mem_Ch0_R3_reads,Mem_Ch0_R3_writes,Mem_Ch0_R3_r"));
	cr_assert(strstr(render(PCM_CSV), ",256.00,64.00,0.00,0.00,\n"));
	cr_assert_eq(
		cpudb_rank_event(cpudb_find_memory_events(cpu_model_of(CPU(0x3e, 4))), 3, false),
		0xffb3);
	cr_assert_eq(
		cpudb_rank_event(cpudb_find_memory_events(cpu_model_of(CPU(0x55, 7))), 7, true),
		0x10bf);
}

Test(pcm_memory, each_cpu_has_pcms_modes_and_lines)
{
	static const struct {
		unsigned int model, stepping;
		enum memory_mode mode;
		size_t socket_lines; /* 0 if the mode is refused */
	} cases[] = {
		{ 0x55, 4, MEMORY_PMM, 0 },	{ 0x55, 7, MEMORY_DEFAULT, 37 },
		{ 0x55, 7, MEMORY_PARTIAL, 4 }, { 0x55, 7, MEMORY_CACHED, 5 },
		{ 0x6a, 6, MEMORY_DEFAULT, 5 }, { 0x6a, 6, MEMORY_CACHED, 8 },
		{ 0x6a, 6, MEMORY_MIXED, 8 },	{ 0x8f, 8, MEMORY_PMM, 5 },
		{ 0x8f, 8, MEMORY_MIXED, 0 },	{ 0xad, 1, MEMORY_DEFAULT, 7 },
		{ 0xad, 1, MEMORY_PMM, 0 },	{ 0x01, 0, MEMORY_DEFAULT, 3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		size_t lines = 0;

		if (memory_choose_figures(&layout.figures, CPU(cases[i].model, cases[i].stepping),
					  cases[i].mode, 0))
			for (size_t n = 0; layout.figures.socket[n]; n++)
				lines += layout.figures.socket[n]->label != NULL;
		cr_assert_eq(lines, cases[i].socket_lines, "case %zu has %zu", i, lines);
	}
}

Test(pcm_memory, near_memory_is_0_only_without_cxl)
{
	memory_choose_figures(&layout.figures, CPU(0xad, 1), MEMORY_DEFAULT, 0);
	cr_assert(strstr(render(0), "|-- SKT  0 NM miss Bw(MB/s):      n/a --|"));
	layout.lacks_far_memory = true;
	cr_assert(strstr(render(0), "|-- SKT  0 NM miss Bw(MB/s):     0.00 --|"));
}
