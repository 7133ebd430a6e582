/* SPDX-License-Identifier: GPL-2.0-only */
/* Boxes that are PCI functions. */
#ifndef PCMON_FUNCTIONS_H
#define PCMON_FUNCTIONS_H

#include "hw/inventory.h"
#include "hw/access.h"
#include "ubox.h"

/* Ids repeat, so the place must match as well. */
struct pcmon_place {
	u16 device; /* 0 ends a table */
	u8 slot;
	u8 function;
};

#define PCMON_PLACES(...) ((const struct pcmon_place[]){ __VA_ARGS__, {} })

/* From the config offsets of the box control, the first control and the first count. */
#define PCMON_PCI_BOX(box_control, first_control, bytes, first_count)                       \
	.access = CPUDB_ACCESS_PCI, .layout = { .counters = 4,                              \
						.width = 48,                                \
						.box = (box_control),                       \
						.control = (first_control) - (box_control), \
						.control_step = (bytes),                    \
						.control_bytes = (bytes),                   \
						.count = (first_count) - (box_control),     \
						.count_step = 8 }

/* A box's index is the position of its place. */
struct pcmon_function_set {
	struct cpudb_box_probe set;
	const struct pcmon_ubox *ubox;
	const struct pcmon_place *places;
	bool may_be_absent; /* some parts have these functions with no box behind them */
};

struct pci_dev *pcmon_function_at(const struct pcmon_ubox *ubox, u32 package,
				  const struct pcmon_place *place);
int pcmon_functions_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set);

#endif
