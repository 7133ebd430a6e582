// SPDX-License-Identifier: GPL-2.0-only
/* Finds a socket's IIO units and the root bus of each. One whose bus is in doubt is unmapped. */

#include <linux/bitfield.h>

#include "iio.h"

#define MSR_CPU_BUS_NUMBER 0x300 /* byte n is the root bus of stack n */
#define CPU_BUS_NUMBER_VALID BIT_ULL(63)

#define MESH2IIO_DEVICE 0x09a2
#define SAD_CONTROL_CFG 0x3f4
#define SAD_ID GENMASK(6, 4)

#define MSM_DEVICE 0x09a6
#define MSM_VALID_BUSES 0x1a0
#define MSM_LOW_BUSES 0x190 /* a byte each for stacks 0 to 15, */
#define MSM_HIGH_BUSES 0x1c0 /* and for 16 to 31 */

struct mapping {
	struct pcmon_socket *socket;
	const struct pcmon_iio_set *iio;
	const struct pcmon_iio_stack *stacks;
	unsigned long left; /* mask of the units that have no box yet */
	bool listed; /* the discovery table vouches for them */
	int err;
};

static struct mapping start_mapping(struct pcmon_socket *socket, const struct pcmon_box_set *set)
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

/* A table may offer two units for one stack. It is mapped only if just one of them exists. */
static void map_stack(struct mapping *mapping, unsigned int id, u32 domain, u8 bus)
{
	const struct pcmon_iio_stack *stack, *found = NULL;
	struct pcmon_box *box;

	for (stack = mapping->stacks; stack && stack->name; stack++) {
		if (stack->id != id || !(mapping->left & BIT(stack->unit)))
			continue;
		if (found)
			return;
		found = stack;
	}
	box = found ? add_unit(mapping, found->unit) : NULL;
	if (!box)
		return;
	strscpy(box->name, found->name, sizeof(box->name));
	box->place = (struct pcmon_stack_place){ found->wiring, domain, bus, found->unverified };
}

static int add_rest_unmapped(struct mapping *mapping)
{
	while (mapping->left) {
		struct pcmon_box *box = add_unit(mapping, __ffs(mapping->left));

		if (box)
			box->guessed = !mapping->listed;
	}
	return mapping->err;
}

int pcmon_iio_probe_bus_msr(struct pcmon_socket *socket, const struct pcmon_box_set *set)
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

/* Each stack that exists has such a function on its root bus. */
int pcmon_iio_probe_mesh2iio(struct pcmon_socket *socket, const struct pcmon_box_set *set)
{
	struct mapping mapping = start_mapping(socket, set);
	bool found = false, unreadable = false;
	struct pci_dev *dev = NULL;

	while ((dev = pcmon_next_function(mapping.iio->ubox, socket->package, MESH2IIO_DEVICE,
					  dev))) {
		u32 sad;

		found = true;
		if (pcmon_read_config(dev, SAD_CONTROL_CFG, &sad))
			unreadable = true;
		else
			map_stack(&mapping, FIELD_GET(SAD_ID, sad), pci_domain_nr(dev->bus),
				  dev->bus->number);
	}
	return !found || unreadable ? add_rest_unmapped(&mapping) : mapping.err;
}

static void map_msm(struct mapping *mapping, struct pci_dev *msm)
{
	unsigned int id;
	u32 valid, buses;

	if (pcmon_read_config(msm, MSM_VALID_BUSES, &valid))
		return;
	for (id = 0; id < 32; id++) {
		int offset = (id < 16 ? MSM_LOW_BUSES : MSM_HIGH_BUSES) + id % 16 / 4 * 4;

		if (valid & BIT(id) && !pcmon_read_config(msm, offset, &buses))
			map_stack(mapping, id, pci_domain_nr(msm->bus), buses >> id % 4 * 8);
	}
}

int pcmon_iio_probe_msm(struct pcmon_socket *socket, const struct pcmon_box_set *set)
{
	struct mapping mapping = start_mapping(socket, set);
	const struct pcmon_iio_set *iio = mapping.iio;
	struct pci_dev *msm = NULL;
	unsigned long listed;

	mapping.listed = pcmon_discover_run(socket, iio->ubox, PCMON_UNIT_IIO, set->type,
					    iio->units, &listed);
	if (mapping.listed)
		mapping.left = listed;
	while ((msm = pcmon_next_function(iio->ubox, socket->package, MSM_DEVICE, msm)))
		map_msm(&mapping, msm);
	return add_rest_unmapped(&mapping);
}
