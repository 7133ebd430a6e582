// SPDX-License-Identifier: GPL-2.0-only
/* Ice Lake-SP. */
#include "cha.h"
#include "cpu/common.h"
#include "machine.h"

#define STACKS 6
#define IIO_HZ 500000000
#define SAD_CONTROL_CFG 0x3f4

/* The per-stack boxes lie in two runs of three. */
#define STACK_RUNS(first) SIM_RUNS({ (first), 3, 0x20 }, { (first) + 0x90, 3, 0x20 })

static const struct sim_control_layout iio_control = {
	SIM_CONTROL_BITS,
	.threshold = GENMASK_ULL(35, 24),
	.parts = GENMASK_ULL(47, 36),
	.classes = GENMASK_ULL(50, 48),
};

/*
 * A read's data is counted where its completion passes. So the CPU's reads show as completions from
 * the device (0x83/0x80), and 0xc0/0x04 follows the device's reads, as Intel's event list says.
 */
static const struct sim_event iio_events[] = {
	{ 0x01, 0x00, 0, SIM_CLOCK },
	{ 0x83, 0x01, SIM_POSTED, SIM_INBOUND_WRITE, 4 },
	{ 0x83, 0x04, SIM_READ, SIM_INBOUND_READ, 4 },
	{ 0x83, 0x80, SIM_READ, SIM_OUTBOUND_READ, 4 },
	{ 0xc0, 0x01, SIM_POSTED, SIM_OUTBOUND_WRITE, 4 },
	{ 0xc0, 0x04, SIM_READ, SIM_INBOUND_READ, 4 },
	{ 0x84, 0x01, SIM_POSTED, SIM_INBOUND_WRITE, SIM_DMA_BYTES },
	{ 0x84, 0x04, SIM_READ, SIM_INBOUND_READ, SIM_DMA_BYTES },
	{ 0x84, 0x80, SIM_READ, SIM_OUTBOUND_READ, SIM_MMIO_BYTES },
	{ 0xc1, 0x01, SIM_POSTED, SIM_OUTBOUND_WRITE, SIM_MMIO_BYTES },
	{ 0xc1, 0x04, SIM_READ, SIM_INBOUND_READ, SIM_DMA_BYTES },
	{}
};

static const struct sim_constraint iio_constraints[] = { { 0x02, 0x3 }, { 0x03, 0x3 },
							 { 0x83, 0x3 }, { 0x88, 0xc },
							 { 0xc0, 0xc }, { 0xc5, 0xc },
							 { 0xd5, 0xc }, {} };

static const struct sim_box_type iio = {
	.name = "iio",
	.runs = STACK_RUNS(0xa50),
	.counters = 4,
	.width = 48,
	.counter_offset = 1,
	.status_offset = 7,
	.control_offset = 8,
	.box_control = &sim_box_control,
	.control = &iio_control,
	.events = iio_events,
	.constraints = iio_constraints,
	.clock_hz = IIO_HZ,
	.seen = sim_iio_seen,
};

static const struct sim_box_type iio_clock = {
	.name = "iio_clock",
	.runs = STACK_RUNS(0xa55),
	.counters = 1,
	.width = 48,
	.events = sim_clock_event,
	.clock_hz = IIO_HZ,
};

static const struct sim_box_type iio_in = {
	.name = "iio_in",
	.runs = SIM_RUNS({ 0xaa0, 3, 0x10 }, { 0xb30, 3, 0x10 }),
	.counters = 8,
	.width = 48,
	.events = SIM_EVENTS({ .traffic = SIM_INBOUND_WRITE, .bytes = 32 },
			     { .traffic = SIM_OUTBOUND_READ, .bytes = 32 }),
	.seen = sim_iio_seen,
};

static const struct sim_box_type irp = {
	.name = "irp",
	.runs = STACK_RUNS(0xa4a),
	.counters = 2,
	.width = 48,
	.counter_offset = 1,
	.control_offset = 3,
	.box_control = &sim_box_control,
	.control = &sim_plain_control,
};

static const struct sim_box_type m2pcie = {
	.name = "m2pcie",
	.runs = STACK_RUNS(0xa40),
	.counters = 4,
	.width = 48,
	.counter_offset = 1,
	.control_offset = 6,
	.box_control = &sim_box_control,
	.control = &sim_plain_control,
};

static void fill_sad_control(struct sim_function *function, const struct sim_socket *socket,
			     unsigned int stack)
{
	/* By PMON id: PCIe0, PCIe1, MCP, PCIe2, PCIe3, DMI. */
	static const u8 sad_ids[STACKS] = { 1, 2, 3, 4, 5, 0 };

	sim_config_set(function, SAD_CONTROL_CFG, 4, sad_ids[stack] << 4 | socket->id);
}

static const struct sim_box_type *const box_types[] = {
	&iio,	   &iio_clock,	    &iio_in,  &irp, &m2pcie, &xeonsim_icx_cha,
	&sim_ubox, &sim_ubox_clock, &sim_pcu, NULL,
};

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info },
					 { 0x702, sim_read_cache_slices },
					 {} };

static const struct sim_uncore_function functions[] = {
	{ 0x09a2, SIM_EACH_STACK, PCI_DEVFN(0, 0), fill_sad_control },
	{ 0x3450, SIM_UNCORE_BUS_0, PCI_DEVFN(0, 0), sim_fill_node_ids },
	{ 0x3458, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 0) },
	{ 0x345b, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 3), sim_fill_cache_slices },
	{}
};

const struct sim_generation sim_icx = {
	.model = 0x6a,
	.stacks = STACKS,
	.cache_slices = 40,
	.box_types = box_types,
	.global_control = SIM_GLOBAL_CONTROL,
	.facts = facts,
	.root_ports = { .count = 4,
			.first_slot = 2,
			.first_id = 0x347a,
			.lanes = 4,
			.generation = 4 },
	.functions = functions,
};
