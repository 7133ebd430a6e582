// SPDX-License-Identifier: GPL-2.0-only

#include <linux/io.h>

#include "discovery.h"
#include "imc.h"

#define MAPPED_BYTES 0x60
#define BOX_IN_PAGE 0x800 /* where each server's box begins */

#define MOST_LISTED 48 /* channels of a socket */

#define CONTROLLERS 4
#define FIRST_CONTROLLER_SLOT 12
#define MMIO_BASE 0xd0 /* in units of 8 MiB */
#define FIRST_CONTROLLER_BAR 0xd8 /* in pages, above that */
#define FIRST_CHANNEL 0x22800
#define CHANNEL_STEP 0x4000

#define MEMORY_BYTES(id, meaning)                                                              \
	const struct pcmon_metric pcmon_memory_##id = { "memory_" #id, "memory", "B", meaning, \
							PCMON_SCOPE_CHANNEL }

MEMORY_BYTES(read, "read from DRAM, by cores and devices alike");
MEMORY_BYTES(write, "written to DRAM, by cores and devices alike");

static const struct pcmon_event pci_events[] = {
	{ IMC_BYTES(read, 0x04, 0x03) },
	{ IMC_BYTES(write, 0x04, 0x0c) },
	{},
};

const struct pcmon_box_type pcmon_pci_imc = {
	IMC_BOX,
	PCMON_PCI_BOX(0xf4, 0xd8, 4, 0xa0),
	PCMON_CONTROLS_BEFORE_SPR,
	.events = pci_events,
};

/* An address that cannot be mapped means no channel. */
int pcmon_imc_add(struct pcmon_socket *socket, const struct pcmon_box_type *type,
		  unsigned int index, u64 address, bool guessed)
{
	void __iomem *mapping = pcmon_map_registers(address, MAPPED_BYTES);
	struct pcmon_box *box, *other;

	if (IS_ERR(mapping))
		return PTR_ERR(mapping) == -ENOMEM ? -ENOMEM : 0;
	box = pcmon_box_add(socket, type, index, 0);
	if (!box) {
		iounmap(mapping);
		return -ENOMEM;
	}
	box->mapping = mapping;
	box->guessed = guessed;
	box->never_zero = !type->layout.control_bytes;

	/* The discovery tables are in no order. */
	pcmon_for_each_box(other, socket) {
		if (other->type == type && other->index > index) {
			list_move_tail(&box->list, &other->list);
			break;
		}
	}
	return 0;
}

struct listing {
	struct pcmon_socket *socket;
	const struct pcmon_box_type *type;
	unsigned long ids; /* mask of those seen */
	bool ids_unusable; /* they repeat from one die's table to the next, or are too large */
	unsigned int count;
	u64 addresses[MOST_LISTED];
	unsigned int added;
};

/* The CPU's own functions are Intel's, and on root buses. */
static bool is_in_a_device(u64 address)
{
	struct pci_dev *dev = NULL;
	unsigned int bar;

	for_each_pci_dev(dev) {
		if (dev->vendor == PCI_VENDOR_ID_INTEL && pci_is_root_bus(dev->bus))
			continue;
		for (bar = 0; bar < PCI_STD_NUM_BARS; bar++) {
			if (pci_resource_flags(dev, bar) & IORESOURCE_MEM &&
			    address - pci_resource_start(dev, bar) < pci_resource_len(dev, bar)) {
				pci_dev_put(dev);
				return true;
			}
		}
	}
	return false;
}

static int check_listed(const struct pcmon_unit *unit, void *data)
{
	struct listing *listing = data;
	unsigned int i;

	if (unit->access != PCMON_UNIT_MMIO || offset_in_page(unit->address) != BOX_IN_PAGE ||
	    !pcmon_can_map_registers(unit->address, MAPPED_BYTES) ||
	    is_in_a_device(unit->address) || !pcmon_unit_has_layout(unit, &listing->type->layout) ||
	    listing->count == MOST_LISTED)
		return -EINVAL;
	for (i = 0; i < listing->count; i++)
		if (listing->addresses[i] == unit->address)
			return -EINVAL;
	listing->addresses[listing->count++] = unit->address;
	if (unit->id >= BITS_PER_LONG || __test_and_set_bit(unit->id, &listing->ids))
		listing->ids_unusable = true;
	return 0;
}

static int add_listed(const struct pcmon_unit *unit, void *data)
{
	struct listing *listing = data;

	return pcmon_imc_add(listing->socket, listing->type,
			     listing->ids_unusable ? listing->added++ : unit->id, unit->address,
			     false);
}

static bool has_controller(struct pcmon_socket *socket, const struct pcmon_imc_set *imc,
			   unsigned int number)
{
	const struct pcmon_place place = { imc->controller_device, FIRST_CONTROLLER_SLOT + number };
	struct pci_dev *controller =
		imc->bar_device ? pcmon_function_at(imc->ubox, socket->package, &place) : NULL;

	pci_dev_put(controller);
	return controller;
}

/* -ENODEV means that its registers cannot be found. */
static int add_controller(struct pcmon_socket *socket, const struct pcmon_imc_set *imc,
			  unsigned int number)
{
	unsigned int channel;
	u32 base, bar;
	u64 address;
	int err = 0;

	if (pcmon_read_function(imc->ubox, socket->package, imc->bar_device, MMIO_BASE, &base) ||
	    pcmon_read_function(imc->ubox, socket->package, imc->bar_device,
				FIRST_CONTROLLER_BAR + 4 * number, &bar) ||
	    !(base & GENMASK(28, 0)))
		return -ENODEV;
	address = (base & GENMASK_ULL(28, 0)) << 23 | (bar & GENMASK_ULL(10, 0)) << 12;
	if (!pcmon_can_map_registers(address + FIRST_CHANNEL, MAPPED_BYTES))
		return -ENODEV;
	for (channel = 0; !err && channel < imc->channels; channel++)
		err = pcmon_imc_add(socket, imc->set.type, number * imc->channels + channel,
				    address + FIRST_CHANNEL + channel * CHANNEL_STEP, true);
	return err;
}

int pcmon_imc_probe(struct pcmon_socket *socket, const struct pcmon_box_set *set)
{
	const struct pcmon_imc_set *imc = container_of(set, struct pcmon_imc_set, set);
	struct listing listing = { socket, set->type };
	unsigned long controllers = 0;
	unsigned int number;
	int err = 0;

	for (number = 0; number < CONTROLLERS; number++)
		if (has_controller(socket, imc, number))
			controllers |= BIT(number);

	/*
	 * One bad entry discredits them all, since a sum of the rest would be too low. So does a
	 * lost one, where the controllers can be counted.
	 */
	if (imc->discovered) {
		err = pcmon_discover(socket, imc->ubox, PCMON_UNIT_IMC, check_listed, &listing);
		if (!err && listing.count >= max(1UL, hweight_long(controllers) * imc->channels))
			return pcmon_discover(socket, imc->ubox, PCMON_UNIT_IMC, add_listed,
					      &listing);
		if (err == -EINVAL)
			err = 0;
	}
	for_each_set_bit(number, &controllers, CONTROLLERS)
		err = err ?: add_controller(socket, imc, number);
	return err == -ENODEV ? pcmon_box_add_missing(socket, set->type) : err;
}
