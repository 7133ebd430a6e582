// SPDX-License-Identifier: GPL-2.0-only
#include "block.h"
#include "machine.h"

#define MMIO_BLOCK_BYTES 0x100

const struct sim_root_bus *sim_block_bus(const struct sim_box *box)
{
	const struct sim_socket *socket = box->socket;
	const struct sim_block *block = box->type->block;

	if (!socket->uncore_buses[0])
		return NULL;
	if (block->stack || block->in_io_hub)
		return socket->stacks[block->stack].bus;
	return socket->uncore_buses[0];
}

/* Boxes that are not in MSRs come last in their socket's list. */
struct sim_box *sim_block_at(struct sim_socket *socket, u32 mmio_offset)
{
	unsigned int i = socket->nr_boxes;

	while (i-- && socket->boxes[i].type->block) {
		struct sim_box *box = &socket->boxes[i];

		if (box->type->block->space == SIM_ACCESS_MMIO &&
		    mmio_offset - box->address < MMIO_BLOCK_BYTES && sim_box_is_present(box))
			return box;
	}
	return NULL;
}

static struct sim_function *find_or_add(struct sim_request *request, const struct sim_box *box,
					u8 devfn)
{
	const struct sim_root_bus *bus = sim_block_bus(box);

	return sim_pci_find_function(bus, devfn) ?:
		       sim_add_cpu_function(request, bus, devfn, SIM_NAMELESS_ID);
}

/* Another function of the device that @box is in. */
struct sim_function *sim_companion_function(struct sim_request *request, const struct sim_box *box,
					    unsigned int number)
{
	return find_or_add(request, box, PCI_DEVFN(PCI_SLOT(box->address), number));
}

struct sim_function *sim_add_block_function(struct sim_request *request, const struct sim_box *box,
					    u8 devfn, u16 id)
{
	struct sim_function *function = find_or_add(request, box, devfn);

	if (!function || !find_or_add(request, box, PCI_DEVFN(PCI_SLOT(devfn), 0)))
		return NULL;
	if (sim_config_get(function, PCI_DEVICE_ID, 2) != SIM_NAMELESS_ID) {
		sim_fail(request, "%s is already in use", function->name);
		return NULL;
	}
	sim_config_set(function, PCI_DEVICE_ID, 2, id);
	return function;
}

void sim_add_block_functions(struct sim_request *request, const struct sim_socket *socket)
{
	struct sim_box *box;

	sim_for_each_box(box, socket) {
		const struct sim_box_type *type = box->type;

		if (!type->block || !sim_block_bus(box))
			continue;
		if (type->block->space == SIM_ACCESS_PCI) {
			struct sim_function *function = sim_add_block_function(
				request, box, box->address, type->pci_ids[box->id]);

			if (!function)
				return;
			function->box = box;
		}
		if (type->describe)
			type->describe(request, box);
	}
}
