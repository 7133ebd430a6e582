// SPDX-License-Identifier: GPL-2.0-only
/* Finds a socket's IIO units and the root bus of each. One whose bus is in doubt is unmapped. */

#include <linux/bitfield.h>

#include "iio.h"

#define MSR_CPU_BUS_NUMBER 0x300 /* byte n is the root bus of stack n */
#define CPU_BUS_NUMBER_VALID BIT_ULL(63)

#define SAD_ID GENMASK(6, 4)
#define SAD_IDS 8

struct mapping {
	struct pcmon_socket *socket;
	const struct pcmon_iio_set *iio;
	const struct pcmon_iio_stack *stacks;
	unsigned long left; /* mask of the units that have no box yet */
	bool listed; /* the discovery table vouches for them */
	unsigned long contested; /* mask of those that one stack cannot choose between */
	unsigned int uncounted; /* stacks that have root ports, but found no unit */
	int err;
};

static struct mapping start_mapping(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	const struct pcmon_iio_set *iio = container_of(set, struct pcmon_iio_set, set);
	struct mapping mapping = { socket, iio, iio->stacks };
	unsigned int unit;

	if (iio->choose_stacks)
		mapping.stacks = iio->choose_stacks(socket);
	for (unit = 0; pcmon_run_address(iio->units, unit); unit++)
		mapping.left |= BIT(unit);
	return mapping;
}

static struct pcmon_box *add_unit(struct mapping *mapping, unsigned int unit)
{
	struct pcmon_box *box = pcmon_box_add(mapping->socket, mapping->iio->set.type, unit,
					      pcmon_run_address(mapping->iio->units, unit));

	if (!box)
		mapping->err = -ENOMEM;
	mapping->left &= ~BIT(unit);
	return box;
}

static bool has_bridges(u32 domain, u8 bus)
{
	struct pci_dev *dev = NULL;

	do
		dev = pci_get_class(PCI_CLASS_BRIDGE_PCI << 8, dev);
	while (dev && (pci_domain_nr(dev->bus) != domain || dev->bus->number != bus));
	pci_dev_put(dev);
	return dev;
}

/*
 * A table may offer two units for one stack. It is mapped only if just one of them exists. Returns
 * whether it was mapped.
 */
static bool map_stack(struct mapping *mapping, unsigned int id, u32 domain, u8 bus)
{
	const struct pcmon_iio_stack *stack, *found = NULL;
	unsigned long units = 0;
	struct pcmon_box *box;
	bool known = false;

	for (stack = mapping->stacks; stack && stack->name; stack++) {
		known |= stack->id == id;
		if (stack->id == id && mapping->left & BIT(stack->unit)) {
			found = stack;
			units |= BIT(stack->unit);
		}
	}
	if (hweight_long(units) != 1) {
		mapping->contested |= units;
		mapping->uncounted += known && !units && has_bridges(domain, bus);
		return false;
	}
	box = add_unit(mapping, found->unit);
	if (!box)
		return false;
	strscpy(box->name, found->name, sizeof(box->name));
	box->location =
		(struct pcmon_stack_location){ found->port_map, domain, bus, found->unverified };
	return true;
}

/* If they are too few for the stacks that still lack one, the firmware's list has lost some. */
static int add_rest_unmapped(struct mapping *mapping)
{
	bool too_few = hweight_long(mapping->left & ~mapping->contested) < mapping->uncounted;

	while (mapping->left) {
		struct pcmon_box *box = add_unit(mapping, __ffs(mapping->left));

		if (box)
			box->guessed = !mapping->listed;
	}
	if (too_few && !mapping->err)
		return pcmon_box_add_missing(mapping->socket, mapping->iio->set.type);
	return mapping->err;
}

int pcmon_iio_probe_bus_msr(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	struct mapping mapping = start_mapping(socket, set);
	const struct pcmon_ubox *ubox = mapping.iio->ubox;
	struct pci_dev *dev = pcmon_next_function(ubox, socket->package, ubox->device, NULL);
	int domain = dev ? pci_domain_nr(dev->bus) : -ENODEV;
	const struct pcmon_iio_stack *stack;
	u64 buses;

	pci_dev_put(dev);
	if (domain < 0 || pcmon_socket_read_msr(socket, MSR_CPU_BUS_NUMBER, &buses) ||
	    !(buses & CPU_BUS_NUMBER_VALID))
		return add_rest_unmapped(&mapping);

	/* Only stack 0 can be on bus 0; for the others it means that the stack is absent. */
	for (stack = mapping.stacks; stack->name; stack++) {
		u8 bus = buses >> 8 * stack->id;

		if (bus || !stack->id)
			map_stack(&mapping, stack->id, domain, bus);
	}
	return mapping.err;
}

/*
 * Each stack that exists has such a function on its root bus. A register that reads 0 claims to be
 * stack 0, so an id that comes twice is not believed.
 */
int pcmon_iio_probe_mesh2iio(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	struct mapping mapping = start_mapping(socket, set);
	struct {
		unsigned int claims;
		u32 domain;
		u8 bus;
	} stacks[SAD_IDS] = {};
	unsigned int id, functions = 0, mapped = 0;
	struct pci_dev *dev = NULL;

	while ((dev = pcmon_next_function(mapping.iio->ubox, socket->package, MESH2IIO_DEVICE,
					  dev))) {
		u32 sad;

		functions++;
		if (pcmon_read_config(dev, SAD_CONTROL_CFG, &sad))
			continue;
		id = FIELD_GET(SAD_ID, sad);
		stacks[id].claims++;
		stacks[id].domain = pci_domain_nr(dev->bus);
		stacks[id].bus = dev->bus->number;
	}
	for (id = 0; id < SAD_IDS; id++)
		if (stacks[id].claims == 1 &&
		    map_stack(&mapping, id, stacks[id].domain, stacks[id].bus))
			mapped++;
	return !functions || mapped < functions ? add_rest_unmapped(&mapping) : mapping.err;
}

static void map_msm(struct mapping *mapping, struct pci_dev *msm)
{
	unsigned int id;

	for (id = 0; id < MSM_BUS_IDS; id++) {
		int bus = pcmon_msm_bus(msm, id);

		if (bus >= 0)
			map_stack(mapping, id, pci_domain_nr(msm->bus), bus);
	}
}

int pcmon_iio_probe_msm(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	struct mapping mapping = start_mapping(socket, set);
	const struct pcmon_iio_set *iio = mapping.iio;
	struct pci_dev *msm = NULL;
	unsigned long listed;
	int err;

	err = pcmon_discover_run(socket, iio->ubox, PCMON_UNIT_IIO, set->type, iio->units, &listed);
	if (err)
		return err;
	mapping.listed = listed & mapping.left;
	if (mapping.listed)
		mapping.left &= listed;
	while ((msm = pcmon_next_function(iio->ubox, socket->package, MSM_DEVICE, msm)))
		map_msm(&mapping, msm);
	return add_rest_unmapped(&mapping);
}
