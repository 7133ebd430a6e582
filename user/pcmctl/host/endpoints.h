/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine's PCI endpoints, each with its names and its own count of bytes. */
#ifndef PCMCTL_HOST_ENDPOINTS_H
#define PCMCTL_HOST_ENDPOINTS_H

#include "nvml.h"
#include "pci.h"

/**
 * struct endpoint - a PCI function that is not a bridge
 * @function: Its place in the tree.
 * @names: The names of its interfaces, RDMA devices, disks or GPU. They are printable UTF-8, with
 *	spaces between them.
 * @statistics: The kernel's counts of its bytes, or NULL.
 * @gpu: NVML's counts of its bytes, or NULL.
 * @why_uncounted: Why it has neither.
 * @started: Its counts have been read once, so the next reading gives rates.
 * @rates: Its bytes per second between the last two readings. A device counts neither descriptors
 *	nor where its bytes go, so these are never exact.
 */
struct endpoint {
	const struct pci_function *function;
	char *names;
	struct statistic *statistics;
	struct gpu *gpu;
	const char *why_uncounted;
	bool started;
	struct pcmon_value rates[DIRECTIONS];
};

/**
 * struct endpoints - all endpoints; set the first two members and zero the rest
 * @sysfs: SYSFS_ROOT, except in tests.
 * @with_gpus: Load NVML if the machine has an NVIDIA GPU.
 * @tree: The endpoints' functions, and the bridges above them.
 * @items: The endpoints, in the order of their addresses.
 * @count: How many those are.
 * @nvml: The library, or NULL.
 */
struct endpoints {
	const char *sysfs;
	bool with_gpus;

	struct pci_tree tree;
	struct endpoint *items;
	size_t count;
	struct nvml *nvml;
};

/*
 * Finds the endpoints, or finds them again. That replaces @tree and @items, but the counts of an
 * endpoint that has not changed carry on.
 */
void endpoints_scan(struct endpoints *endpoints);
void endpoints_release(struct endpoints *endpoints);

/* Reads an endpoint's counts, and sets its rates. Read the tree's links before the first call. */
void endpoint_read(struct endpoint *endpoint);
/*
 * Returns the latest rate as payload, which is what a link's capacity is given in. NVML also counts
 * each packet's header and framing: an H100 that wrote packets of 256 bytes read 9.4% high.
 */
double endpoint_payload_rate(const struct endpoint *endpoint, enum direction way);

#endif
