// SPDX-License-Identifier: GPL-2.0-only

#include <linux/io.h>

#include "discovery.h"
#include "imc.h"

#define MAPPED_BYTES 0x60
#define BOX_IN_PAGE 0x800 /* where each server's box begins */
#define HBM_BOX_IN_PAGE 0xc00

#define MOST_LISTED 48 /* channels of a socket */

#define CONTROLLERS 4
#define SURE_CHANNELS 2 /* of a controller; the sources disagree about a third */
#define HBM_CONTROLLERS_A_DEVICE 4
#define FIRST_CONTROLLER_SLOT 12
#define MMIO_BASE 0xd0 /* in units of 8 MiB */
#define FIRST_CONTROLLER_BAR 0xd8 /* in pages, above that */
#define FIRST_CHANNEL 0x22800
#define CHANNEL_STEP 0x4000

#define MEMORY_BYTES(id, meaning)                                                              \
	const struct cpudb_metric pcmon_memory_##id = { "memory_" #id, "memory", "B", meaning, \
							PCMON_SCOPE_CHANNEL }

MEMORY_BYTES(read, "read from DRAM or HBM, by cores and devices alike");
MEMORY_BYTES(write, "written to DRAM or HBM, by cores and devices alike");

static const struct cpudb_event pci_events[] = {
	{ IMC_BYTES(read, 0x04, 0x03) },
	{ IMC_BYTES(write, 0x04, 0x0c) },
	{},
};

const struct cpudb_box_type pcmon_pci_imc = {
	IMC_BOX,
	PCMON_PCI_BOX(0xf4, 0xd8, 4, 0xa0),
	IMC_CONTROLS_BEFORE_SPR,
	.events = pci_events,
};

/* Returns the box, or an error pointer: -EINVAL if the address cannot be mapped. */
static struct pcmon_box *add_channel(struct pcmon_socket *socket, const struct cpudb_box_type *type,
				     unsigned int index, u64 address)
{
	void __iomem *mapping = pcmon_map_registers(address, MAPPED_BYTES);
	struct pcmon_box *box, *other;

	if (IS_ERR(mapping))
		return ERR_PTR(PTR_ERR(mapping));
	box = pcmon_box_add(socket, type, index, 0);
	if (!box) {
		iounmap(mapping);
		return ERR_PTR(-ENOMEM);
	}
	box->mapping = mapping;
	box->never_zero = !type->layout.control_bytes;

	/* The discovery tables are in no order. */
	pcmon_for_each_box(other, socket) {
		if (other->type == type && other->index > index) {
			list_move_tail(&box->list, &other->list);
			break;
		}
	}
	return box;
}

/* An address that cannot be mapped gives a missing box. */
int pcmon_imc_add(struct pcmon_socket *socket, const struct cpudb_box_type *type,
		  unsigned int index, u64 address, bool may_be_absent)
{
	struct pcmon_box *box = add_channel(socket, type, index, address);

	if (box == ERR_PTR(-EINVAL))
		return pcmon_box_add_missing(socket, type);
	if (IS_ERR(box))
		return PTR_ERR(box);
	box->may_be_absent = may_be_absent;
	return 0;
}

/* The believable entries for one type of channel. */
struct listing {
	const struct cpudb_box_type *type;
	unsigned int box_in_page;
	bool any_rejected; /* an entry was not believable */
	bool incomplete; /* that, or a whole table was not */
	unsigned long seen_ids;
	bool ids_unusable; /* they repeat from one die's table to the next, or are too large */
	unsigned int count;
	u64 addresses[MOST_LISTED];
	u8 ids[MOST_LISTED];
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

static bool is_believable(const struct listing *listing, const struct pcmon_unit *unit)
{
	unsigned int i;

	for (i = 0; i < listing->count; i++)
		if (listing->addresses[i] == unit->address)
			return false;
	return unit->access == PCMON_UNIT_MMIO &&
	       offset_in_page(unit->address) == listing->box_in_page &&
	       pcmon_can_map_registers(unit->address, MAPPED_BYTES) &&
	       !is_in_a_device(unit->address) &&
	       pcmon_unit_has_layout(unit, &listing->type->layout);
}

static int list_unit(const struct pcmon_unit *unit, void *data)
{
	struct listing *listing = data;

	if (listing->count == MOST_LISTED || !is_believable(listing, unit)) {
		listing->any_rejected = true;
		listing->incomplete = true;
		return 0;
	}
	listing->ids[listing->count] = unit->id;
	listing->addresses[listing->count++] = unit->address;
	if (unit->id >= BITS_PER_LONG || __test_and_set_bit(unit->id, &listing->seen_ids))
		listing->ids_unusable = true;
	return 0;
}

static int list_channels(struct pcmon_socket *socket, const struct pcmon_ubox *ubox, u16 unit_type,
			 struct listing *listing)
{
	int err = pcmon_discover(socket, ubox, unit_type, list_unit, listing);

	if (err == -EINVAL)
		listing->incomplete = true;
	return err == -EINVAL ? 0 : err;
}

/* Adds the listed channels, with indexes from @first. If the list is incomplete, the sums say so. */
static int add_listed(struct pcmon_socket *socket, const struct listing *listing,
		      unsigned int first)
{
	unsigned int i;

	for (i = 0; i < listing->count; i++) {
		unsigned int number = listing->ids_unusable ? i : listing->ids[i];
		struct pcmon_box *box =
			add_channel(socket, listing->type, first + number, listing->addresses[i]);

		if (IS_ERR(box))
			return PTR_ERR(box);
		snprintf(box->name, sizeof(box->name), "%s%u", listing->type->name, number);
	}
	if (listing->count && listing->incomplete)
		return pcmon_box_add_missing(socket, listing->type);
	return 0;
}

static struct pci_dev *get_controller(struct pcmon_socket *socket, const struct pcmon_imc_set *imc,
				      unsigned int number)
{
	const struct pcmon_place place = { imc->controller_device, FIRST_CONTROLLER_SLOT + number };

	return imc->bar_device ? pcmon_function_at(imc->ubox, socket->package, &place) : NULL;
}

static bool has_controller(struct pcmon_socket *socket, const struct pcmon_imc_set *imc,
			   unsigned int number)
{
	struct pci_dev *controller = get_controller(socket, imc, number);

	pci_dev_put(controller);
	return controller;
}

static unsigned int count_functions(struct pcmon_socket *socket, const struct pcmon_ubox *ubox,
				    u16 device)
{
	struct pci_dev *dev = NULL;
	unsigned int count = 0;

	while ((dev = pcmon_next_function(ubox, socket->package, device, dev)))
		count++;
	return count;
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
				    address + FIRST_CHANNEL + channel * CHANNEL_STEP,
				    channel >= SURE_CHANNELS);
	return err;
}

/* Where only the table has the addresses, a function for each channel shows whether it lost any. */
static int add_listed_only(struct pcmon_socket *socket, const struct pcmon_imc_set *imc,
			   const struct listing *listing)
{
	int err = add_listed(socket, listing, 0);

	if (err || !listing->count || listing->incomplete || !imc->channel_device)
		return err;
	if (listing->count < count_functions(socket, imc->ubox, imc->channel_device))
		return pcmon_box_add_suspected(socket, listing->type);
	return 0;
}

int pcmon_imc_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	const struct pcmon_imc_set *imc = container_of(set, struct pcmon_imc_set, set);
	struct listing listing = { set->type, BOX_IN_PAGE };
	unsigned long controllers = 0;
	bool any_lost = false;
	unsigned int number;
	int err;

	for (number = 0; number < CONTROLLERS; number++)
		if (has_controller(socket, imc, number))
			controllers |= BIT(number);

	if (imc->discovered) {
		err = list_channels(socket, imc->ubox, PCMON_UNIT_IMC, &listing);
		if (err)
			return err;
		if (!controllers)
			return add_listed_only(socket, imc, &listing);
		if (!listing.incomplete &&
		    listing.count >= hweight_long(controllers) * imc->channels)
			return add_listed(socket, &listing, 0);
	}

	for_each_set_bit(number, &controllers, CONTROLLERS) {
		err = add_controller(socket, imc, number);
		if (err == -ENODEV)
			any_lost = true;
		else if (err)
			return err;
	}
	return any_lost ? pcmon_box_add_missing(socket, set->type) : 0;
}

/* HBM's controllers are the further functions of the devices that DRAM's are in. */
static unsigned int count_hbm_controllers(struct pcmon_socket *socket,
					  const struct pcmon_imc_set *imc)
{
	unsigned int number, function, count = 0;

	for (number = 0; number < CONTROLLERS; number++) {
		struct pci_dev *dram = get_controller(socket, imc, number);

		for (function = 1; dram && function <= HBM_CONTROLLERS_A_DEVICE; function++) {
			struct pci_dev *hbm = pci_get_slot(dram->bus, dram->devfn + function);

			count += !!hbm;
			pci_dev_put(hbm);
		}
		pci_dev_put(dram);
	}
	return count;
}

/* HBM's channels are numbered after DRAM's, so that each channel of a socket has its own index. */
int pcmon_hbm_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	const struct pcmon_imc_set *imc = container_of(set, struct pcmon_imc_set, set);
	struct listing listing = { set->type, HBM_BOX_IN_PAGE };
	unsigned int first = pcmon_box_next_index(socket, set->type);
	int err = list_channels(socket, imc->ubox, PCMON_UNIT_HBM, &listing);

	if (err)
		return err;
	if (!listing.count && listing.any_rejected)
		return pcmon_box_add_missing(socket, set->type);
	err = add_listed(socket, &listing, first);
	if (err || (listing.count && listing.incomplete))
		return err;
	if (listing.count < count_hbm_controllers(socket, imc) * imc->channels)
		return pcmon_box_add_suspected(socket, set->type);
	return 0;
}
