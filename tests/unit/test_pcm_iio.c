// SPDX-License-Identifier: GPL-2.0-only
/* Tests pcm-iio's event file, and its names for stacks and devices. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "compat/pcm_iio_file.h"
#include "compat/pcm_iio_stacks.h"
#include "fixtures.h"

#define WRITES "ev_sel=0x83,umask=1,ch_mask=1,fc_mask=7"

static struct iio_file file;
static struct text content, why;

static void tear_down(void)
{
	iio_file_release(&file);
	text_free(&content);
	text_free(&why);
}

TestSuite(pcm_iio, .fini = tear_down);

static struct cpu_id xeon(unsigned int model)
{
	return (struct cpu_id){ .intel = true, .family = 6, .model = model, .stepping = 4 };
}

static bool parse(unsigned int model, const char *lines)
{
	struct cpu_id cpu = xeon(model);

	tear_down();
	text_add(&content, lines);
	return iio_file_parse(&file, &cpu, "f", &content, &why);
}

Test(pcm_iio, an_event_is_encoded_for_its_cpu)
{
	cr_assert(parse(0x55, "ctr=3,unit=iio,en=1," WRITES ",multiplier=4,hname=A,vname=B"));
	cr_assert_eq(file.events[0].request.config, UINT64_C(0x701000000183));
	cr_assert_eq(file.events[0].request.counters, 0);
	cr_assert_eq(file.events[0].scale, 4);
	cr_assert(parse(0x6a, WRITES ",multiplier=4,divider=8,hname=A,vname=B"));
	cr_assert_eq(file.events[0].request.config, UINT64_C(0x7001000000183));
	cr_assert_eq(file.events[0].scale, 0.5);
	cr_assert(parse(0x6a, "ctr=3,ev_sel=65,thresh=010,edge_det=1,invert=1,hname=A,vname=B"));
	cr_assert_eq(file.events[0].request.config, 0x08840041);
	cr_assert_eq(file.events[0].request.counters, 8);
	cr_assert(parse(0x8f, "ctr=1,ev_sel=0x40,umask=0x20,hname=IOTLB Miss,vname=Total"));
	cr_assert_eq(file.events[0].request.counters, 0);
}

Test(pcm_iio, a_row_is_an_events_place_in_its_column)
{
	cr_assert(parse(0x55, WRITES ",hname=A,vname=Part0\n" WRITES ",vname=Total,hname=B\n" WRITES
				     ",hname=A,vname=Part1\n"));
	cr_assert(file.columns == 2 && file.rows == 2);
	cr_assert_str_eq(iio_file_find(&file, 0, 1)->label, "Total");
	cr_assert_str_eq(iio_file_find(&file, 1, 0)->label, "Part1");
	cr_assert_null(iio_file_find(&file, 1, 1));
}

Test(pcm_iio, a_file_may_be_typed_loosely)
{
	cr_assert(parse(0x55, "\xef\xbb\xbf# A=1\r\nTitle\r\n\r\n \"EV_SEL = 0X41\" , umask=,, "
			      "hname= IOTLB Hit ,vname=Total,\r\n"));
	cr_assert(file.count == 1 && file.events[0].request.config == 0x41);
	cr_assert_str_eq(file.events[0].heading, "IOTLB Hit");
}

Test(pcm_iio, an_event_with_a_comment_is_left_out_with_a_note, .init = cr_redirect_stderr)
{
	char line[200] = "";

	cr_assert(parse(0x55, WRITES ",hname=A,vname=B\n" WRITES ",hname=C,vname=D # new\n"));
	cr_assert_eq(file.count, 1);
	fclose(stderr);
	cr_assert(fgets(line, sizeof(line), cr_get_redirected_stderr()) && strstr(line, "f:2: "));
}

Test(pcm_iio, a_bad_line_is_named_with_its_fault)
{
	static const char *const cases[][2] = {
		{ "# nothing\n", "f:1: the file names no event" },
		{ "\n" WRITES ",hname=A", "f:2: the event needs hname=" },
		{ "hname=A,vname=B", "needs ev_sel=" },
		{ "ev_sel=0x83;umask=1", "need commas" },
		{ "ev_sel=-1", "whole number" },
		{ "ev_sel=0x100", "does not fit" },
		{ "ev_sel=1,unit=irp", "only iio" },
		{ "ev_sel=1,mask=1", "'mask' is not one of" },
		{ "ev_sel=1,hname=A,B,vname=C", "'B' is not KEY=VALUE" },
		{ "ev_sel=1,ctr=4,hname=A,vname=B", "ctr=" },
		{ "ev_sel=1,divider=0,hname=A,vname=B", "divider=" },
		{ "ev_sel=1,hname=A,vname=B\nev_sel=65,hname=A,vname=B", "f:2: the column 'A'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		cr_assert_not(parse(0x55, cases[i][0]), "%s", cases[i][0]);
		cr_assert(strstr(text_string(&why), cases[i][1]), "%s", text_string(&why));
	}
}

Test(pcm_iio, a_file_has_no_more_events_than_the_module_takes)
{
	struct text lines = { 0 };

	for (int i = 0; i <= MAX_BOX_EVENTS; i++)
		text_printf(&lines, "ev_sel=1,hname=A,vname=%d\n", i);
	cr_assert_not(parse(0x55, text_string(&lines)));
	cr_assert(strstr(text_string(&why), "f:129: a file may have at most 128"));
	text_free(&lines);
}

Test(pcm_iio, stacks_have_pcms_names)
{
	static const struct {
		unsigned int model, number;
		const char *ours, *theirs;
		size_t count;
	} cases[] = {
		{ 0x55, 0, "DMI", "IIO Stack 0 - CBDMA/DMI      ", 6 },
		{ 0x6a, 1, "PCIe1", "IIO Stack 1 - PCIe1          ", 2 },
		{ 0x86, 3, "DLB", "IIO Stack 3 - HQM            ", 1 },
		{ 0x8f, 6, "PCIe2", "IIO Stack 6 - PCIe2 ", 1 },
		{ 0x8f, 9, "PCIe4", "IIO Stack 9  - PCIe4", 1 },
		{ 0x8f, 10, "DMI", "IIO Stack 10 - DMI  ", 1 },
		{ 0xcf, 1, "PCIe0", "IIO Stack 1 - PCIe3 ", 1 },
		{ 0xcf, 7, "DMI", "IIO Stack 7  - DMI", 1 },
		{ 0xad, 9, "HC2", "IIO Stack 9  - HCx3      ", 1 },
		{ 0xaf, 13, "PCIe4", "IIO Stack 13 - Flex PCIe4", 1 },
		{ 0xae, 3, "IIO3", "Stack  3", 1 },
		{ 0xb6, 2, "PCIe", "IIO Stack 2 - PCH/DSA/PCIe   ", 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pcmon_node stack = { .scope = PCMON_SCOPE_STACK,
					    .index = cases[i].number,
					    .name = cases[i].ours };
		struct pcmon_node socket = { .first_child = &stack };
		struct pcmon_node device = { .scope = PCMON_SCOPE_DEVICE, .parent = &stack };
		struct iio_stack stacks[IIO_MAX_STACKS];
		struct cpu_id cpu = xeon(cases[i].model);

		/* Only an accelerator stack is left out for having no device. */
		cr_assert_eq(iio_list_stacks(stacks, &cpu, &socket),
			     strstr(cases[i].theirs, "HCx") ? 0 : cases[i].count);
		stack.first_child = &device;
		cr_assert_eq(iio_list_stacks(stacks, &cpu, &socket), cases[i].count);
		cr_assert_eq(stacks[0].node, &stack);
		cr_assert_str_eq(stacks[0].name, cases[i].theirs);
	}
}

Test(pcm_iio, devices_are_indented_after_a_bridge_and_end_with_their_part)
{
	const struct pcmon_node nodes[] = {
		{ NODE(1, 0, SYSTEM), .name = "system" },
		{ NODE(2, 1, SOCKET), .name = "socket0" },
		{ NODE(3, 2, STACK), .name = "PCIe0" },
		{ NODE(4, 3, PORT), .name = "port", .parts = 0xc },
		{ NODE(5, 4, DEVICE), LINK(32000, 8), .name = "switch", .pci_bus = 0xab,
		  .flags = PCMON_NODE_BRIDGE },
		{ NODE(6, 5, DEVICE), LINK(16000, 16), .name = "drive", .pci_bus = 0xac },
	};
	struct pcmon_topology *topology = make_topology(nodes, ARRAY_SIZE(nodes));

	iio_add_devices(&content, pcmon_topology_find(topology, 3), 1, true);
	cr_assert_str_eq(text_string(&content),
			 "    |0000:AB:00.0|Gen5 x8 |0000:0000 ; Part: 2\n"
			 "        |0000:AC:00.0|Gen4 x16|0000:0000 ; Part: 2\n");
	pcmon_topology_free(topology);
}
