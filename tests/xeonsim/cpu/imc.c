// SPDX-License-Identifier: GPL-2.0-only
/* The memory controllers: a box a channel, and free-running counters a controller. */
#include <linux/bitfield.h>

#include "block.h"
#include "channels.h"
#include "cpu/common.h"
#include "hbm.h"
#include "machine.h"
#include "mmio.h"

#define DRAM_HZ 1600000000ULL /* the model's choice */
/* Transfers in a cycle of that clock. Intel's event list gives Granite Rapids' number. */
#define DDR_TRANSFERS 2
#define GNR_TRANSFERS 4

#define UBOX_MMIO_BASE 0xd0
#define UBOX_MMIO_BASE_BITS GENMASK(28, 0) /* in units of the window's size */
#define UBOX_MEMORY_BAR(controller) (0xd8 + 4 * (controller))
#define UBOX_MEMORY_BAR_BITS GENMASK(10, 0) /* in pages */

/* Where the model's firmware puts the controllers in a socket's window. */
#define CONTROLLER_STRIDE 0x40000
#define CONTROLLER(number) (0x100000 + (number)*CONTROLLER_STRIDE)
#define CHANNEL_STRIDE 0x4000
#define CHANNELS_OF(number, count)                                  \
	{                                                           \
		CONTROLLER(number) + 0x22800, count, CHANNEL_STRIDE \
	}
#define EIGHT_CHANNELS \
	SIM_RUNS(CHANNELS_OF(0, 2), CHANNELS_OF(1, 2), CHANNELS_OF(2, 2), CHANNELS_OF(3, 2))

#define CAS(event_code, bits, direction, from, to)                          \
	{                                                                   \
		.code = event_code, .umask = bits, .bytes = SIM_LINE_BYTES, \
		.flow = SIM_MEMORY_##direction, .first = from, .end = to    \
	}
#define FREE_CAS(counters, direction)                                                          \
	{                                                                                      \
		.channels = counters, .bytes = SIM_LINE_BYTES, .flow = SIM_MEMORY_##direction, \
		.end = SIM_EVENT_CYCLE                                                         \
	}

/* clang-format off */

/* A channel has one, two or four read queues. */
#define QUEUE_INSERTS(bits, from, to) CAS(0x10, bits, READ, from, to)
#define QUEUE_OCCUPANCY(event_code, from, to) \
	{ .code = event_code, .traffic = SIM_OCCUPANCY, .first = from, .end = to }

/* Persistent memory's inserts into its own queues, and up to Ice Lake its commands. */
#define PMEM_INSERTS(event_code, direction) CAS(event_code, 0x00, PMEM_##direction, 0, 24)
#define PMEM_COMMANDS(bits, direction) CAS(0xea, bits, PMEM_##direction, 0, 24)

/* Umask 0 counts HCLK, which the model takes for half of DCLK. Umask 1 adds the other half. */
#define HALF_DCLK(bits) { .code = 0x01, .umask = bits, .traffic = SIM_HALF_CLOCK }

/* Each umask bit has a share, so that leaving out the underfill reads, say, gives too few. */
static const struct sim_event snb_events[] = {
	{ .code = 0x00, .traffic = SIM_CLOCK },
	CAS(0x04, 0x01, READ, 0, 21), CAS(0x04, 0x02, READ, 21, 24),
	CAS(0x04, 0x04, WRITE, 0, 18), CAS(0x04, 0x08, WRITE, 18, 24),
	{}
};

static const struct sim_event skx_events[] = {
	{ .code = 0x00, .traffic = SIM_CLOCK },
	CAS(0x04, 0x01, READ, 0, 21), CAS(0x04, 0x02, READ, 21, 24),
	CAS(0x04, 0x04, WRITE, 0, 18), CAS(0x04, 0x08, WRITE, 18, 24),
	QUEUE_INSERTS(0x00, 0, 24), QUEUE_OCCUPANCY(0x80, 0, 24),
	PMEM_INSERTS(0xe3, READ), PMEM_INSERTS(0xe7, WRITE),
	PMEM_COMMANDS(0x02, READ), PMEM_COMMANDS(0x04, WRITE),
	{}
};

static const struct sim_event icx_events[] = {
	{ .code = 0x00, .traffic = SIM_CLOCK },
	CAS(0x04, 0x01, READ, 0, 15), CAS(0x04, 0x02, READ, 15, 21),
	CAS(0x04, 0x04, READ, 21, 23), CAS(0x04, 0x08, READ, 23, 24),
	CAS(0x04, 0x10, WRITE, 0, 18), CAS(0x04, 0x20, WRITE, 18, 24),
	QUEUE_INSERTS(0x01, 0, 14), QUEUE_OCCUPANCY(0x80, 0, 14),
	QUEUE_INSERTS(0x02, 14, 24), QUEUE_OCCUPANCY(0x81, 14, 24),
	PMEM_INSERTS(0xe3, READ), PMEM_INSERTS(0xe7, WRITE),
	PMEM_COMMANDS(0x02, READ), PMEM_COMMANDS(0x04, WRITE),
	{}
};

static const struct sim_event spr_events[] = {
	HALF_DCLK(0x00), HALF_DCLK(0x01),
	CAS(0x05, 0xc1, READ, 0, 15), CAS(0x05, 0xc2, READ, 15, 21),
	CAS(0x05, 0xc4, READ, 21, 23), CAS(0x05, 0xc8, READ, 23, 24),
	CAS(0x05, 0xd0, WRITE, 0, 18), CAS(0x05, 0xe0, WRITE, 18, 24),
	QUEUE_INSERTS(0x01, 0, 14), QUEUE_OCCUPANCY(0x80, 0, 14),
	QUEUE_INSERTS(0x02, 14, 24), QUEUE_OCCUPANCY(0x81, 14, 24),
	PMEM_INSERTS(0xe3, READ), PMEM_INSERTS(0xe7, WRITE),
	{}
};

static const struct sim_event hbm_events[] = {
	HALF_DCLK(0x00), HALF_DCLK(0x01),
	CAS(0x05, 0xc1, READ, 0, 15), CAS(0x05, 0xc2, READ, 15, 21),
	CAS(0x05, 0xc4, READ, 21, 23), CAS(0x05, 0xc8, READ, 23, 24),
	CAS(0x05, 0xd0, WRITE, 0, 18), CAS(0x05, 0xe0, WRITE, 18, 24),
	{}
};

/* The sub-channels take 14 and 10 lines of 24, so that twice one of them is not their sum. */
static const struct sim_event gnr_events[] = {
	HALF_DCLK(0x00), HALF_DCLK(0x01),
	CAS(0x05, 0xc1, READ, 0, 8), CAS(0x05, 0xc2, READ, 8, 12),
	CAS(0x05, 0xc4, READ, 12, 13), CAS(0x05, 0xc8, READ, 13, 14),
	CAS(0x06, 0xc1, READ, 14, 20), CAS(0x06, 0xc2, READ, 20, 22),
	CAS(0x06, 0xc4, READ, 22, 23), CAS(0x06, 0xc8, READ, 23, 24),
	CAS(0x05, 0xd0, WRITE, 0, 10), CAS(0x05, 0xe0, WRITE, 10, 14),
	CAS(0x06, 0xd0, WRITE, 14, 21), CAS(0x06, 0xe0, WRITE, 21, 24),
	QUEUE_INSERTS(0x10, 0, 9), QUEUE_OCCUPANCY(0x80, 0, 9),
	QUEUE_INSERTS(0x20, 9, 14), QUEUE_OCCUPANCY(0x81, 9, 14),
	QUEUE_INSERTS(0x40, 14, 21), QUEUE_OCCUPANCY(0x82, 14, 21),
	QUEUE_INSERTS(0x80, 21, 24), QUEUE_OCCUPANCY(0x83, 21, 24),
	{}
};

/* clang-format on */

#define PCI_BLOCK                                                         \
	.space = SIM_ACCESS_PCI, .box_control = 0xf4, .control_bytes = 4, \
	.controls = { 0xd8, 0xdc, 0xe0, 0xe4, 0xf0 }, .counters = { 0xa0, 0xa8, 0xb0, 0xb8, 0xd0 }

static const struct sim_block ring_block = { PCI_BLOCK };
static const struct sim_block skx_block = { PCI_BLOCK, .stack = 2 };

static const struct sim_block mmio_block = {
	.space = SIM_ACCESS_MMIO,
	.controls = { 0x40, 0x44, 0x48, 0x4c, 0x54 },
	.counters = { 0x08, 0x10, 0x18, 0x20, 0x38 },
	.control_bytes = 4,
};

#define CHANNEL \
	.name = "imc", .counters = 5, .width = 48, .clock_hz = DRAM_HZ, .seen = sim_channel_seen
#define PCI_BOX                                                        \
	CHANNEL, .fixed_hz = DRAM_HZ, .box_control = &sim_box_control, \
		 .control = &sim_plain_control, .transfers_a_cycle = DDR_TRANSFERS
#define PCI_CHANNEL PCI_BOX, .events = snb_events
#define ICX_CHANNEL                                                                         \
	CHANNEL, .fixed_hz = DRAM_HZ / 2, .box_control = &sim_box_control,                  \
		 .control = &sim_plain_control, .events = icx_events, .block = &mmio_block, \
		 .waited = sim_channel_waited, .transfers_a_cycle = DDR_TRANSFERS
#define SPR_CHANNEL                                                        \
	CHANNEL, .fixed_hz = DRAM_HZ, .box_control = &sim_spr_box_control, \
		 .control = &sim_spr_plain_control, .block = &mmio_block,  \
		 .unit_type = SIM_UNIT_IMC, .waited = sim_channel_waited

#define PAIR(slot, function)                    \
	{                                       \
		PCI_DEVFN(slot, function), 2, 1 \
	}
#define HSX_PAIRS SIM_RUNS(PAIR(20, 0), PAIR(21, 0), PAIR(23, 0), PAIR(24, 0))

static const u16 bdx_ids[] = { 0x6fb0, 0x6fb1, 0x6fb4, 0x6fb5, 0x6fd0, 0x6fd1, 0x6fd4, 0x6fd5 };

const struct sim_box_type sim_snb_imc = {
	PCI_CHANNEL,
	.block = &ring_block,
	.runs = SIM_RUNS(PAIR(16, 0), PAIR(16, 4)),
	.pci_ids = SIM_PCI_IDS(0x3cb0, 0x3cb1, 0x3cb4, 0x3cb5),
};

const struct sim_box_type sim_ivb_imc = {
	PCI_CHANNEL,
	.block = &ring_block,
	.runs = SIM_RUNS(PAIR(16, 4), PAIR(16, 0), PAIR(30, 4), PAIR(30, 0)),
	.pci_ids = SIM_PCI_IDS(0x0eb4, 0x0eb5, 0x0eb0, 0x0eb1, 0x0ef4, 0x0ef5, 0x0ef0, 0x0ef1),
};

const struct sim_box_type sim_hsx_imc = {
	PCI_CHANNEL,
	.block = &ring_block,
	.runs = HSX_PAIRS,
	.pci_ids = SIM_PCI_IDS(0x2fb0, 0x2fb1, 0x2fb4, 0x2fb5, 0x2fd0, 0x2fd1, 0x2fd4, 0x2fd5),
};

const struct sim_box_type sim_bdx_imc = { PCI_CHANNEL, .block = &ring_block, .runs = HSX_PAIRS,
					  .pci_ids = bdx_ids };
const struct sim_box_type sim_bdx_de_imc = { PCI_CHANNEL, .block = &ring_block,
					     .runs = SIM_RUNS(PAIR(20, 0)), .pci_ids = bdx_ids };

const struct sim_box_type sim_skx_imc = {
	PCI_BOX,
	.events = skx_events,
	.waited = sim_channel_waited,
	.block = &skx_block,
	.runs = SIM_RUNS({ PCI_DEVFN(10, 2), 3, 4 }, { PCI_DEVFN(12, 2), 3, 4 }),
	.pci_ids = SIM_PCI_IDS(0x2042, 0x2046, 0x204a, 0x2042, 0x2046, 0x204a),
};

const struct sim_box_type sim_icx_imc = { ICX_CHANNEL, .runs = EIGHT_CHANNELS };
const struct sim_box_type sim_icxd_imc = { ICX_CHANNEL,
					   .runs = SIM_RUNS(CHANNELS_OF(0, 3), CHANNELS_OF(1, 3)) };
const struct sim_box_type sim_spr_imc = { SPR_CHANNEL, .events = spr_events,
					  .transfers_a_cycle = DDR_TRANSFERS,
					  .runs = EIGHT_CHANNELS };

/* PCM programs these boxes like DDR channels. Their place in the window is the model's choice. */
const struct sim_box_type sim_spr_hbm = {
	.name = "hbm",
	.runs = SIM_RUNS({ 0x401c00, SIM_HBM_BOXES, CHANNEL_STRIDE }),
	.counters = 4,
	.width = 48,
	.box_control = &sim_spr_box_control,
	.control = &sim_spr_plain_control,
	.events = hbm_events,
	.clock_hz = DRAM_HZ,
	.block = &mmio_block,
	.unit_type = SIM_UNIT_HBM,
	.describe = sim_add_hbm_function,
	.is_present = sim_hbm_is_present,
	.seen = sim_hbm_seen,
};

#define GNR_CHANNELS(first, count)                                             \
	SPR_CHANNEL, .events = gnr_events, .transfers_a_cycle = GNR_TRANSFERS, \
		     .runs = SIM_RUNS({ first, count, CHANNEL_STRIDE })

const struct sim_box_type sim_gnr_imc = { GNR_CHANNELS(0x24e800, 12) };
const struct sim_box_type sim_gnrd_imc = { GNR_CHANNELS(0x208800, 4) };
const struct sim_box_type sim_srf_imc = { GNR_CHANNELS(0x24e800, 8) };
const struct sim_box_type sim_grr_imc = { GNR_CHANNELS(0x24e800, 2) };

/* The bits around each field are set, so that a reader has to mask them. */
void sim_fill_memory_bars(struct sim_function *function, const struct sim_socket *socket,
			  unsigned int stack)
{
	unsigned int i;

	sim_config_set(function, UBOX_MMIO_BASE, 4,
		       sim_mmio_base(socket) / SIM_MMIO_WINDOW | ~UBOX_MMIO_BASE_BITS);
	for (i = 0; i < sim_most_boxes(sim_machine.cpu_model->controllers); i++)
		sim_config_set(function, UBOX_MEMORY_BAR(i), 4,
			       CONTROLLER(i) / SZ_4K | ~UBOX_MEMORY_BAR_BITS);
}

/* Reads, writes, the same of persistent memory, and the clock. */
static const struct sim_block icx_free_block = { SIM_ACCESS_MMIO,
						 .counters = { 0x10, 0x18, 0x20, 0x28, 0x30 } };
static const struct sim_event icx_free_events[] = { FREE_CAS(BIT(0), READ),
						    FREE_CAS(BIT(1), WRITE),
						    FREE_CAS(BIT(2), PMEM_READ),
						    FREE_CAS(BIT(3), PMEM_WRITE),
						    { .channels = BIT(4), .traffic = SIM_CLOCK },
						    {} };

/* The clock, and the cycles of two queues, which the model leaves empty. */
static const struct sim_block spr_free_block = { SIM_ACCESS_MMIO,
						 .counters = { 0x30, 0x98, 0xa0 } };

#define FREE_RUNNING(count)                                                             \
	.name = "imc_free", .width = 48, .clock_hz = DRAM_HZ, .seen = sim_channel_seen, \
	.runs = SIM_RUNS({ CONTROLLER(0) + 0x2280, count, CONTROLLER_STRIDE }),         \
	.transfers_a_cycle = DDR_TRANSFERS
#define ICX_FREE_RUNNING(count) \
	FREE_RUNNING(count), .counters = 5, .block = &icx_free_block, .events = icx_free_events

const struct sim_box_type sim_icx_imc_free = { ICX_FREE_RUNNING(4) };
const struct sim_box_type sim_icxd_imc_free = { ICX_FREE_RUNNING(2) };

const struct sim_box_type sim_spr_imc_free = {
	FREE_RUNNING(4),
	.counters = 3,
	.block = &spr_free_block,
	.events = SIM_EVENTS({ .channels = BIT(0), .traffic = SIM_CLOCK }),
};

/* All requests, reads and writes. */
static const struct sim_block adl_block = { SIM_ACCESS_MMIO, .counters = { 0x40, 0x58, 0xa0 } };

const struct sim_box_type sim_adl_imc = {
	.name = "imc",
	.runs = SIM_RUNS({ 0xd800, 2, 0x10000 }),
	.counters = 3,
	.width = 64,
	.block = &adl_block,
	.events = SIM_EVENTS(FREE_CAS(BIT(0) | BIT(1), READ), FREE_CAS(BIT(0) | BIT(2), WRITE)),
	.seen = sim_channel_seen,
};
