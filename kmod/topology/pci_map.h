/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out which stack and which port count each PCI function. */
#ifndef PCMON_PCI_MAP_H
#define PCMON_PCI_MAP_H

#include <linux/list.h>

/* Adds the ports and devices to a list of nodes that already has the sockets and their boxes. */
int pcmon_pci_map_populate(struct list_head *nodes);

#endif
