/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linux's PCI functions, as sysfs lists them to any user. */
#ifndef PCMON_PERF_FUNCTIONS_H
#define PCMON_PERF_FUNCTIONS_H

#include "machine.h"

#define PERF_PCI_DEVICES "/sys/bus/pci/devices"

/* A link's speed in MT/s on each lane, and its lanes. Both are 0 if they are unknown. */
struct perf_link_mode {
	uint32_t speed, width;
};

/**
 * struct perf_function - one PCI function
 * @name: Its address, such as "0000:17:00.0".
 * @path: Its folder below /sys/devices, which has the folders of the bridges above it.
 * @inode: Tells it from an earlier function of the same address.
 * @domain: The parts of its address.
 * @bus: See @domain.
 * @devfn: See @domain.
 * @vendor: Its vendor id.
 * @device: Its device id.
 * @class: Its class, subclass and programming interface.
 * @root_domain: The domain of the root bus that it is on or below. Behind VMD, this is VMD's own.
 * @root_bus: That bus.
 * @bridge: The bridge above it, or NULL on a root bus.
 * @physical: For a virtual function, its physical one. Otherwise the function itself.
 * @gone: Linux no longer lists it.
 * @maximum: The most that its end of a link supports, once that has been read.
 * @node: The id of its node of scope device, or 0.
 * @node_parent: The id of that node's parent.
 */
struct perf_function {
	char name[PERF_NAME_SIZE];
	char *path;
	uint64_t inode;
	uint32_t domain, bus, devfn;
	uint32_t vendor, device, class;
	uint32_t root_domain, root_bus;
	struct perf_function *bridge, *physical;
	bool gone;
	struct perf_link_mode maximum;
	uint32_t node, node_parent;
};

/* The functions, with each after its bridge, and then NULL. */
extern struct perf_function **perf_functions;

#define perf_for_each_function(function)                                           \
	for (struct perf_function **next_##function = perf_functions, *(function); \
	     next_##function && ((function) = *next_##function); next_##function++)

/*
 * Brings the list up to date. Returns 1 if it has changed, 0 if not, or an error. A function that
 * has gone stays in memory until perf_functions_sweep(), so that nodes may still point to it.
 */
int perf_functions_scan(void);
void perf_functions_sweep(void);

/* Returns the socket of a root bus, or NULL if the firmware has not said which it is. */
struct perf_socket *perf_socket_of_bus(uint32_t domain, uint32_t bus);

/* Reads a config register. Beyond the first 64 bytes, that needs CAP_SYS_ADMIN. */
bool perf_function_read(const struct perf_function *function, unsigned int offset, uint32_t *value);
/* Whether a read would wake neither the function nor a bridge above it. */
bool perf_function_is_awake(const struct perf_function *function);

static inline bool perf_function_is_bridge(const struct perf_function *function)
{
	return function->class >> 8 == 0x0604;
}

/* Whether this is one of the CPU's own functions, and has this device id. */
static inline bool perf_function_is_own(const struct perf_function *function, uint16_t device)
{
	return function->vendor == 0x8086 && function->device == device && !function->bridge;
}

/* VMD's device id differs between CPU models, but its class is always RAID. */
static inline bool perf_function_is_vmd(const struct perf_function *function)
{
	return function->vendor == 0x8086 && function->class >> 8 == 0x0104;
}

#endif
