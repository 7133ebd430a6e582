/* SPDX-License-Identifier: GPL-2.0-only */
/* Boxes whose registers are a block of bytes, in a function's config space or in MMIO. */
#ifndef XEONSIM_BLOCK_H
#define XEONSIM_BLOCK_H

#include "box.h"
#include "discovery.h"
#include "pci.h"

#define SIM_NAMELESS_ID 0xfffe /* of a function whose id is not documented */
#define SIM_PCI_IDS(...) ((const u16[]){ __VA_ARGS__ })

/*
 * Offsets are from the start of config space, or from the box's address in its socket's MMIO
 * window. The address of a box in config space is its function's devfn.
 */
struct sim_block {
	enum sim_unit_access space;
	u8 stack; /* the PMON id of the stack whose bus has the function; 0: it is on the UBOX's */
	bool in_io_hub; /* it is on the bus of stack 0, the only stack before Skylake */
	u16 box_control;
	u16 controls[SIM_MAX_COUNTERS], counters[SIM_MAX_COUNTERS];
	u8 control_bytes;
};

/* NULL where the machine file leaves that bus out, and with it the box. */
const struct sim_root_bus *sim_block_bus(const struct sim_box *box);
struct sim_box *sim_block_at(struct sim_socket *socket, u32 mmio_offset);

/* As sim_add_cpu_function(), with the function 0 without which Linux would not find it. */
struct sim_function *sim_add_block_function(struct sim_request *request, const struct sim_box *box,
					    u8 devfn, u16 id);
struct sim_function *sim_companion_function(struct sim_request *request, const struct sim_box *box,
					    unsigned int number);
void sim_add_block_functions(struct sim_request *request, const struct sim_socket *socket);

#endif
