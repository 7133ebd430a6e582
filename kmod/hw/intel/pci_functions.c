// SPDX-License-Identifier: GPL-2.0-only

#include "pci_functions.h"

/* Returns a reference. We do not bind to it, since Linux's own uncore driver does. */
struct pci_dev *pcmon_function_at(const struct pcmon_ubox *ubox, u32 package,
				  const struct pcmon_place *place)
{
	struct pci_dev *dev = NULL;

	do
		dev = pcmon_next_function(ubox, package, place->device, dev);
	while (dev && dev->devfn != PCI_DEVFN(place->slot, place->function));
	return dev;
}

int pcmon_functions_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	const struct pcmon_function_set *functions =
		container_of(set, struct pcmon_function_set, set);
	const struct pcmon_place *place;

	for (place = functions->places; place->device; place++) {
		struct pci_dev *dev = pcmon_function_at(functions->ubox, socket->package, place);
		struct pcmon_box *box;

		if (!dev)
			continue;
		box = pcmon_box_add(socket, set->type, place - functions->places,
				    set->type->layout.box);
		if (!box) {
			pci_dev_put(dev);
			return -ENOMEM;
		}
		box->function = dev;
		box->may_be_absent = functions->may_be_absent;
	}
	return 0;
}
