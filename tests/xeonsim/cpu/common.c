// SPDX-License-Identifier: GPL-2.0-only
#include <asm/tsc.h>

#include "cpu/common.h"
#include "machine.h"

#define UBOX_NODE_ID 0xc0
#define UBOX_NODE_MAP 0xd4 /* three bits a physical package */
#define CAPID_CACHE_SLICES 0x9c /* a bit a slice, into the next dword */
#define BUS_CLOCK_KHZ 100000

const struct sim_box_control_layout sim_box_control = {
	.reset_controls = BIT_ULL(0),
	.reset_counters = BIT_ULL(1),
	.freeze = BIT_ULL(8),
	.other = GENMASK_ULL(17, 16),
};

const struct sim_box_control_layout sim_spr_box_control = {
	.freeze = BIT_ULL(0),
	.reset_controls = BIT_ULL(8),
	.reset_counters = BIT_ULL(9),
};

#define IIO_FIELDS                                                      \
	.threshold = GENMASK_ULL(35, 24), .parts = GENMASK_ULL(47, 36), \
	.classes = GENMASK_ULL(50, 48)

const struct sim_control_layout sim_icx_iio_control = { SIM_CONTROL_BITS, IIO_FIELDS };
const struct sim_control_layout sim_spr_iio_control = { IIO_FIELDS };

const struct sim_control_layout sim_plain_control = {
	SIM_CONTROL_BITS,
	.threshold = GENMASK_ULL(31, 24),
};

const struct sim_control_layout sim_spr_plain_control = { .threshold = GENMASK_ULL(31, 24) };

const struct sim_event sim_clock_event[] = { { .code = 0x00, .traffic = SIM_CLOCK }, {} };
const struct sim_event sim_clock_event_1[] = { { .code = 0x01, .traffic = SIM_CLOCK }, {} };

/* Bits 15:8 are the nominal frequency, without which PCM does not start. */
u64 sim_read_platform_info(const struct sim_socket *socket)
{
	return clamp(DIV_ROUND_CLOSEST(tsc_khz, BUS_CLOCK_KHZ), 1U, 255U) << 8;
}

u64 sim_read_cache_slices(const struct sim_socket *socket)
{
	return sim_machine.cache_slices;
}

void sim_fill_node_ids(struct sim_function *function, const struct sim_socket *socket,
		       unsigned int stack)
{
	const struct sim_socket *other;
	u32 map = 0;

	sim_for_each_socket(other)
		map |= other->node_id << 3 * other->id;
	sim_config_set(function, UBOX_NODE_ID, 4, socket->node_id);
	sim_config_set(function, UBOX_NODE_MAP, 4, map);
}

void sim_fill_cache_slices(struct sim_function *function, const struct sim_socket *socket,
			   unsigned int stack)
{
	sim_config_set(function, CAPID_CACHE_SLICES, 8,
		       GENMASK_ULL(sim_machine.cache_slices - 1, 0));
}
