/* SPDX-License-Identifier: GPL-2.0-only */
/* The probe for boxes whose registers are in the config space of a PCI function. */
#ifndef PCMON_PCI_FUNCTIONS_H
#define PCMON_PCI_FUNCTIONS_H

#include <linux/pci.h>

#include "cpudb/box_probe.h"
#include "hw/socket.h"

/*
 * Returns a reference to the package's function at this location, or NULL. The module does not bind
 * to the function, because Linux's own uncore driver does.
 */
struct pci_dev *pcmon_function_at(const struct cpudb_ubox *ubox, u32 package,
				  const struct cpudb_pci_location *location);

int pcmon_pci_functions_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

#endif
