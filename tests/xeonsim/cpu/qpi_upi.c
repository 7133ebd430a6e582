// SPDX-License-Identifier: GPL-2.0-only
/* The boxes of the links between sockets. Each CPU model's speed is the model's choice. */
#include <linux/bitfield.h>

#include "block.h"
#include "cpu/common.h"
#include "links.h"
#include "machine.h"

#define QPI_RATE 0xd4
#define UPI_RATE 0x2e0
#define UPI_PEER 0x94
#define UPI_PEER_SOCKET GENMASK(19, 16)
#define UPI_PEER_PORT GENMASK(12, 8)
#define UPI_STATE 0x120
#define UPI_TRAINED BIT(4)

#define CLOCK(event_code)                                \
	{                                                \
		.code = event_code, .traffic = SIM_CLOCK \
	}
#define FLITS(event_code, bits, link_flow, from, to)                                             \
	{                                                                                        \
		.code = event_code, .umask = bits, .bytes = 1, .flow = link_flow, .first = from, \
		.end = to                                                                        \
	}
#define CYCLES(event_code, which) FLITS(event_code, 0x00, which, 0, 0)

static const struct sim_event qpi_events[] = {
	CLOCK(0x14),
	CYCLES(0x0c, SIM_AWAKE_CYCLES),
	CYCLES(0x0f, SIM_AWAKE_CYCLES),
	CYCLES(0x12, SIM_ASLEEP_CYCLES),
	FLITS(0x00, 0x02, SIM_DATA_OUT, 0, 24),
	FLITS(0x00, 0x04, SIM_NON_DATA_OUT, 0, 24),
	FLITS(0x102, 0x08, SIM_DATA_IN, 0, 21),
	FLITS(0x103, 0x04, SIM_DATA_IN, 21, 24),
	{},
};

/* Inbound data is miscounted on silicon, by 50 to 60% in one test. These miss 13 flits of 24. */
static const struct sim_event hsx_events[] = {
	CLOCK(0x14),
	CYCLES(0x0c, SIM_AWAKE_CYCLES),
	CYCLES(0x0f, SIM_AWAKE_CYCLES),
	CYCLES(0x12, SIM_ASLEEP_CYCLES),
	FLITS(0x00, 0x02, SIM_DATA_OUT, 0, 24),
	FLITS(0x00, 0x04, SIM_NON_DATA_OUT, 0, 24),
	FLITS(0x102, 0x08, SIM_DATA_IN, 0, 10),
	FLITS(0x103, 0x04, SIM_DATA_IN, 23, 24),
	{},
};

/* Umask bits 2:0 choose slots. A link that is awake is always at full width. */
static const struct sim_event upi_events[] = {
	CLOCK(0x01),
	CYCLES(0x21, SIM_ASLEEP_CYCLES),
	CYCLES(0x24, SIM_AWAKE_CYCLES),
	CYCLES(0x26, SIM_AWAKE_CYCLES),
	FLITS(0x03, 0x09, SIM_DATA_IN, 0, 10),
	FLITS(0x03, 0x0a, SIM_DATA_IN, 10, 18),
	FLITS(0x03, 0x0c, SIM_DATA_IN, 18, 24),
	FLITS(0x02, 0x09, SIM_DATA_OUT, 0, 10),
	FLITS(0x02, 0x0a, SIM_DATA_OUT, 10, 18),
	FLITS(0x02, 0x0c, SIM_DATA_OUT, 18, 24),
	FLITS(0x02, 0x91, SIM_NON_DATA_OUT, 0, 10),
	FLITS(0x02, 0x92, SIM_NON_DATA_OUT, 10, 18),
	FLITS(0x02, 0x94, SIM_NON_DATA_OUT, 18, 24),
	{},
};

static const struct sim_control_layout qpi_control = {
	SIM_CONTROL_BITS,
	.threshold = GENMASK_ULL(31, 24),
	.ninth_bit = BIT_ULL(21),
};

#define UPI_FIELDS .threshold = GENMASK_ULL(31, 24), .unmodelled = GENMASK_ULL(63, 32)

static const struct sim_control_layout upi_control = { SIM_CONTROL_BITS, UPI_FIELDS };
static const struct sim_control_layout spr_control = { UPI_FIELDS };

static const struct sim_block qpi_block = {
	.space = SIM_ACCESS_PCI,
	.box_control = 0xf4,
	.controls = { 0xd8, 0xdc, 0xe0, 0xe4 },
	.counters = { 0xa0, 0xa8, 0xb0, 0xb8 },
	.control_bytes = 4,
};

#define UPI_BLOCK \
	.space = SIM_ACCESS_PCI, .controls = { 0x350, 0x358, 0x360, 0x368 }, .control_bytes = 8

static const struct sim_block skx_block = { UPI_BLOCK, .stack = 3, .box_control = 0x378,
					    .counters = { 0x318, 0x320, 0x328, 0x330 } };
static const struct sim_block icx_block = { UPI_BLOCK, .box_control = 0x318,
					    .counters = { 0x320, 0x328, 0x330, 0x338 } };

static void tell_speed(struct sim_request *request, const struct sim_box *box)
{
	const struct sim_socket_link *link = box->type->link;
	struct sim_function *function = sim_companion_function(request, box, link->speed_function);

	if (function)
		sim_config_set(function, link->speed_offset, 4,
			       sim_link_is_trained(box) ? link->speed_value : 0);
}

/* Link 1 has no register, and follows link 0. */
static void describe_qpi(struct sim_request *request, const struct sim_box *box)
{
	if (box->id != 1)
		tell_speed(request, box);
}

/* The links go to each other socket in turn. A lone socket's go to the socket 1 that it lacks. */
static void describe_upi(struct sim_request *request, const struct sim_box *box)
{
	struct sim_function *function = sim_pci_find_function(sim_block_bus(box), box->address);
	unsigned int sockets = max(sim_machine.nr_sockets, 2U);
	unsigned int peer = (box->socket->id + 1 + box->id % (sockets - 1)) % sockets;
	u32 far_end = FIELD_PREP(UPI_PEER_SOCKET, peer) | FIELD_PREP(UPI_PEER_PORT, box->id);
	bool shown = sim_link_is_trained(box) &&
		     sim_chosen(box->socket, SIM_CHOICE_UPI_STATUS) == SIM_UPI_STATUS_PRESENT;

	sim_config_set(function, UPI_STATE, 4, shown ? UPI_TRAINED : 0);
	sim_config_set(function, UPI_PEER, 4, shown ? far_end : 0);
	if (box->type->link->speed_offset)
		tell_speed(request, box);
}

#define LINK(speed, transfers_a_clock, ...)                   \
	.counters = 4, .width = 48, .seen = sim_link_seen,    \
	.clock_hz = (speed)*1000000ULL / (transfers_a_clock), \
	.link = &(const struct sim_socket_link)               \
	{                                                     \
		.megatransfers = (speed), __VA_ARGS__         \
	}

/* The bit above the rate's field is set, so that a reader has to mask it. */
#define QPI(speed, transfers_a_clock)                                                 \
	LINK(speed, transfers_a_clock, .payload = { 1, 8 }, .wire = { 1, 8 },         \
	     .speed_offset = QPI_RATE, .speed_value = BIT(3) | ((speed)-4000) / 800), \
		.name = "qpi", .block = &qpi_block, .box_control = &sim_box_control,  \
		.control = &qpi_control, .describe = describe_qpi

#define QPI_RUNS(count) SIM_RUNS({ PCI_DEVFN(8, 2), count, PCI_DEVFN(1, 0) })

const struct sim_box_type sim_snb_qpi = { QPI(8000, 8), .events = qpi_events, .runs = QPI_RUNS(2),
					  .pci_ids = SIM_PCI_IDS(0x3c41, 0x3c42) };

const struct sim_box_type sim_ivb_qpi = {
	QPI(6400, 8),
	.events = qpi_events,
	.runs = SIM_RUNS({ PCI_DEVFN(8, 2), 2, PCI_DEVFN(1, 0) }, { PCI_DEVFN(24, 2), 1 }),
	.pci_ids = SIM_PCI_IDS(0x0e32, 0x0e33, 0x0e3a),
};

const struct sim_box_type sim_hsx_qpi = { QPI(9600, 4), .events = hsx_events, .runs = QPI_RUNS(3),
					  .pci_ids = SIM_PCI_IDS(0x2f32, 0x2f33, 0x2f3a) };
const struct sim_box_type sim_bdx_qpi = { QPI(8000, 4), .events = hsx_events, .runs = QPI_RUNS(3),
					  .pci_ids = SIM_PCI_IDS(0x6f32, 0x6f33, 0x6f3a) };

#define UPI(speed, ...)                                                       \
	LINK(speed, 8, .payload = { 9, 64 }, .wire = { 6, 43 }, __VA_ARGS__), \
		.name = "upi", .events = upi_events, .describe = describe_upi
#define UPI_AT(slot, function, count, id)                                        \
	.runs = SIM_RUNS({ PCI_DEVFN(slot, function), count, PCI_DEVFN(1, 0) }), \
	.pci_ids = SIM_PCI_IDS([0 ...(count) - 1] = id)
#define RATE(value) .speed_function = 2, .speed_offset = UPI_RATE, .speed_value = (value)
#define SKX_CONTROLS .box_control = &sim_box_control, .control = &upi_control
#define SPR_REGISTERS                                                                      \
	.block = &icx_block, .box_control = &sim_spr_box_control, .control = &spr_control, \
	.unit_type = SIM_UNIT_UPI

const struct sim_box_type sim_skx_upi = { UPI(10400), UPI_AT(14, 0, 3, 0x2058), SKX_CONTROLS,
					  .block = &skx_block };
const struct sim_box_type sim_icx_upi = { UPI(11200), UPI_AT(2, 1, 3, 0x3441), SKX_CONTROLS,
					  .block = &icx_block };

/* Each rate register holds another speed in the field that the other CPU model uses. */
const struct sim_box_type sim_spr_upi = { UPI(16000, RATE(3 | 1 << 5)), UPI_AT(1, 1, 4, 0x3241),
					  SPR_REGISTERS, .mislisted = true };
const struct sim_box_type sim_emr_upi = { UPI(20000), UPI_AT(1, 1, 4, 0x3241), SPR_REGISTERS };
const struct sim_box_type sim_gnr_upi = { UPI(24000, RATE(9 << 5 | 1)), UPI_AT(16, 1, 6, 0x3241),
					  SPR_REGISTERS };
const struct sim_box_type sim_srf_upi = { UPI(20000, RATE(8 << 5 | 1)), UPI_AT(16, 1, 4, 0x3241),
					  SPR_REGISTERS };
