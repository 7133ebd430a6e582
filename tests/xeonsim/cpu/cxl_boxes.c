// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two boxes of a CXL port. Only the discovery tables tell their addresses and offsets, so these
 * are the model's choice, as are their clocks. Each CPU model counts traffic only in the events
 * that PCM reads on it, because no other source gives an event's scale.
 */
#include "block.h"
#include "cpu/common.h"
#include "cxl.h"

#define CXLCM_HZ 2000000000
#define CXLDP_HZ 1100000000
#define PORT_STRIDE 0x8000

#define CLOCK(bits)                                               \
	{                                                         \
		.code = 0x01, .umask = bits, .traffic = SIM_CLOCK \
	}
#define DATA(event_code, bits, which, size, ...)                                           \
	{                                                                                  \
		.code = event_code, .umask = bits, .flow = SIM_CXL_##which, .bytes = size, \
		__VA_ARGS__                                                                \
	}

/* PCM's library and pcm-memory disagree on the size of these counts. */
#define DISPUTED(bits, which, size) \
	DATA(0x02, bits, which, size, .choice = SIM_CHOICE_CXL, .option = SIM_CXL_##size##_BYTES)

static const struct sim_control_layout control = { .threshold = GENMASK_ULL(31, 24),
						   .unmodelled = GENMASK_ULL(55, 32) };

static const struct sim_block cxlcm_block = {
	.space = SIM_ACCESS_MMIO,
	.controls = { 0x50, 0x58, 0x60, 0x68, 0x70, 0x78, 0x80, 0x88 },
	.counters = { 0x08, 0x10, 0x18, 0x20, 0x28, 0x30, 0x38, 0x40 },
	.control_bytes = 8,
};

static const struct sim_block cxldp_block = {
	.space = SIM_ACCESS_MMIO,
	.controls = { 0x30, 0x38, 0x40, 0x48 },
	.counters = { 0x08, 0x10, 0x18, 0x20 },
	.control_bytes = 8,
};

/* The first four counters are for what is sent, and the others for what is received. */
static const struct sim_constraint cxlcm_constraints[] = {
	{ 0x02, 0x0f }, { 0x05, 0x0f }, { 0x40, 0xf0 },
	{ 0x41, 0xf0 }, { 0x42, 0xf0 }, { 0x43, 0xf0 },
	{ 0x4b, 0xf0 }, { 0x52, 0xf0 }, {}
};

#define CXL_BOX(first)                                                        \
	.runs = SIM_RUNS({ first, SIM_CXL_PORTS, PORT_STRIDE }), .width = 48, \
	.box_control = &sim_spr_box_control, .control = &control,             \
	.is_present = sim_cxl_is_present, .seen = sim_cxl_seen
#define CXLCM                                                                      \
	CXL_BOX(0x600e00), .name = "cxlcm", .counters = 8, .block = &cxlcm_block,  \
			   .constraints = cxlcm_constraints, .clock_hz = CXLCM_HZ, \
			   .unit_type = SIM_UNIT_CXLCM
#define CXLDP                                                                     \
	CXL_BOX(0x604d00), .name = "cxldp", .counters = 4, .block = &cxldp_block, \
			   .clock_hz = CXLDP_HZ, .unit_type = SIM_UNIT_CXLDP

const struct sim_box_type sim_spr_cxlcm = {
	CXLCM,
	.events = SIM_EVENTS(CLOCK(0x02), DISPUTED(0x10, MEMORY_WRITE, 32),
			     DISPUTED(0x10, MEMORY_WRITE, 64), DISPUTED(0x04, CACHE_TO_DEVICE, 32),
			     DISPUTED(0x04, CACHE_TO_DEVICE, 64)),
};

const struct sim_box_type sim_spr_cxldp = { CXLDP, .events = SIM_EVENTS(CLOCK(0x01)) };

const struct sim_box_type sim_gnr_cxlcm = {
	CXLCM,
	.events = SIM_EVENTS(CLOCK(0x02), DATA(0x41, 0x10, MEMORY_READ, 64),
			     DATA(0x41, 0x04, CACHE_TO_HOST, 64),
			     DATA(0x02, 0x04, CACHE_TO_DEVICE, 64)),
};

const struct sim_box_type sim_gnr_cxldp = {
	CXLDP,
	.events = SIM_EVENTS(CLOCK(0x01), DATA(0x02, 0x20, MEMORY_WRITE, 64)),
};

/* No two weights are equal, and each is over 3%, so that leaving out any request shows. */
const struct sim_cxl_request sim_spr_cxl_requests[] = {
	{ 0x01, 0x10c81782, 30 }, /* the cores' data reads */
	{ 0x01, 0x10c89782, 17 }, /* their prefetches */
	{ 0x01, 0x10c80782, 14 }, /* reads for ownership */
	{ 0x01, 0x10ccc782, 11 }, /* their prefetches */
	{ 0x01, 0x10c80b82, 9 }, /* code reads */
	{ 0x01, 0x10ccd782, 8 }, /* prefetches into the L3 cache: of data */
	{ 0x01, 0x10c88782, 6 }, /* for ownership */
	{ 0x01, 0x10cccf82, 5 }, /* of code */
	{}
};

const struct sim_cxl_request sim_emr_cxl_requests[] = {
	{ 0x01, 0x20c81682, 20 }, /* the cores' data reads */
	{ 0x01, 0x20c89682, 13 }, /* their prefetches */
	{ 0x01, 0x20c80682, 12 }, /* reads for ownership */
	{ 0x01, 0x20ccc682, 11 }, /* their prefetches */
	{ 0x01, 0x20ccd682, 10 }, /* prefetches into the L3 cache: of data */
	{ 0x01, 0x20c88682, 9 }, /* for ownership */
	{ 0x40, 0x20e81682, 8 }, /* requests of other sockets: for data */
	{ 0x40, 0x20e80682, 7 }, /* for a current copy */
	{ 0x40, 0x20e80e82, 6 }, /* for code */
	{ 0x40, 0x20e82682, 5 }, /* for ownership */
	{ 0x40, 0x20e87e82, 4 }, /* to invalidate */
	{}
};
