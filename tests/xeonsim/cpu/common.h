/* SPDX-License-Identifier: GPL-2.0-only */
/* What several CPU models have in common. */
#ifndef XEONSIM_COMMON_H
#define XEONSIM_COMMON_H

#include "cpu/cpu_model.h"
#include "irp.h"

/* The model's choices. Each type of box has its own, so that a reader of the wrong clock fails. */
#define SIM_MESH_HZ 2400000000ULL
#define SIM_IRP_HZ 1250000000ULL

#define SIM_UNCORE_CLOCK .clock_hz = SIM_MESH_HZ, .on_uncore_clock = true

/* The bits of a counter control that all their boxes have. */
#define SIM_CONTROL_BITS .reset = BIT_ULL(17), .overflow = BIT_ULL(20), .enable = BIT_ULL(22)

#define SIM_GLOBAL_CONTROL                                                       \
	{                                                                        \
		.address = 0x700, .freeze = BIT_ULL(63), .unfreeze = BIT_ULL(61) \
	}

/* The addresses are the model's choice: only the discovery table tells them. */
#define SIM_GNR_GLOBAL_CONTROL                                                     \
	{                                                                          \
		.address = 0x3fe0, .other_addresses = 0x3fc0, .freeze = BIT_ULL(0) \
	}

/* The chipset's traffic comes from its SATA controller. */
#define SIM_CHIPSET_SLOT 0x17

/* Members of struct sim_box_type, to which a CPU model adds the addresses. */
#define SIM_SPR_MSR_BOX                                                            \
	.width = 48, .status_offset = 1, .control_offset = 2, .counter_offset = 8, \
	.box_control = &sim_spr_box_control
#define SIM_IIO                                                                                  \
	.name = "iio", .counters = 4, .width = 48, .clock_hz = SIM_IIO_HZ, .seen = sim_iio_seen, \
	.waited = sim_iio_waited
#define SIM_ICX_IIO                                                                \
	SIM_IIO, .counter_offset = 1, .status_offset = 7, .control_offset = 8,     \
		 .box_control = &sim_box_control, .control = &sim_icx_iio_control, \
		 .events = sim_icx_iio_events, .constraints = sim_icx_iio_constraints
#define SIM_SPR_IIO                                                            \
	SIM_IIO, .status_offset = 1, .control_offset = 2, .counter_offset = 8, \
		 .box_control = &sim_spr_box_control, .control = &sim_spr_iio_control
#define SIM_IIO_CLOCK                                                               \
	.name = "iio_clock", .counters = 1, .width = 48, .events = sim_clock_event, \
	.clock_hz = SIM_IIO_HZ
#define SIM_IIO_IN                                                                 \
	.name = "iio_in", .counters = 8, .width = 48, .events = sim_iio_in_events, \
	.count_bytes = 32, .seen = sim_iio_seen
#define SIM_IIO_OUT                                                                  \
	.name = "iio_out", .counters = 8, .width = 48, .events = sim_iio_out_events, \
	.count_bytes = 32, .seen = sim_iio_seen
#define SIM_IRP                                                                   \
	.name = "irp", .width = 48, .clock_hz = SIM_IRP_HZ, .seen = sim_irp_seen, \
	.waited = sim_irp_waited
#define SIM_SKX_IRP                                                                   \
	SIM_IRP, .counters = 2, .counter_offset = 1, .box_control = &sim_box_control, \
		 .control = &sim_plain_control, .events = sim_skx_irp_events
#define SIM_SPR_IRP                                                                      \
	SIM_IRP, .status_offset = 1, .control_offset = 2, .counter_offset = 8,           \
		 .box_control = &sim_spr_box_control, .control = &sim_spr_plain_control, \
		 .events = sim_spr_irp_events

/* From Granite Rapids on, a CPU model gives only the number of its stacks. */
#define SIM_GNR_IIO(stacks)                                                                    \
	SIM_SPR_IIO, .runs = SIM_RUNS({ 0x2900, stacks, 0x10 }), .events = sim_gnr_iio_events, \
		     .constraints = sim_gnr_iio_constraints
#define SIM_GNR_IIO_CLOCK(stacks) SIM_IIO_CLOCK, .runs = SIM_RUNS({ 0x290e, stacks, 0x10 })
#define SIM_GNR_IIO_IN(stacks) \
	SIM_IIO_IN, .runs = SIM_RUNS({ 0x360e, stacks, 0x80 }), .counter_stride = 0x10
#define SIM_GNR_IIO_OUT(stacks) \
	SIM_IIO_OUT, .runs = SIM_RUNS({ 0x2e0e, stacks, 0x80 }), .counter_stride = 0x10
/* Intel's event list gives it four counters, of which PCM uses two. */
#define SIM_GNR_IRP(stacks) SIM_SPR_IRP, .runs = SIM_RUNS({ 0x2a00, stacks, 0x10 }), .counters = 4

extern const struct sim_control_layout sim_icx_iio_control, sim_spr_iio_control;
extern const struct sim_box_control_layout sim_box_control, sim_spr_box_control;
extern const struct sim_control_layout sim_plain_control, sim_spr_plain_control;
/* For a box whose only event is its clock, with the code 0 or 1. */
extern const struct sim_event sim_clock_event[], sim_clock_event_1[];

u64 sim_read_platform_info(const struct sim_socket *socket);
u64 sim_read_cache_slices(const struct sim_socket *socket);
void sim_fill_node_ids(struct sim_function *function, const struct sim_socket *socket,
		       unsigned int stack);
void sim_fill_cache_slices(struct sim_function *function, const struct sim_socket *socket,
			   unsigned int stack);

#endif
