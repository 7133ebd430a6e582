/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * The CPU's own PCI functions that tell the stacks' root buses, and the rules by which a port map
 * places a function of a root bus. The module and libpcmon each find the functions in their own way.
 */
#ifndef CPUDB_PCI_H
#define CPUDB_PCI_H

#include "cpudb.h"

#define CPUDB_INTEL 0x8086

/* From Ice Lake on, each stack has this function on its root bus. */
#define MESH2IIO_DEVICE 0x09a2
#define SAD_CONTROL_CFG 0x3f4 /* its register with the ids of the stack and the socket */
#define SAD_IDS 8

static inline unsigned int cpudb_sad_stack_id(uint32_t sad_control)
{
	return (sad_control >> 4) % SAD_IDS;
}

/* From Sapphire Rapids on, this function lists its socket's root buses by stack id. */
#define MSM_DEVICE 0x09a6
#define MSM_BUS_IDS 32
#define MSM_VALID_BUSES 0x1a0 /* a bit for each id */

/* The offset of the register that has the root bus of this id, and those of three neighbours. */
static inline unsigned int cpudb_msm_bus_register(unsigned int id)
{
	return (id < 16 ? 0x190 : 0x1c0) + id % 16 / 4 * 4;
}

static inline uint8_t cpudb_msm_bus(uint32_t value, unsigned int id)
{
	return (uint8_t)(value >> id % 4 * 8);
}

/* Whether this port has a link inside a chip, which reports Gen1 x1 but carries far more. */
static inline bool cpudb_is_internal_port(uint16_t vendor, uint16_t device)
{
	return vendor == CPUDB_INTEL &&
	       (device == 0x37c5 || /* to the X722 network controller of a C620 chipset */
		device == 0x18d1 || /* to the network controller of an Ice Lake-D */
		device == 0x18da); /* to its QAT */
}

/**
 * struct cpudb_function - what a port map needs to know of a function on a root bus
 * @bus: Its bus, counted from the stack's own root bus.
 * @devfn: Its slot and its function number, as in a PCI address.
 * @device: Its PCI device id.
 * @bridge: It is a bridge.
 */
struct cpudb_function {
	unsigned int bus;
	uint8_t devfn;
	uint16_t device;
	bool bridge;
};

/* Returns the part that counts the function if it is a root port, and otherwise -1. */
static inline int cpudb_root_port_part(const struct cpudb_port_map *port_map,
				       struct cpudb_function function)
{
	int port = (function.devfn >> 3) - port_map->first_slot;

	if (!function.bridge || function.bus || function.devfn & 7 || port < 0 ||
	    port >= port_map->ports)
		return -1;
	return port_map->first_part + port;
}

/* Returns the first of @rules that matches the function, or NULL. @rules may be NULL. */
static inline const struct cpudb_on_die *cpudb_find_on_die(const struct cpudb_on_die *rules,
							   struct cpudb_function function)
{
	unsigned int slot = function.devfn >> 3;

	for (; rules && rules->name; rules++)
		if (function.bus >= rules->first_bus && function.bus <= rules->last_bus &&
		    slot >= rules->first_slot && (!rules->last_slot || slot <= rules->last_slot) &&
		    (!rules->device || function.device == rules->device) &&
		    (!rules->bridge || function.bridge))
			return rules;
	return NULL;
}

#endif
