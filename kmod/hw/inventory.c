// SPDX-License-Identifier: GPL-2.0-only
/* The list of each socket's boxes, which the probes in intel/ fill. */

#include <linux/io.h>
#include <linux/pci.h>
#include <linux/slab.h>

#include "access.h"
#include "inventory.h"

struct pcmon_box *pcmon_box_add(struct pcmon_socket *socket, const struct cpudb_box_type *type,
				unsigned int index, u64 address)
{
	struct pcmon_box *box = kzalloc(sizeof(*box), GFP_KERNEL);

	if (!box)
		return NULL;
	box->socket = socket;
	box->type = type;
	box->access = &pcmon_accesses[type->access];
	box->layout = type->layout;
	box->index = index;
	box->address = address;
	snprintf(box->name, sizeof(box->name), "%s%u", type->name, index);
	INIT_LIST_HEAD(&box->hw_events);
	INIT_LIST_HEAD(&box->scheduled);
	list_add_tail(&box->list, &socket->boxes);
	return box;
}

/* The bank shares the box's mapping, so the two must be removed together. */
int pcmon_box_add_second_bank(struct pcmon_box *box)
{
	const struct cpudb_box_type *type = box->type->second_bank;
	struct pcmon_box *bank = pcmon_box_add(box->socket, type, box->index, box->address);
	unsigned int first = type->bank.first_counter;

	if (!bank)
		return -ENOMEM;
	bank->function = pci_dev_get(box->function);
	bank->mapping = box->mapping;
	bank->may_be_absent = box->may_be_absent;
	if (first) {
		bank->layout = box->layout;
		bank->layout.control += first * box->layout.control_step;
		bank->layout.count += first * box->layout.count_step;
	}
	box->second_bank = bank;
	return 0;
}

void pcmon_box_remove(struct pcmon_box *box)
{
	list_del(&box->list);
	pci_dev_put(box->function);
	if (box->mapping && !cpudb_is_bank(box->type))
		iounmap(box->mapping);
	kfree(box);
}

/* Returns the first index after those of the boxes that add to the same metrics as this type. */
unsigned int pcmon_box_next_index(const struct pcmon_socket *socket,
				  const struct cpudb_box_type *type)
{
	const struct pcmon_box *box;
	unsigned int index = 0;

	pcmon_for_each_box(box, socket)
		if (cpudb_type_counts_as(box->type, type->counts_as ?: type) && !box->superseded)
			index = max(index, box->index + 1);
	return index;
}

static int add_missing(struct pcmon_socket *socket, const struct cpudb_box_type *type,
		       bool may_be_absent)
{
	struct pcmon_box *box = pcmon_box_add(socket, type, pcmon_box_next_index(socket, type), 0);

	if (!box)
		return -ENOMEM;
	box->missing = true;
	box->may_be_absent = may_be_absent;
	snprintf(box->name, sizeof(box->name), "%s_missing", type->name);
	return 0;
}

/*
 * Adds a placeholder for boxes that exist but were not found, which makes their sums unavailable.
 */
int pcmon_box_add_missing(struct pcmon_socket *socket, const struct cpudb_box_type *type)
{
	return add_missing(socket, type, false);
}

/* Adds a placeholder for boxes that may exist, which marks their sums as disturbed. */
int pcmon_box_add_suspected(struct pcmon_socket *socket, const struct cpudb_box_type *type)
{
	return add_missing(socket, type, true);
}

bool pcmon_machine_has_type(const struct cpudb_box_type *type)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket)
		pcmon_for_each_box(box, socket)
			if (cpudb_type_counts_as(box->type, type) && !box->missing)
				return true;
	return false;
}
