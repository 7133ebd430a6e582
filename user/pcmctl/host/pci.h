/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tree of PCI functions, with their links and error counts, as sysfs describes it. None of this
 * needs the module or a privilege, and none of it wakes a suspended device.
 */
#ifndef PCMCTL_HOST_PCI_H
#define PCMCTL_HOST_PCI_H

#include "pci_config.h"
#include "util/parse.h"

#define SYSFS_ROOT "/sys"
#define PCI_DEVICES "bus/pci/devices" /* relative to SYSFS_ROOT */
#define PCI_UNKNOWN (-1)
/* The Max Payload Size that is assumed where config space cannot be read. */
#define USUAL_PAYLOAD 256

/* A link's speed in MT/s on each lane, and its lanes. Both are 0 if either is unknown. */
struct link_mode {
	uint32_t speed, width;
};

/**
 * struct pci_link - one hop, which all functions at its lower end share
 * @port: The function that reports its state: the port at its upper end or, if Linux shows none as
 *	in some virtual machines, the device itself.
 * @above: The next hop towards the CPU, or NULL.
 * @now: How it has trained.
 * @why_unknown: Why @now is 0, or NULL if it is not.
 * @upper_max: The most that its upper end supports.
 * @lower_max: The same for its lower end. It is 0 until that end has been seen awake.
 * @payload: The lower end's Max Payload Size in bytes, or 0. Reading it needs CAP_SYS_ADMIN.
 */
struct pci_link {
	struct pci_function *port;
	struct pci_link *above;
	struct link_mode now;
	const char *why_unknown;
	struct link_mode upper_max, lower_max;
	uint32_t payload;
};

enum aer_severity {
	AER_CORRECTABLE,
	AER_NONFATAL,
	AER_FATAL,
	AER_SEVERITIES,
};

/*
 * The errors that a function has reported since Linux found it. Zero does not prove a clean link,
 * because the firmware may keep the reports to itself.
 */
struct aer_counts {
	enum reading state;
	uint64_t errors[AER_SEVERITIES];
};

/**
 * struct pci_function - an endpoint, or a bridge that has one below it
 * @address: Its address, such as "0000:3b:00.0".
 * @numbers: The same as numbers.
 * @directory: Its directory in sysfs.
 * @parent: The bridge above it, or NULL on a root bus.
 * @vendor: Its vendor id, or 0 if that is unreadable.
 * @device: Its device id, likewise.
 * @class: Its class, subclass and programming interface, likewise.
 * @numa_node: Its NUMA node, or PCI_UNKNOWN. Only an endpoint has it.
 * @socket: The physical id of its socket, or PCI_UNKNOWN. Only an endpoint has it.
 * @is_bridge: It is a root port, a port of a switch, or another PCI-to-PCI bridge.
 * @is_virtual: It is an SR-IOV virtual function.
 * @faces_down: It is a root port or a switch's downstream port, so a link starts at it.
 * @link: The first hop on its way to the CPU, or NULL if there is none, as for a root port.
 * @reported_link: The storage for the link whose @port it is.
 * @aer: Its own error counts.
 */
struct pci_function {
	char address[24];
	struct pci_address numbers;
	char *directory;
	struct pci_function *parent;
	uint32_t vendor, device, class;
	int numa_node, socket;
	bool is_bridge, is_virtual, faces_down;
	struct pci_link *link;
	struct pci_link reported_link;
	struct aer_counts aer;
};

struct pci_tree {
	struct pci_function **functions; /* in the order of their addresses */
	size_t count;
};

/*
 * Finds the functions, without reading their links and errors. @sysfs is SYSFS_ROOT except in
 * tests. It leaves out empty slots, and the functions on a root bus that move no data, such as a
 * CPU's own registers.
 */
void pci_tree_scan(struct pci_tree *tree, const char *sysfs);
/* The same, but it leaves nothing out. */
void pci_tree_scan_all(struct pci_tree *tree, const char *sysfs);
void pci_tree_read_links(struct pci_tree *tree);
void pci_tree_read_errors(struct pci_tree *tree);
/* Returns the function at an address such as "0000:3b:00.0", or NULL. */
struct pci_function *pci_tree_find(const struct pci_tree *tree, const char *address);
void pci_tree_release(struct pci_tree *tree);
/* Returns a number that changes when a function comes or goes. It is much faster than a scan. */
uint64_t pci_fingerprint(const char *sysfs);

/* Whether functions of this class move data: storage, network, display and accelerators. */
bool pci_class_moves_data(uint32_t class);
/* Whether neither the function nor a bridge above it is suspended. It is false if in doubt. */
bool pci_is_awake(const struct pci_function *function);
/* Whether the link below a root port is up, even if Linux lists no device there. */
bool pci_port_has_link(const char *sysfs, const char *address);
/* Whether the function's driver has that name. */
bool pci_has_driver(const struct pci_function *function, const char *name);
/* Returns the root port above a function, or NULL if the function is on a root bus. */
const struct pci_function *pci_root_port(const struct pci_function *function);

/* Returns the most that both ends of a link support, or 0 if an end is unknown. */
struct link_mode pci_link_best(const struct pci_link *link);
/* Returns the payload that a link carries each way in that mode, in B/s. */
double pci_link_capacity(const struct pci_link *link, struct link_mode mode);

/**
 * struct pci_path - all hops from a function up to the CPU
 * @narrowest: The hop with the least capacity, or NULL if there is no hop or one is unknown.
 * @why_unknown: Why @narrowest is NULL.
 * @flags: The enum pcmon_link_flag bits of the known hops.
 * @slow_capacity: The least capacity of a hop that is PCMON_LINK_SLOW, or 0.
 * @aer: The sum of the errors of the function and of the bridges above it.
 */
struct pci_path {
	const struct pci_link *narrowest;
	const char *why_unknown;
	uint32_t flags;
	double slow_capacity;
	struct aer_counts aer;
};

/* Describes a function's path as it was last read. */
void pci_path_describe(struct pci_path *path, const struct pci_function *function);

#endif
