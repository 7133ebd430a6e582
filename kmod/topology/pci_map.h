/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out which stack and which port count each PCI function. */
#ifndef PCMON_PCI_MAP_H
#define PCMON_PCI_MAP_H

#include "hw/stack.h"

/* The stack that a function is on, and the record of its port. */
struct pcmon_place {
	struct pcmon_stack *stack;
	struct pcmon_port_record *record;
};

/* Adds the ports and devices to a list of nodes that already has the sockets and their boxes. */
int pcmon_pci_map_populate(struct list_head *nodes);

/*
 * Finds the port of a function that is at the far end of that port's link, even if no box is known
 * to count it. Returns false for any other function.
 */
bool pcmon_pci_map_locate(struct pci_dev *dev, struct pcmon_place *place);

#endif
