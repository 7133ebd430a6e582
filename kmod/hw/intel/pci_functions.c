// SPDX-License-Identifier: GPL-2.0-only
/* Finds the boxes that are PCI functions, by trying each location that the CPU's tables list. */

#include "hw/inventory.h"
#include "pci_functions.h"
#include "ubox.h"

struct pci_dev *pcmon_function_at(const struct cpudb_ubox *ubox, u32 package,
				  const struct cpudb_pci_location *location)
{
	struct pci_dev *dev = NULL;

	do
		dev = pcmon_next_function(ubox, package, location->device, dev);
	while (dev && !location->anywhere &&
	       dev->devfn != PCI_DEVFN(location->slot, location->function));
	return dev;
}

int pcmon_pci_functions_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	const struct cpudb_pci_probe *pci = &probe->pci;
	const struct cpudb_pci_location *location;

	for (location = pci->locations; location->device; location++) {
		struct pci_dev *dev = pcmon_function_at(probe->ubox, socket->package, location);
		struct pcmon_box *box;

		if (!dev)
			continue;
		box = pcmon_box_add(socket, probe->type, location - pci->locations,
				    probe->type->layout.box);
		if (!box) {
			pci_dev_put(dev);
			return -ENOMEM;
		}
		box->function = dev;
		box->may_be_absent = pci->may_be_absent;
	}
	return 0;
}
