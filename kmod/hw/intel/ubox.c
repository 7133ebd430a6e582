// SPDX-License-Identifier: GPL-2.0-only

#include <linux/topology.h>

#include "hw/inventory.h"
#include "hw/access.h"
#include "ubox.h"

#define NODE_ID_BITS 3
#define NODE_ID_MASK (BIT(NODE_ID_BITS) - 1)
#define MAPPED_NODES 8

#define SAD_SOCKET GENMASK(3, 0)

#define MSM_VALID_BUSES 0x1a0
#define MSM_LOW_BUSES 0x190 /* a byte each for ids 0 to 15 */
#define MSM_HIGH_BUSES 0x1c0 /* likewise for 16 to 31 */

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

int pcmon_msm_bus(struct pci_dev *msm, unsigned int id)
{
	int offset = (id < 16 ? MSM_LOW_BUSES : MSM_HIGH_BUSES) + id % 16 / 4 * 4;
	u32 valid, buses;

	if (pcmon_read_config(msm, MSM_VALID_BUSES, &valid) || !(valid & BIT(id)) ||
	    pcmon_read_config(msm, offset, &buses))
		return -ENODEV;
	return (u8)(buses >> id % 4 * 8);
}

static bool msm_has_bus(struct pci_dev *msm, struct pci_bus *bus)
{
	unsigned int id;

	if (pci_domain_nr(msm->bus) != pci_domain_nr(bus))
		return false;
	for (id = 0; id < MSM_BUS_IDS; id++)
		if (pcmon_msm_bus(msm, id) == bus->number)
			return true;
	return msm->bus == bus;
}

/* The socket that the first of an MSM's stacks names, or a negative error. */
static int package_of_msm(struct pci_dev *msm)
{
	int package = -ENODEV;
	unsigned int id;

	for (id = 0; id < MSM_BUS_IDS && package < 0; id++) {
		int bus = pcmon_msm_bus(msm, id);
		struct pci_dev *dev;
		u32 sad;

		if (bus < 0)
			continue;
		dev = pci_get_domain_bus_and_slot(pci_domain_nr(msm->bus), bus, PCI_DEVFN(0, 0));
		if (dev && dev->device == MESH2IIO_DEVICE &&
		    !pcmon_read_config(dev, SAD_CONTROL_CFG, &sad))
			package = sad & SAD_SOCKET;
		pci_dev_put(dev);
	}
	return package;
}

/* Registers that read 0 would give every bus to the first socket, so some must name another. */
static int package_by_sad(struct pci_dev *dev)
{
	struct pci_dev *msm = NULL;
	bool any_other = false;
	int package = -ENODEV;

	while ((msm = pci_get_device(PCI_VENDOR_ID_INTEL, MSM_DEVICE, msm))) {
		int named = package_of_msm(msm);

		any_other |= named > 0;
		if (named >= 0 && msm_has_bus(msm, dev->bus))
			package = named;
	}
	return any_other ? package : -ENODEV;
}

/* The UBOX may be NULL. */
int pcmon_package_of(const struct pcmon_ubox *ubox, struct pci_dev *dev)
{
	int by_numa = package_by_numa(dev);

	/* Node ids repeat on machines larger than the UBOX's map. */
	if (ubox && (nr_node_ids <= MAPPED_NODES || by_numa < 0)) {
		int by_ubox = package_by_ubox(ubox, dev);

		if (by_ubox >= 0)
			return by_ubox;
	}
	return by_numa >= 0 ? by_numa : package_by_sad(dev);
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
