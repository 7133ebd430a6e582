// SPDX-License-Identifier: GPL-2.0-only

#include <linux/topology.h>

#include "machine.h"
#include "ubox.h"

#define NODE_ID_BITS 3
#define NODE_ID_MASK (BIT(NODE_ID_BITS) - 1)
#define MAPPED_NODES 8

/* With sub-NUMA clustering a node is a part of a socket, so ask its CPUs, online or not. */
static int package_by_numa(struct pci_dev *dev)
{
	int node = pcibus_to_node(dev->bus), package = -ENODEV;
	unsigned int cpu;

	/* Firmware need give no node where there is only one socket. */
	if (node == NUMA_NO_NODE && list_is_singular(&pcmon_machine.sockets))
		return list_first_entry(&pcmon_machine.sockets, struct pcmon_socket, list)->package;
	if (node == NUMA_NO_NODE)
		return -ENODEV;

	/* With node interleaving, one node may span the sockets, and then says nothing. */
	for_each_present_cpu(cpu) {
		if (cpu_to_node(cpu) != node)
			continue;
		if (package >= 0 && package != pcmon_package_of_cpu(cpu))
			return -ENODEV;
		package = pcmon_package_of_cpu(cpu);
	}
	return package;
}

static int decode(const struct pcmon_ubox *ubox, struct pci_dev *dev)
{
	u32 node, map;
	int package;

	if (pcmon_read_config(dev, ubox->node_id, &node) ||
	    pcmon_read_config(dev, ubox->node_map, &map))
		return -EIO;

	/* Sockets cannot all be node 0: a UBOX that reads 0 would give its boxes to the first. */
	if (!map && !list_is_singular(&pcmon_machine.sockets))
		return -EIO;

	/* Unused fields may read 0 too, so the first match is the one. */
	for (package = 0; package < MAPPED_NODES; package++, map >>= NODE_ID_BITS)
		if ((map & NODE_ID_MASK) == (node & NODE_ID_MASK))
			return package;
	return -ENODEV;
}

static int package_by_ubox(const struct pcmon_ubox *ubox, struct pci_dev *dev)
{
	int nearest = INT_MAX, package = -ENODEV;
	struct pci_dev *other = NULL;

	while ((other = pci_get_device(PCI_VENDOR_ID_INTEL, ubox->device, other))) {
		int above = dev->bus->number - other->bus->number;
		int distance = ubox->leads ? above : ubox->buses_after - above;

		if (pci_domain_nr(other->bus) == pci_domain_nr(dev->bus) && distance >= 0 &&
		    distance < nearest) {
			nearest = distance;
			package = decode(ubox, other);
		}
	}
	return package;
}

/* Node ids repeat on machines larger than the map. The UBOX may be NULL. */
int pcmon_package_of(const struct pcmon_ubox *ubox, struct pci_dev *dev)
{
	int by_numa = package_by_numa(dev), package;

	if (!ubox || (nr_node_ids > MAPPED_NODES && by_numa >= 0))
		return by_numa;
	package = package_by_ubox(ubox, dev);
	return package >= 0 ? package : by_numa;
}

struct pci_dev *pcmon_next_function(const struct pcmon_ubox *ubox, u32 package, u16 device,
				    struct pci_dev *from)
{
	do
		from = pci_get_device(PCI_VENDOR_ID_INTEL, device, from);
	while (from && pcmon_package_of(ubox, from) != package);
	return from;
}

/* Reads a config register of the package's first function with this id. */
int pcmon_read_function(const struct pcmon_ubox *ubox, u32 package, u16 device, int offset,
			u32 *value)
{
	struct pci_dev *dev = pcmon_next_function(ubox, package, device, NULL);
	int err = dev ? pcmon_read_config(dev, offset, value) : -ENODEV;

	pci_dev_put(dev);
	return err;
}
