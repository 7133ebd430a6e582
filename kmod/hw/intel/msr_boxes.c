// SPDX-License-Identifier: GPL-2.0-only
/* Adds a box at each MSR that the CPU's tables list. Those that do not answer are dropped later. */

#include "hw/inventory.h"
#include "msr_boxes.h"

int pcmon_msr_boxes_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	unsigned int index;

	for (index = 0; cpudb_box_msr(probe->msr_boxes, index); index++) {
		struct pcmon_box *box = pcmon_box_add(socket, probe->type, index,
						      cpudb_box_msr(probe->msr_boxes, index));

		if (!box)
			return -ENOMEM;
		box->guessed = true;
	}
	return 0;
}
