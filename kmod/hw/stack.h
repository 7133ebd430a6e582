/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stack is a root bus with its ports, as the probe found it. Which box counts it is a separate
 * matter: a table may say so, and a measurement overrules the table. The machine's lock guards all
 * of this.
 */
#ifndef PCMON_STACK_H
#define PCMON_STACK_H

#include <linux/pci.h>

#include "box.h"
#include "cpudb/box_probe.h"
#include "math/bus_map.h"

/* A socket has at most this many stacks that the table gives a box, and as many others. */
#define PCMON_MAX_STACKS PCMON_SEARCH_BOXES

/**
 * struct pcmon_stack - one IIO stack, which lasts until the module is unloaded
 * @list: Its place in pcmon_stacks. The members up to @guessed are set by the probe.
 * @socket: Its socket.
 * @probe: The table that describes the socket's IIO boxes.
 * @name: Its name in the table, or NULL. It then goes by the name of its box.
 * @port_map: Which of its ports and on-die devices each part counts, according to the table.
 * @domain: Its PCI domain.
 * @bus: Its root bus.
 * @table_box: The bit of the index of the box that the table gives it, or 0.
 * @guessed: That box is a guess.
 * @records: What has been measured about each port that it can have.
 * @box: The box that counts it, or NULL. pcmon_stacks_assign_boxes() sets this and the rest.
 * @measured: @box was measured.
 * @unverified: @box rests on a guess.
 */
struct pcmon_stack {
	struct list_head list;
	struct pcmon_socket *socket;
	const struct cpudb_box_probe *probe;
	const char *name;
	const struct cpudb_port_map *port_map;
	u32 domain;
	u8 bus;
	u32 table_box;
	bool guessed;

	struct pcmon_port_record records[PCMON_PORT_RECORDS];

	struct pcmon_box *box;
	bool measured;
	bool unverified;
};

extern struct list_head pcmon_stacks;

#define pcmon_for_each_stack(stack) list_for_each_entry(stack, &pcmon_stacks, list)

/* Whether this is one of the IIO boxes that were found, and not a placeholder. */
static inline bool pcmon_box_is_iio(const struct pcmon_box *box)
{
	return pcmon_box_is_stack(box) && !box->missing;
}

/* VMD's device id differs between CPU models, but its class is always RAID. */
static inline bool pcmon_is_vmd(const struct pci_dev *dev)
{
	return dev->vendor == PCI_VENDOR_ID_INTEL && dev->class >> 8 == PCI_CLASS_STORAGE_RAID;
}

/* VMD creates a root bus of its own. For that one, this returns the bus of the VMD function. */
static inline struct pci_bus *pcmon_real_root_bus(struct pci_bus *bus)
{
	struct device *host = bus->bridge->parent;

	return host && dev_is_pci(host) ? to_pci_dev(host)->bus : bus;
}

struct pcmon_stack *pcmon_stack_add(struct pcmon_socket *socket, u32 table_box, u32 domain, u8 bus);
struct pcmon_stack *pcmon_stack_at(u32 domain, u8 bus);
struct pcmon_stack *pcmon_stack_of_box(const struct pcmon_box *box);
void pcmon_stacks_assign_boxes(struct pcmon_socket *socket);

/* Frees the stacks of one socket, or of all if @socket is NULL. */
void pcmon_stacks_remove(const struct pcmon_socket *socket);

#endif
