// SPDX-License-Identifier: GPL-2.0-only
/* Skylake-SP, Cascade Lake and Cooper Lake. */
#include "cha.h"
#include "cpu/common.h"
#include "cpu/iio_events.h"
#include "cpu/mesh.h"
#include "cpu/ubox_pcu.h"
#include "machine.h"

#define STACKS 6
#define CACHE_SLICES 28
#define IIO_HZ 1000000000 /* by Intel's event list */
#define CPUBUSNO 0xcc
#define CPUBUSNO_VALID BIT_ULL(63)

static const struct sim_control_layout iio_control = {
	SIM_CONTROL_BITS,
	.threshold = GENMASK_ULL(35, 24),
	.parts = GENMASK_ULL(43, 36),
	.classes = GENMASK_ULL(46, 44),
};

static const struct sim_constraint iio_constraints[] = { { 0x83, 0x3 }, { 0x88, 0xc },
							 { 0x95, 0xc }, { 0xc0, 0xc },
							 { 0xc5, 0xc }, { 0xd4, 0xc },
							 { 0xd5, 0xc }, {} };

static const struct sim_box_type iio = {
	.name = "iio",
	.runs = SIM_RUNS({ 0xa40, STACKS, 0x20 }),
	.counters = 4,
	.width = 48,
	.counter_offset = 1,
	.status_offset = 7,
	.control_offset = 8,
	.box_control = &sim_box_control,
	.control = &iio_control,
	.events = sim_skx_iio_events,
	.constraints = iio_constraints,
	.clock_hz = IIO_HZ,
	.seen = sim_iio_seen,
	.waited = sim_iio_waited,
};

static const struct sim_box_type iio_clock = {
	.name = "iio_clock",
	.runs = SIM_RUNS({ 0xa45, STACKS, 0x20 }),
	.counters = 1,
	.width = 36,
	.events = sim_clock_event,
	.clock_hz = IIO_HZ,
};

/* The free-running counters go by which way the data moves, whoever asked for it. */
static const struct sim_box_type iio_in = {
	.name = "iio_in",
	.runs = SIM_RUNS({ 0xb00, STACKS, 0x10 }),
	.counters = 4,
	.width = 36,
	.count_bytes = 4,
	.events = SIM_EVENTS({ .traffic = SIM_INBOUND_WRITE, .bytes = 4 },
			     { .traffic = SIM_OUTBOUND_READ, .bytes = 4 },
			     SIM_FREE_PEER(SIM_PEER_SOURCE_WRITE, 4),
			     SIM_FREE_PEER(SIM_PEER_TARGET_READ, 4)),
	.seen = sim_iio_seen,
};

static const struct sim_box_type iio_out = {
	.name = "iio_out",
	.runs = SIM_RUNS({ 0xb04, STACKS, 0x10 }),
	.counters = 4,
	.width = 36,
	.count_bytes = 4,
	.events = SIM_EVENTS({ .traffic = SIM_INBOUND_READ, .bytes = 4 },
			     { .traffic = SIM_OUTBOUND_WRITE, .bytes = 4 },
			     SIM_FREE_PEER(SIM_PEER_SOURCE_READ, 4),
			     SIM_FREE_PEER(SIM_PEER_TARGET_WRITE, 4)),
	.seen = sim_iio_seen,
};

static const struct sim_box_type irp = {
	SIM_SKX_IRP,
	.runs = SIM_RUNS({ 0xa58, STACKS, 0x20 }),
	.control_offset = 3,
};

/* A byte a stack. An absent one reads as bus 0. */
static u64 root_buses(const struct sim_socket *socket)
{
	u64 buses = 0;
	unsigned int i;

	for (i = 0; i < STACKS; i++) {
		if (socket->stacks[i].bus)
			buses |= (u64)socket->stacks[i].bus->numbers.start << 8 * i;
	}
	return buses;
}

static u64 read_root_buses(const struct sim_socket *socket)
{
	return root_buses(socket) | CPUBUSNO_VALID;
}

static void fill_root_buses(struct sim_function *function, const struct sim_socket *socket,
			    unsigned int stack)
{
	sim_config_set(function, CPUBUSNO, STACKS, root_buses(socket));
}

static const struct sim_box_type *const box_types[] = {
	&iio,	      &iio_clock,	&iio_in,	 &iio_out,
	&irp,	      &xeonsim_skx_cha, &sim_bdx_ubox,	 &sim_hsx_uclk,
	&sim_skx_pcu, &sim_skx_m2m,	&sim_skx_m2pcie, &sim_skx_m3upi,
	NULL,
};

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info },
					 { 0x300, read_root_buses },
					 { 0x702, sim_read_cache_slices },
					 {} };

static const struct sim_uncore_function functions[] = {
	{ 0x2014, SIM_UNCORE_BUS_0, PCI_DEVFN(8, 0), sim_fill_node_ids },
	{ 0x2016, SIM_UNCORE_BUS_0, PCI_DEVFN(8, 2), fill_root_buses },
	{ 0x2080, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 0) },
	{ 0x2083, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 3), sim_fill_cache_slices },
	{}
};

const struct sim_cpu_model sim_skx = {
	.model = 0x55,
	.channels = &sim_skx_imc,
	.links = &sim_skx_upi,
	.stacks = STACKS,
	.cache_slices = CACHE_SLICES,
	.box_types = box_types,
	.global_control = SIM_GLOBAL_CONTROL,
	.facts = facts,
	.root_ports = { .count = 4, .first_id = 0x2030, .lanes = 4, .generation = 3 },
	.functions = functions,
};
