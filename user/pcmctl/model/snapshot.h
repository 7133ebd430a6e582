/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A snapshot: all that Linux tells of the PCI functions at one time, as plain data. The diagnosis
 * compares two of them, and a recording stores one from its start and one from its end.
 */
#ifndef PCMCTL_MODEL_SNAPSHOT_H
#define PCMCTL_MODEL_SNAPSHOT_H

#include "devices.h"
#include "host/pci.h"
#include "host/statistics.h"

#define NO_PARENT UINT32_MAX
/* These limits are beyond real machines, and bound the work that a recording can ask for. */
#define MAX_FUNCTIONS 16384
#define MAX_FUNCTION_DEPTH 32

enum function_flag {
	FUNCTION_BRIDGE = 1 << 0,
	FUNCTION_FACES_DOWN = 1 << 1, /* a root port or a downstream port, at which a link starts */
	FUNCTION_VIRTUAL = 1 << 2,
	FUNCTION_SUSPENDED = 1 << 3, /* it or a bridge above it, so some things were not read */
	FUNCTION_NATIVE_AER =
		1 << 4, /* a root port whose error reports the firmware leaves to Linux */
};

/**
 * struct function_state - one endpoint or bridge
 * @device: Its address and names.
 * @parent: The position of the bridge above it, or NO_PARENT.
 * @end: The position after its last descendant.
 * @flags: A mask of enum function_flag.
 * @class: Its class, subclass and programming interface.
 * @numa_node: An endpoint's NUMA node, or PCI_UNKNOWN.
 * @link: If it faces down, how the link below it has trained, or zeros if that is unknown.
 * @best: The most that both ends of that link support, or zeros.
 * @settings: Its sizes and its ACS control.
 * @aer: Its own error counts.
 * @iommu: The type of its IOMMU group, "vfio" if it belongs to a guest or a user's driver, "none",
 *	or empty if that is unknown.
 * @rates: Its own count of its B/s since the previous snapshot, or NaN.
 * @line_rate: The B/s that its network interfaces can receive, or 0 if that is unknown.
 * @has_drops: Whether @drops is known. It is READING_ABSENT without a network interface.
 * @drops: The packets that those interfaces have lost.
 */
struct function_state {
	struct device device;
	uint32_t parent, end;
	uint32_t flags, class;
	int numa_node;
	struct link_mode link, best;
	struct pci_settings settings;
	struct aer_counts aer;
	char iommu[16];
	double rates[DIRECTIONS];
	double line_rate;
	enum reading has_drops;
	struct drops drops;
};

/**
 * struct snapshot - all functions; it starts zeroed
 * @time_ns: When it was taken, or 0 if it was made from the module's topology, and so has only
 *	names and links.
 * @functions: The functions, depth first, so that a bridge is followed by all that is below it.
 * @count: How many those are.
 * @by_address: The same functions in the order of their addresses.
 */
struct snapshot {
	uint64_t time_ns;
	struct function_state *functions;
	size_t count;
	struct function_state **by_address;
};

/* Appends a function about which nothing is known yet. The pointer is valid until the next. */
struct function_state *snapshot_add(struct snapshot *snapshot, uint32_t parent);
/*
 * Call this after the last function is added. Returns false if they are not depth first, or lie
 * deeper than MAX_FUNCTION_DEPTH. The snapshot may then only be released.
 */
bool snapshot_finish(struct snapshot *snapshot);
void snapshot_copy(struct snapshot *copy, const struct snapshot *snapshot);
/* Frees the contents, and leaves the snapshot zeroed. */
void snapshot_release(struct snapshot *snapshot);

/* Returns the function at an address such as "0000:3b:00.0", or NULL. */
struct function_state *snapshot_find(const struct snapshot *snapshot, const char *address);

/* Adds the endpoints, with their links and settings, as the array @key of an open JSON object. */
void snapshot_put_json(struct text *text, const char *key, const struct snapshot *snapshot);

static inline struct function_state *snapshot_parent(const struct snapshot *snapshot,
						     const struct function_state *function)
{
	return function->parent == NO_PARENT ? NULL : &snapshot->functions[function->parent];
}

#endif
