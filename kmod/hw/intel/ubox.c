// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells which socket a PCI function belongs to. There are three ways, tried in this order: the
 * registers of the socket's UBOX function, the NUMA node that the firmware gave the bus, and the
 * socket id in the stacks' SAD_CONTROL_CFG registers.
 */

#include <linux/topology.h>

#include "hw/socket.h"
#include "ubox.h"

#define NODE_ID_BITS 3
#define NODE_ID_MASK (BIT(NODE_ID_BITS) - 1)
#define MAPPED_NODES 8

#define SAD_SOCKET GENMASK(3, 0)

/*
 * Returns the package of the CPUs, online or not, in the function's NUMA node. A node's number does
 * not tell the package, because sub-NUMA clustering splits a socket into several nodes.
 */
static int package_by_numa(struct pci_dev *dev)
{
	int node = pcibus_to_node(dev->bus), package = -ENODEV;
	unsigned int cpu;

	/* The firmware may give no node on a machine with one socket. */
	if (node == NUMA_NO_NODE && list_is_singular(&pcmon_machine.sockets))
		return list_first_entry(&pcmon_machine.sockets, struct pcmon_socket, list)->package;
	if (node == NUMA_NO_NODE)
		return -ENODEV;

	/* With node interleaving one node may span several sockets, and then it tells nothing. */
	for_each_present_cpu(cpu) {
		if (cpu_to_node(cpu) != node)
			continue;
		if (package >= 0 && package != pcmon_package_of_cpu(cpu))
			return -ENODEV;
		package = pcmon_package_of_cpu(cpu);
	}
	return package;
}

/* Returns the package of a UBOX function, by looking up its node id in its map of all packages. */
static int package_of_ubox(const struct cpudb_ubox *ubox, struct pci_dev *dev)
{
	u32 node, map;
	int package;

	if (pcmon_read_config(dev, ubox->node_id, &node) ||
	    pcmon_read_config(dev, ubox->node_map, &map))
		return -EIO;

	/* A map of 0 is wrong with several sockets, and would put every box on the first. */
	if (!map && !list_is_singular(&pcmon_machine.sockets))
		return -EIO;

	/* The fields of absent packages may also read 0, so take the first match. */
	for (package = 0; package < MAPPED_NODES; package++, map >>= NODE_ID_BITS)
		if ((map & NODE_ID_MASK) == (node & NODE_ID_MASK))
			return package;
	return -ENODEV;
}

/* Returns the package of the UBOX function whose range of buses includes this function. */
static int package_by_ubox(const struct cpudb_ubox *ubox, struct pci_dev *dev)
{
	int nearest = INT_MAX, package = -ENODEV;
	struct pci_dev *other = NULL;

	while ((other = pci_get_device(PCI_VENDOR_ID_INTEL, ubox->device, other))) {
		int above = dev->bus->number - other->bus->number;
		int distance = ubox->on_first_bus ? above : ubox->buses_after - above;

		if (pci_domain_nr(other->bus) == pci_domain_nr(dev->bus) && distance >= 0 &&
		    distance < nearest) {
			nearest = distance;
			package = package_of_ubox(ubox, other);
		}
	}
	return package;
}

int pcmon_msm_bus(struct pci_dev *msm, unsigned int id)
{
	u32 valid, buses;

	if (pcmon_read_config(msm, MSM_VALID_BUSES, &valid) || !(valid & BIT(id)) ||
	    pcmon_read_config(msm, cpudb_msm_bus_register(id), &buses))
		return -ENODEV;
	return cpudb_msm_bus(buses, id);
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

/* Returns the package that the first readable stack of an MSM names, or a negative error. */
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

/*
 * Returns the package of the MSM that lists this function's bus. Registers that wrongly read 0
 * would put every bus on package 0, so the answer is used only if some MSM is on another package.
 */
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

int pcmon_package_of(const struct cpudb_ubox *ubox, struct pci_dev *dev)
{
	int by_numa = package_by_numa(dev);

	/*
	 * On a machine with more nodes than the UBOX's map holds, node ids repeat, so prefer NUMA.
	 */
	if (ubox && (nr_node_ids <= MAPPED_NODES || by_numa < 0)) {
		int by_ubox = package_by_ubox(ubox, dev);

		if (by_ubox >= 0)
			return by_ubox;
	}
	return by_numa >= 0 ? by_numa : package_by_sad(dev);
}

struct pci_dev *pcmon_next_function(const struct cpudb_ubox *ubox, u32 package, u16 device,
				    struct pci_dev *from)
{
	do
		from = pci_get_device(PCI_VENDOR_ID_INTEL, device, from);
	while (from && pcmon_package_of(ubox, from) != package);
	return from;
}

int pcmon_read_function(const struct cpudb_ubox *ubox, u32 package, u16 device, int offset,
			u32 *value)
{
	struct pci_dev *dev = pcmon_next_function(ubox, package, device, NULL);
	int err = dev ? pcmon_read_config(dev, offset, value) : -ENODEV;

	pci_dev_put(dev);
	return err;
}
