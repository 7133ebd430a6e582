// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds a box for each entry of one type in the discovery tables. No other source has the addresses of
 * these boxes, so an entry is used only if its registers lie where a box's can, and are no other box's.
 */

#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/slab.h>

#include "hw/access.h"
#include "hw/inventory.h"
#include "discovered.h"
#include "discovery.h"
#include "ubox.h"

#define MOST_UNITS 256
#define MSRS_A_BOX 12 /* up to its fourth counter */

/* The fields of an address in config space. */
#define UNIT_DOMAIN GENMASK_ULL(30, 28)
#define UNIT_BUS GENMASK_ULL(27, 20)
#define UNIT_DEVFN GENMASK_ULL(19, 12)
#define UNIT_OFFSET GENMASK_ULL(11, 0)

/**
 * struct listing - the valid entries of one type in a socket's tables
 * @socket: The socket.
 * @probe: The probe's parameters.
 * @global_controls: The socket's global control registers, which no box may include.
 * @global_count: The number of those.
 * @incomplete: Some entry was invalid.
 * @count: The number of @units.
 * @units: The entries, sorted by their ids. Those can repeat from one die's table to the next.
 */
struct listing {
	struct pcmon_socket *socket;
	const struct cpudb_box_probe *probe;
	u32 global_controls[PCMON_MAX_GLOBAL_CONTROLS];
	int global_count;
	bool incomplete;
	unsigned int count;
	struct pcmon_unit units[MOST_UNITS];
};

static bool msrs_overlap(u64 box_control, u64 other)
{
	return box_control < other + MSRS_A_BOX && other < box_control + MSRS_A_BOX;
}

static bool is_valid_in_msrs(const struct listing *listing, const struct pcmon_unit *unit)
{
	const struct pcmon_box *box;
	int i;

	if (unit->access != PCMON_UNIT_MSR || unit->address < FIRST_PMON_MSR ||
	    unit->address > LAST_PMON_MSR + 1 - MSRS_A_BOX)
		return false;
	for (i = 0; i < listing->global_count; i++)
		if (listing->global_controls[i] - unit->address < MSRS_A_BOX)
			return false;
	pcmon_for_each_box(box, listing->socket)
		if (box->type->access == CPUDB_ACCESS_MSR &&
		    msrs_overlap(unit->address, box->address))
			return false;
	return pcmon_unit_has_layout(unit, &listing->probe->type->layout);
}

/* Returns a reference to the entry's function if that is one of the socket's own, or NULL. */
static struct pci_dev *get_function(const struct listing *listing, const struct pcmon_unit *unit)
{
	struct pci_dev *dev = pci_get_domain_bus_and_slot(FIELD_GET(UNIT_DOMAIN, unit->address),
							  FIELD_GET(UNIT_BUS, unit->address),
							  FIELD_GET(UNIT_DEVFN, unit->address));

	if (dev && dev->vendor == PCI_VENDOR_ID_INTEL && pci_is_root_bus(dev->bus) &&
	    !pci_is_bridge(dev) &&
	    pcmon_package_of(listing->probe->ubox, dev) == listing->socket->package)
		return dev;
	pci_dev_put(dev);
	return NULL;
}

static bool is_valid_in_pci(const struct listing *listing, const struct pcmon_unit *unit)
{
	const struct cpudb_layout *layout = &listing->probe->type->layout;
	struct pci_dev *dev = get_function(listing, unit);

	pci_dev_put(dev);
	return dev && unit->access == PCMON_UNIT_PCI &&
	       FIELD_GET(UNIT_OFFSET, unit->address) == layout->box &&
	       pcmon_unit_has_layout(unit, layout);
}

/* The bytes that the controls of both banks take, and likewise their counters. */
static unsigned int array_bytes(const struct cpudb_box_type *type)
{
	unsigned int second = type->second_bank ? type->second_bank->layout.counters : 0;

	return (type->layout.counters + second) * sizeof(u64);
}

static unsigned int mapped_bytes(const struct cpudb_box_type *type, const struct pcmon_unit *unit)
{
	return max(unit->control, unit->count) + array_bytes(type);
}

/* In MMIO not even the offsets are known in advance. */
static bool is_valid_in_mmio(const struct listing *listing, const struct pcmon_unit *unit)
{
	const struct cpudb_box_type *type = listing->probe->type;

	return unit->access == PCMON_UNIT_MMIO && unit->width == type->layout.width &&
	       unit->counters * sizeof(u64) >= array_bytes(type) &&
	       abs(unit->control - unit->count) >= array_bytes(type) &&
	       IS_ALIGNED(unit->address | unit->control | unit->count, sizeof(u64)) &&
	       pcmon_can_map_registers(unit->address, mapped_bytes(type, unit)) &&
	       !pcmon_is_in_a_device(unit->address);
}

static bool is_valid(const struct listing *listing, const struct pcmon_unit *unit)
{
	unsigned int i;

	for (i = 0; i < listing->count; i++)
		if (listing->units[i].address == unit->address)
			return false;
	switch (listing->probe->type->access) {
	case CPUDB_ACCESS_MSR:
		return is_valid_in_msrs(listing, unit);
	case CPUDB_ACCESS_PCI:
		return is_valid_in_pci(listing, unit);
	default:
		return is_valid_in_mmio(listing, unit);
	}
}

static int list_unit(const struct pcmon_unit *unit, void *data)
{
	struct listing *listing = data;
	unsigned int i;

	if (listing->count == MOST_UNITS || !is_valid(listing, unit)) {
		listing->incomplete = true;
		return 0;
	}
	for (i = listing->count++; i && listing->units[i - 1].id > unit->id; i--)
		listing->units[i] = listing->units[i - 1];
	listing->units[i] = *unit;
	return 0;
}

static int add_unit(const struct listing *listing, const struct pcmon_unit *unit,
		    unsigned int index)
{
	const struct cpudb_box_type *type = listing->probe->type;
	struct pcmon_box *box = pcmon_box_add(listing->socket, type, index, unit->address);
	void __iomem *mapping;

	if (!box)
		return -ENOMEM;
	if (type->access == CPUDB_ACCESS_PCI) {
		box->address = type->layout.box;
		box->function = get_function(listing, unit);
		box->missing = !box->function;
	} else if (type->access == CPUDB_ACCESS_MMIO) {
		mapping = pcmon_map_registers(unit->address, mapped_bytes(type, unit));
		if (IS_ERR(mapping))
			return PTR_ERR(mapping);
		box->mapping = mapping;
		box->address = 0;
		box->layout.control = unit->control;
		box->layout.count = unit->count;
	}
	return 0;
}

/* If only some of the boxes could be found, a placeholder is added so that their sums say so. */
int pcmon_discovered_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	struct listing *listing = kzalloc(sizeof(*listing), GFP_KERNEL);
	unsigned int i, index = 0;
	int err;

	if (!listing)
		return -ENOMEM;
	listing->socket = socket;
	listing->probe = probe;
	if (probe->type->access == CPUDB_ACCESS_MSR)
		listing->global_count = pcmon_discover_global_controls(
			socket, listing->global_controls, PCMON_MAX_GLOBAL_CONTROLS);
	err = listing->global_count;
	if (err >= 0)
		err = pcmon_discover(socket, probe->ubox, probe->unit, list_unit, listing);
	if (err == -EINVAL) {
		listing->incomplete = true;
		err = 0;
	}
	for (i = 0; !err && i < listing->count; i++) {
		const struct pcmon_unit *unit = &listing->units[i];

		/* As in perf, a box's number is its id, unless that is taken or implausible. */
		if (unit->id > index && unit->id < MOST_UNITS)
			index = unit->id;
		err = add_unit(listing, unit, index++);
	}
	if (!err && listing->count && listing->incomplete)
		err = pcmon_box_add_missing(socket, probe->type);
	kfree(listing);
	return err;
}
