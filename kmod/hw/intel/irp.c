// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds an IRP for each IIO box of a socket, with the same index. That index is all that ties the
 * two together, so an IRP follows its IIO box to whichever stack that turns out to count.
 */

#include "hw/inventory.h"
#include "hw/stack.h"
#include "irp.h"

int pcmon_irp_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	unsigned long indexes = 0;
	struct pcmon_box *box;
	unsigned int index;

	pcmon_for_each_box(box, socket)
		if (pcmon_box_is_iio(box))
			indexes |= BIT(box->index);
	for_each_set_bit(index, &indexes, BITS_PER_LONG) {
		box = pcmon_box_add(socket, probe->type, index,
				    cpudb_box_msr(probe->irp_boxes, index));
		if (!box)
			return -ENOMEM;
		box->guessed = true;
	}
	return 0;
}
