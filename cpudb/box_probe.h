/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * The shape of the tables that say how to find a socket's boxes. Each table names a method and
 * gives that method's parameters. The code of the methods is in kmod/hw/intel/.
 */
#ifndef CPUDB_BOX_PROBE_H
#define CPUDB_BOX_PROBE_H

#include "cpudb.h"

/* Each group of methods takes its parameters from one member of struct cpudb_box_probe. */
enum cpudb_probe_method {
	/* These use the member iio. They differ in how they learn each stack's root bus. */
	CPUDB_PROBE_IIO_BUS_MSR, /* one MSR has all the buses */
	CPUDB_PROBE_IIO_MESH2IIO, /* a PCI function on each root bus names its stack */
	CPUDB_PROBE_IIO_MSM, /* the socket's MSM function lists the buses */

	/* This uses the member irp_boxes, and must come after the probe of the IIO boxes. */
	CPUDB_PROBE_IRP,

	/* This uses the member cha. */
	CPUDB_PROBE_CHA,

	/* These use the member imc. */
	CPUDB_PROBE_IMC,
	CPUDB_PROBE_HBM,

	/* This uses the member mchbar. */
	CPUDB_PROBE_MCHBAR,

	/* These use the member pci. */
	CPUDB_PROBE_PCI_FUNCTIONS, /* each function that exists is a box */
	CPUDB_PROBE_QPI, /* the same, but a link counts as unused until it is seen awake */
	CPUDB_PROBE_UPI, /* the same as QPI, but links that report being untrained are left out */

	/* This uses the member msr_boxes. Each box whose registers answer exists. */
	CPUDB_PROBE_MSR_BOXES,

	/* This uses the member unit, and must come after all other probes of boxes in MSRs. */
	CPUDB_PROBE_DISCOVERED,

	/* These use the member msr. */
	CPUDB_PROBE_ENERGY,
	CPUDB_PROBE_RESIDENCY,
	CPUDB_PROBE_THERMAL,

	CPUDB_PROBE_METHODS,
};

/* The discovery tables call a box a unit. These are their numbers for the types that pcmon uses. */
enum cpudb_unit_type {
	CPUDB_UNIT_CHA = 0,
	CPUDB_UNIT_IIO = 1,
	CPUDB_UNIT_IRP = 2,
	CPUDB_UNIT_M2PCIE = 3,
	CPUDB_UNIT_PCU = 4,
	CPUDB_UNIT_IMC = 6,
	CPUDB_UNIT_MDF = 11,
	CPUDB_UNIT_CXLCM = 12,
	CPUDB_UNIT_CXLDP = 13,
	CPUDB_UNIT_HBM = 14,
	CPUDB_UNIT_B2HOT = 15,
	CPUDB_UNIT_B2CMI = 16,
	CPUDB_UNIT_B2CXL = 17,
	CPUDB_UNIT_B2UPI = 18,
	CPUDB_UNIT_MDF_SBO = 20,
};

/**
 * struct cpudb_ubox - the PCI function, one a socket, that tells which socket a bus belongs to
 * @device: Its PCI device id.
 * @node_id: The config offset of the register with the socket's node id.
 * @node_map: The config offset of the register that gives each package's node id.
 * @on_first_bus: The function is on the first of its socket's buses.
 * @buses_after: If it is not on the first, the number of the socket's buses that follow its own.
 */
struct cpudb_ubox {
	uint16_t device;
	uint16_t node_id;
	uint16_t node_map;
	bool on_first_bus;
	uint8_t buses_after;
};

#define CPUDB_MAX_RANGE_BOXES 256

/**
 * struct cpudb_msr_range - boxes whose MSRs are evenly spaced
 * @first: The box control of the first box.
 * @step: The distance from one box control to the next.
 * @count: The number of boxes, up to CPUDB_MAX_RANGE_BOXES. A count of 0 ends a table.
 */
struct cpudb_msr_range {
	uint32_t first;
	uint16_t step;
	uint16_t count;
};

/* Returns the box control of a box, counted through a table of ranges, or 0 if there is none. */
static inline uint32_t cpudb_box_msr(const struct cpudb_msr_range *range, unsigned int index)
{
	for (; range->count; range++) {
		if (index < range->count)
			return range->first + index * range->step;
		index -= range->count;
	}
	return 0;
}

/**
 * struct cpudb_iio_stack - which IIO box counts a stack
 * @name: The stack's name for users. NULL ends a table.
 * @port_map: The stack's ports and devices.
 * @id: The number by which the firmware's list of root buses knows the stack.
 * @box: The index of the box.
 * @unverified: That this box counts this stack is a guess.
 *
 * Two entries may have the same id. The stack is then mapped only if just one of the boxes exists.
 */
struct cpudb_iio_stack {
	const char *name;
	const struct cpudb_port_map *port_map;
	uint8_t id;
	uint8_t box;
	bool unverified;
};

#define CPUDB_DIE_KINDS 4

/**
 * struct cpudb_stacks_by_die - the stacks of a model that is made from several kinds of die
 * @device: The PCI device id of the function whose register tells the kind of die.
 * @offset: The config offset of that register.
 * @shift: The position of the two bits that hold the kind.
 * @stacks: The stacks of each kind, or NULL where they are not documented.
 */
struct cpudb_stacks_by_die {
	uint16_t device;
	uint16_t offset;
	uint8_t shift;
	const struct cpudb_iio_stack *stacks[CPUDB_DIE_KINDS];
};

/**
 * struct cpudb_free_running - MSRs that always count all the data of each part of an IIO stack
 * @boxes: For each direction, the MSR of each box's part 0, or NULL if no address is known.
 * @part_step: The distance from one part's MSR to the next.
 * @bytes: For each direction, the documented bytes in a count, or 0 if that is in doubt.
 * @width: The number of bits in a counter.
 * @rate_bits: A counter gains at most 2^rate_bits a second.
 * @replace_detectors: Both directions have the unit of the programmed events, and so can show that
 *	a port has no peer traffic; see kmod/sampler/free_running.h.
 */
struct cpudb_free_running {
	const struct cpudb_msr_range *boxes[CPUDB_DIRECTIONS];
	uint8_t part_step;
	uint8_t bytes[CPUDB_DIRECTIONS];
	uint8_t width;
	uint8_t rate_bits;
	bool replace_detectors;
};

/**
 * struct cpudb_iio_probe - how to find the IIO boxes, and the stack of each
 * @boxes: The MSRs of all the boxes that the model can have.
 * @stacks: The stacks, or NULL. A box that no table assigns to a stack is shown as unmapped, until
 *	a measurement finds its stack.
 * @stacks_by_die: Used instead of @stacks where the table depends on the die.
 * @usual_ports: The root ports that a stack is taken to have if no table lists it.
 * @config_reads: The events that may count a read of a device's config space once, on the device's
 *	part, in the order in which to try them. Each has only a config and its counters, and a
 *	config of 0 ends the list. kmod/math/bus_map.h explains their use.
 * @free_running: The stacks' free-running counters.
 */
struct cpudb_iio_probe {
	const struct cpudb_msr_range *boxes;
	const struct cpudb_iio_stack *stacks;
	const struct cpudb_stacks_by_die *stacks_by_die;
	const struct cpudb_port_map *usual_ports;
	const struct cpudb_event *config_reads;
	const struct cpudb_free_running *free_running;
};

/**
 * struct cpudb_cha_probe - how to learn how many cache slices, and so CHAs or CBos, a socket has
 * @boxes: The MSRs of all the boxes that the model can have.
 * @count_msr: An MSR that holds the number, or 0.
 * @count_mask: The bits of that MSR which hold it.
 * @capid_device: The device id of a PCI function that has a bit for each box, or 0.
 * @capid_offset: The config offset of the one or two registers with those bits.
 * @capid_mask: Which of their bits stand for boxes.
 * @discovered: The discovery tables list the boxes.
 * @by_cpuid: There is a box for each core, and at least one for every 2,048 sets of the cache.
 * @try_all: The boxes are counted by trying to read each one.
 *
 * The probe tries these ways in the order above. The number can differ from that of the cores, and
 * a number that is too low would make every figure too small without any sign.
 */
struct cpudb_cha_probe {
	const struct cpudb_msr_range *boxes;
	uint32_t count_msr;
	uint32_t count_mask;
	uint16_t capid_device;
	uint8_t capid_offset;
	uint64_t capid_mask;
	bool discovered;
	bool by_cpuid;
	bool try_all;
};

/* Where controllers have BARs, the function of controller n is in this slot plus n. */
#define CPUDB_FIRST_CONTROLLER_SLOT 12

/**
 * struct cpudb_imc_probe - how to find a server's memory channels, whose registers are in MMIO
 * @discovered: The discovery tables list the channels. The BARs are used if that list is short.
 * @bar_device: The device id of the PCI function that has the controllers' BARs, or 0.
 * @controller_device: The device id of which there is one function for each controller.
 * @channel_device: The device id of which there is one function for each channel, or 0. Where
 *	there are no BARs, these functions show whether the discovery tables are complete.
 * @channels: The number of channels of a controller.
 */
struct cpudb_imc_probe {
	bool discovered;
	uint16_t bar_device;
	uint16_t controller_device;
	uint16_t channel_device;
	uint8_t channels;
};

/**
 * struct cpudb_mchbar_probe - where a desktop CPU's memory counters are, from the host's MCHBAR
 * @first: The offset of the first controller's counters.
 * @step: The distance from one controller to the next.
 * @controllers: The number of controllers.
 */
struct cpudb_mchbar_probe {
	uint32_t first;
	uint32_t step;
	uint8_t controllers;
};

/**
 * struct cpudb_pci_location - one of the CPU's own PCI functions, on any bus of its socket
 * @device: Its PCI device id. An id of 0 ends a table.
 * @slot: Its slot. Several functions can have the same id, so this must match as well.
 * @function: Its function number, which must also match.
 * @anywhere: No other function has this id, so the slot and the function number are not compared.
 */
struct cpudb_pci_location {
	uint16_t device;
	uint8_t slot;
	uint8_t function;
	bool anywhere;
};

/**
 * struct cpudb_pci_probe - how to find boxes that are PCI functions
 * @locations: The functions. The position of one in this table is the index of its box.
 * @may_be_absent: Some CPUs of the model have such a function with no box behind it.
 */
struct cpudb_pci_probe {
	const struct cpudb_pci_location *locations;
	bool may_be_absent;
};

/**
 * struct cpudb_box_probe - a type of box, and how to find a socket's boxes of that type
 * @type: The type.
 * @method: The probe that finds the boxes. It decides which member of the union is valid.
 * @ubox: How to tell the socket of a PCI function. If this is NULL, the NUMA node tells it.
 * @iio: The parameters for IIO boxes.
 * @irp_boxes: The MSRs of the IRPs, in the order of the IIO boxes that they belong to.
 * @cha: The parameters for cache slices.
 * @imc: The parameters for a server's memory channels.
 * @mchbar: The parameters for a desktop CPU's memory controllers.
 * @pci: The parameters for boxes that are PCI functions.
 * @msr_boxes: The MSRs of all the boxes that the model can have.
 * @unit: The boxes' type in the discovery tables.
 * @msr: The address of a box that is a single MSR.
 */
struct cpudb_box_probe {
	const struct cpudb_box_type *type;
	enum cpudb_probe_method method;
	const struct cpudb_ubox *ubox;
	union {
		struct cpudb_iio_probe iio;
		const struct cpudb_msr_range *irp_boxes;
		struct cpudb_cha_probe cha;
		struct cpudb_imc_probe imc;
		struct cpudb_mchbar_probe mchbar;
		struct cpudb_pci_probe pci;
		const struct cpudb_msr_range *msr_boxes;
		enum cpudb_unit_type unit;
		uint32_t msr;
	};
};

#endif
