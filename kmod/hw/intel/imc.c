// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the memory channels whose registers are in MMIO. A server gives their addresses in its
 * discovery tables or in the controllers' BARs, and a desktop CPU in its MCHBAR. The channels of
 * servers before Ice Lake are PCI functions, which pci_functions.c finds.
 */

#include <linux/io.h>

#include "hw/access.h"
#include "hw/inventory.h"
#include "discovery.h"
#include "imc.h"
#include "pci_functions.h"
#include "ubox.h"

#define MAPPED_BYTES 0x60 /* enough for the registers of any channel */
#define BOX_IN_PAGE 0x800 /* the offset in its page of every DRAM channel's box */
#define HBM_BOX_IN_PAGE 0xc00

#define MOST_LISTED 48 /* the most channels that are taken from a socket's tables */

/* These are the same on all servers whose controllers have BARs. */
#define CONTROLLERS 4
#define SURE_CHANNELS 2 /* the public documents disagree on whether a third channel exists */
#define HBM_CONTROLLERS_A_DEVICE 4
#define MMIO_BASE 0xd0 /* a config register with a base address, in units of 8 MiB */
#define FIRST_CONTROLLER_BAR 0xd8 /* a config register with an offset from that base, in pages */
#define FIRST_CHANNEL 0x22800
#define CHANNEL_STEP 0x4000

/* The config register of a desktop CPU's host bridge that locates its memory controllers. */
#define MCHBAR 0x48
#define MCHBAR_ENABLED BIT(0)
#define MCHBAR_ADDRESS GENMASK(31, 12)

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

	/* The discovery tables are in no order, so keep the boxes sorted by their index. */
	pcmon_for_each_box(other, socket) {
		if (other->type == type && other->index > index) {
			list_move_tail(&box->list, &other->list);
			break;
		}
	}
	return box;
}

/* Adds a channel, or a placeholder if its address cannot be mapped. */
static int add_channel_or_placeholder(struct pcmon_socket *socket,
				      const struct cpudb_box_type *type, unsigned int index,
				      u64 address, bool may_be_absent)
{
	struct pcmon_box *box = add_channel(socket, type, index, address);

	if (box == ERR_PTR(-EINVAL))
		return pcmon_box_add_missing(socket, type);
	if (IS_ERR(box))
		return PTR_ERR(box);
	box->may_be_absent = may_be_absent;
	return 0;
}

/**
 * struct listing - the valid entries that the discovery tables have for one type of channel
 * @type: The type of box.
 * @box_in_page: The offset in its page at which such a box must be.
 * @any_rejected: Some entry was invalid.
 * @incomplete: Some entry or some whole table was invalid, so channels may be missing.
 * @seen_ids: A mask of the ids of the entries so far.
 * @ids_unusable: The ids repeat from one die's table to the next, or are too large. The channels
 *	are then numbered in the order in which they were found.
 * @count: The number of valid entries.
 * @addresses: The physical address of each.
 * @ids: The id of each.
 */
struct listing {
	const struct cpudb_box_type *type;
	unsigned int box_in_page;
	bool any_rejected;
	bool incomplete;
	unsigned long seen_ids;
	bool ids_unusable;
	unsigned int count;
	u64 addresses[MOST_LISTED];
	u8 ids[MOST_LISTED];
};

static bool is_valid(const struct listing *listing, const struct pcmon_unit *unit)
{
	unsigned int i;

	for (i = 0; i < listing->count; i++)
		if (listing->addresses[i] == unit->address)
			return false;
	return unit->access == PCMON_UNIT_MMIO &&
	       offset_in_page(unit->address) == listing->box_in_page &&
	       pcmon_can_map_registers(unit->address, MAPPED_BYTES) &&
	       !pcmon_is_in_a_device(unit->address) &&
	       pcmon_unit_has_layout(unit, &listing->type->layout);
}

static int list_unit(const struct pcmon_unit *unit, void *data)
{
	struct listing *listing = data;

	if (listing->count == MOST_LISTED || !is_valid(listing, unit)) {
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

static int list_channels(struct pcmon_socket *socket, const struct cpudb_ubox *ubox, u16 unit_type,
			 struct listing *listing)
{
	int err = pcmon_discover(socket, ubox, unit_type, list_unit, listing);

	if (err == -EINVAL)
		listing->incomplete = true;
	return err == -EINVAL ? 0 : err;
}

/*
 * Adds the listed channels, with indexes from @first on. If the list is incomplete, a placeholder
 * is added so that the sums say so.
 */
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

static struct pci_dev *get_controller(struct pcmon_socket *socket,
				      const struct cpudb_box_probe *probe, unsigned int number)
{
	const struct cpudb_pci_location location = {
		.device = probe->imc.controller_device,
		.slot = CPUDB_FIRST_CONTROLLER_SLOT + number,
	};

	if (!probe->imc.bar_device)
		return NULL;
	return pcmon_function_at(probe->ubox, socket->package, &location);
}

static bool has_controller(struct pcmon_socket *socket, const struct cpudb_box_probe *probe,
			   unsigned int number)
{
	struct pci_dev *controller = get_controller(socket, probe, number);

	pci_dev_put(controller);
	return controller;
}

static unsigned int count_functions(struct pcmon_socket *socket, const struct cpudb_ubox *ubox,
				    u16 device)
{
	struct pci_dev *dev = NULL;
	unsigned int count = 0;

	while ((dev = pcmon_next_function(ubox, socket->package, device, dev)))
		count++;
	return count;
}

/* Adds a controller's channels by its BAR. Returns -ENODEV if that gives no usable address. */
static int add_controller(struct pcmon_socket *socket, const struct cpudb_box_probe *probe,
			  unsigned int number)
{
	unsigned int channel;
	u32 base, bar;
	u64 address;
	int err = 0;

	if (pcmon_read_function(probe->ubox, socket->package, probe->imc.bar_device, MMIO_BASE,
				&base) ||
	    pcmon_read_function(probe->ubox, socket->package, probe->imc.bar_device,
				FIRST_CONTROLLER_BAR + 4 * number, &bar) ||
	    !(base & GENMASK(28, 0)))
		return -ENODEV;
	address = (base & GENMASK_ULL(28, 0)) << 23 | (bar & GENMASK_ULL(10, 0)) << 12;
	if (!pcmon_can_map_registers(address + FIRST_CHANNEL, MAPPED_BYTES))
		return -ENODEV;
	for (channel = 0; !err && channel < probe->imc.channels; channel++)
		err = add_channel_or_placeholder(
			socket, probe->type, number * probe->imc.channels + channel,
			address + FIRST_CHANNEL + channel * CHANNEL_STEP, channel >= SURE_CHANNELS);
	return err;
}

/*
 * Adds the listed channels on a CPU that has no BARs to fall back on. Each channel also has a PCI
 * function, and the number of those shows whether the tables have lost any channel.
 */
static int add_listed_only(struct pcmon_socket *socket, const struct cpudb_box_probe *probe,
			   const struct listing *listing)
{
	int err = add_listed(socket, listing, 0);

	if (err || !listing->count || listing->incomplete || !probe->imc.channel_device)
		return err;
	if (listing->count < count_functions(socket, probe->ubox, probe->imc.channel_device))
		return pcmon_box_add_suspected(socket, listing->type);
	return 0;
}

/* Uses the discovery tables if they list every controller's channels, and otherwise the BARs. */
int pcmon_imc_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	struct listing listing = { .type = probe->type, .box_in_page = BOX_IN_PAGE };
	unsigned long controllers = 0;
	bool any_lost = false;
	unsigned int number;
	int err;

	for (number = 0; number < CONTROLLERS; number++)
		if (has_controller(socket, probe, number))
			controllers |= BIT(number);

	if (probe->imc.discovered) {
		err = list_channels(socket, probe->ubox, CPUDB_UNIT_IMC, &listing);
		if (err)
			return err;
		if (!controllers)
			return add_listed_only(socket, probe, &listing);
		if (!listing.incomplete &&
		    listing.count >= hweight_long(controllers) * probe->imc.channels)
			return add_listed(socket, &listing, 0);
	}

	for_each_set_bit(number, &controllers, CONTROLLERS) {
		err = add_controller(socket, probe, number);
		if (err == -ENODEV)
			any_lost = true;
		else if (err)
			return err;
	}
	return any_lost ? pcmon_box_add_missing(socket, probe->type) : 0;
}

/* The HBM controllers are the further functions in the slots of the DRAM controllers. */
static unsigned int count_hbm_controllers(struct pcmon_socket *socket,
					  const struct cpudb_box_probe *probe)
{
	unsigned int number, function, count = 0;

	for (number = 0; number < CONTROLLERS; number++) {
		struct pci_dev *dram = get_controller(socket, probe, number);

		for (function = 1; dram && function <= HBM_CONTROLLERS_A_DEVICE; function++) {
			struct pci_dev *hbm = pci_get_slot(dram->bus, dram->devfn + function);

			count += !!hbm;
			pci_dev_put(hbm);
		}
		pci_dev_put(dram);
	}
	return count;
}

/* HBM channels are numbered after DRAM channels, so that no two on a socket share an index. */
int pcmon_hbm_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	struct listing listing = { .type = probe->type, .box_in_page = HBM_BOX_IN_PAGE };
	unsigned int first = pcmon_box_next_index(socket, probe->type);
	int err = list_channels(socket, probe->ubox, CPUDB_UNIT_HBM, &listing);

	if (err)
		return err;
	if (!listing.count && listing.any_rejected)
		return pcmon_box_add_missing(socket, probe->type);
	err = add_listed(socket, &listing, first);
	if (err || (listing.count && listing.incomplete))
		return err;
	if (listing.count < count_hbm_controllers(socket, probe) * probe->imc.channels)
		return pcmon_box_add_suspected(socket, probe->type);
	return 0;
}

/* A desktop CPU has one box for each controller. It has none if MCHBAR is disabled. */
int pcmon_mchbar_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	struct pci_dev *host = pci_get_domain_bus_and_slot(0, 0, 0);
	unsigned int i;
	u32 low, high;
	u64 first;
	bool found;
	int err;

	found = host && !pcmon_read_config(host, MCHBAR, &low) &&
		!pcmon_read_config(host, MCHBAR + 4, &high) && low & MCHBAR_ENABLED;
	pci_dev_put(host);
	if (!found)
		return 0;

	first = ((u64)high << 32 | (low & MCHBAR_ADDRESS)) + probe->mchbar.first;
	for (i = 0; i < probe->mchbar.controllers; i++) {
		err = add_channel_or_placeholder(socket, probe->type, i,
						 first + i * probe->mchbar.step, false);
		if (err)
			return err;
	}
	return 0;
}
