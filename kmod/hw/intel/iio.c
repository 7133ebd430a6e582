// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a socket's IIO boxes, and the root bus of the stack that each one counts. The firmware
 * gives the root bus for each stack id, and the CPU's tables give the box for that id. A box whose
 * bus is in doubt is added as unmapped: it is counted, but no device is attributed to it. A stack
 * whose box is in doubt is added without one, so that a measurement can pair the two.
 */

#include "hw/inventory.h"
#include "hw/stack.h"
#include "discovery.h"
#include "iio.h"
#include "ubox.h"

#define MSR_CPU_BUS_NUMBER 0x300 /* byte n is the root bus of stack n */
#define CPU_BUS_NUMBER_VALID BIT_ULL(63)

/**
 * struct mapping - the state of one socket's probe
 * @socket: The socket.
 * @probe: The probe's parameters.
 * @stacks: The table of stacks that applies to this socket, or NULL.
 * @left: A mask of the indexes of the boxes that have not been added yet.
 * @listed: The discovery tables confirm that those boxes exist.
 * @ambiguous: A mask of the boxes that are one of several candidates for the same stack.
 * @uncounted: The number of stacks that have root ports, but whose box does not exist.
 * @err: An error from adding a box or a stack, or 0.
 */
struct mapping {
	struct pcmon_socket *socket;
	const struct cpudb_box_probe *probe;
	const struct cpudb_iio_stack *stacks;
	unsigned long left;
	bool listed;
	unsigned long ambiguous;
	unsigned int uncounted;
	int err;
};

/* Returns the table of stacks for the socket's kind of die, or NULL if there is none. */
static const struct cpudb_iio_stack *choose_stacks(struct pcmon_socket *socket,
						   const struct cpudb_box_probe *probe)
{
	const struct cpudb_stacks_by_die *dies = probe->iio.stacks_by_die;
	u32 value;

	if (!dies)
		return probe->iio.stacks;
	if (pcmon_read_function(probe->ubox, socket->package, dies->device, dies->offset, &value))
		return NULL;
	return dies->stacks[(value >> dies->shift) % CPUDB_DIE_KINDS];
}

static struct mapping start_mapping(struct pcmon_socket *socket,
				    const struct cpudb_box_probe *probe)
{
	struct mapping mapping = {
		.socket = socket,
		.probe = probe,
		.stacks = choose_stacks(socket, probe),
	};
	unsigned int index;

	for (index = 0; cpudb_box_msr(probe->iio.boxes, index); index++)
		mapping.left |= BIT(index);
	return mapping;
}

static struct pcmon_box *add_box(struct mapping *mapping, unsigned int index)
{
	struct pcmon_box *box = pcmon_box_add(mapping->socket, mapping->probe->type, index,
					      cpudb_box_msr(mapping->probe->iio.boxes, index));

	if (box)
		box->free_running = mapping->probe->iio.free_running;
	else
		mapping->err = -ENOMEM;
	mapping->left &= ~BIT(index);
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

/* @entry is the table's entry for the stack, or NULL. */
static void add_stack(struct mapping *mapping, const struct cpudb_iio_stack *entry, u32 table_box,
		      u32 domain, u8 bus)
{
	struct pcmon_stack *stack = pcmon_stack_add(mapping->socket, table_box, domain, bus);

	if (IS_ERR(stack))
		mapping->err = PTR_ERR(stack);
	if (IS_ERR_OR_NULL(stack))
		return;
	stack->probe = mapping->probe;
	stack->name = entry ? entry->name : NULL;
	stack->port_map = entry ? entry->port_map : mapping->probe->iio.usual_ports;
	stack->guessed = !entry || entry->unverified;
}

/*
 * Adds the stack with this id, and the box that counts it. If the table offers two boxes for the
 * stack, it gets one only where just one of them exists. Returns whether it got one.
 */
static bool map_stack(struct mapping *mapping, unsigned int id, u32 domain, u8 bus)
{
	const struct cpudb_iio_stack *entry, *found = NULL;
	unsigned long candidates = 0;

	for (entry = mapping->stacks; entry && entry->name; entry++) {
		if (entry->id != id)
			continue;
		if (!found || mapping->left & BIT(entry->box))
			found = entry;
		candidates |= mapping->left & BIT(entry->box);
	}
	if (!found)
		return false;
	if (hweight_long(candidates) != 1) {
		mapping->ambiguous |= candidates;
		mapping->uncounted += !candidates && has_bridges(domain, bus);
		add_stack(mapping, found, 0, domain, bus);
		return false;
	}
	if (!add_box(mapping, found->box))
		return false;
	add_stack(mapping, found, candidates, domain, bus);
	return true;
}

/* Adds a stack for each other root bus of the socket that has a bridge, or a VMD to hide one. */
static void add_unlisted_stacks(struct mapping *mapping)
{
	struct pci_dev *dev = NULL;

	for_each_pci_dev(dev)
		if (pci_is_root_bus(dev->bus) && pcmon_real_root_bus(dev->bus) == dev->bus &&
		    (pci_is_bridge(dev) || pcmon_is_vmd(dev)) &&
		    !pcmon_stack_at(pci_domain_nr(dev->bus), dev->bus->number) &&
		    pcmon_package_of(mapping->probe->ubox, dev) == mapping->socket->package)
			add_stack(mapping, NULL, 0, pci_domain_nr(dev->bus), dev->bus->number);
}

/*
 * Adds the remaining boxes as unmapped. If there are fewer of them than stacks that still lack a
 * box, the firmware's list is incomplete, and a placeholder is added so that the sums say so.
 */
static int add_rest_unmapped(struct mapping *mapping)
{
	bool too_few = hweight_long(mapping->left & ~mapping->ambiguous) < mapping->uncounted;

	if (mapping->left)
		add_unlisted_stacks(mapping);
	while (mapping->left) {
		struct pcmon_box *box = add_box(mapping, __ffs(mapping->left));

		if (box)
			box->guessed = !mapping->listed;
	}
	if (too_few && !mapping->err)
		return pcmon_box_add_missing(mapping->socket, mapping->probe->type);
	return mapping->err;
}

/* On Skylake, one MSR has the root buses of all the socket's stacks. */
int pcmon_iio_probe_bus_msr(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	struct mapping mapping = start_mapping(socket, probe);
	const struct cpudb_ubox *ubox = probe->ubox;
	struct pci_dev *dev = pcmon_next_function(ubox, socket->package, ubox->device, NULL);
	int domain = dev ? pci_domain_nr(dev->bus) : -ENODEV;
	const struct cpudb_iio_stack *stack;
	u64 buses;

	pci_dev_put(dev);
	if (domain < 0 || pcmon_socket_read_msr(socket, MSR_CPU_BUS_NUMBER, &buses) ||
	    !(buses & CPU_BUS_NUMBER_VALID))
		return add_rest_unmapped(&mapping);

	/* Only stack 0 can be on bus 0. For any other stack, bus 0 means that it is absent. */
	for (stack = mapping.stacks; stack->name; stack++) {
		u8 bus = buses >> 8 * stack->id;

		if (bus || !stack->id)
			map_stack(&mapping, stack->id, domain, bus);
	}
	return mapping.err;
}

/*
 * On Ice Lake and Snow Ridge, each stack has a Mesh2IIO function on its root bus, which holds the
 * stack's id. A register that wrongly reads 0 looks like stack 0, so an id that occurs twice is
 * ignored.
 */
int pcmon_iio_probe_mesh2iio(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	struct mapping mapping = start_mapping(socket, probe);
	struct {
		unsigned int claims;
		u32 domain;
		u8 bus;
	} stacks[SAD_IDS] = {};
	unsigned int id, functions = 0, mapped = 0;
	struct pci_dev *dev = NULL;

	while ((dev = pcmon_next_function(probe->ubox, socket->package, MESH2IIO_DEVICE, dev))) {
		u32 sad;

		functions++;
		if (pcmon_read_config(dev, SAD_CONTROL_CFG, &sad))
			continue;
		id = cpudb_sad_stack_id(sad);
		stacks[id].claims++;
		stacks[id].domain = pci_domain_nr(dev->bus);
		stacks[id].bus = dev->bus->number;
	}
	for (id = 0; id < SAD_IDS; id++)
		if (stacks[id].claims == 1 &&
		    map_stack(&mapping, id, stacks[id].domain, stacks[id].bus))
			mapped++;
	if (!functions || mapped < functions)
		return add_rest_unmapped(&mapping);
	return mapping.err;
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

/*
 * From Sapphire Rapids on, the discovery tables tell which boxes exist, and the socket's MSM
 * function tells the root buses.
 */
int pcmon_iio_probe_msm(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	struct mapping mapping = start_mapping(socket, probe);
	struct pci_dev *msm = NULL;
	unsigned long listed;
	int err;

	err = pcmon_discover_range(socket, probe, CPUDB_UNIT_IIO, probe->iio.boxes, &listed);
	if (err)
		return err;
	mapping.listed = listed & mapping.left;
	if (mapping.listed)
		mapping.left &= listed;
	while ((msm = pcmon_next_function(probe->ubox, socket->package, MSM_DEVICE, msm)))
		map_msm(&mapping, msm);
	return add_rest_unmapped(&mapping);
}
