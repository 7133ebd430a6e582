/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMON discovery tables, in which the firmware lists each box from Sapphire Rapids on. */
#ifndef PCMON_DISCOVERY_H
#define PCMON_DISCOVERY_H

#include "hw/inventory.h"
#include "hw/access.h"
#include "ubox.h"

enum pcmon_unit_type {
	PCMON_UNIT_CHA = 0,
	PCMON_UNIT_IIO = 1,
	PCMON_UNIT_IMC = 6,
	PCMON_UNIT_HBM = 14,
};

enum pcmon_unit_access {
	PCMON_UNIT_MSR,
	PCMON_UNIT_MMIO,
	PCMON_UNIT_PCI,
};

/* An entry, as the firmware wrote it: check it before an address of it is written to. */
struct pcmon_unit {
	u16 type;
	u16 id;
	u8 access;
	u8 counters;
	u8 width;
	u8 control; /* offsets from the address */
	u8 count;
	u64 address;
};

static inline bool pcmon_unit_has_layout(const struct pcmon_unit *unit,
					 const struct cpudb_layout *layout)
{
	return unit->counters >= layout->counters && unit->width == layout->width &&
	       unit->control == layout->control && unit->count == layout->count;
}

/*
 * Calls a function for each entry of one type in the socket's tables. An error from it ends
 * that table. -EINVAL means that a table is not to be believed.
 */
int pcmon_discover(struct pcmon_socket *socket, const struct pcmon_ubox *ubox, u16 type,
		   int (*found)(const struct pcmon_unit *unit, void *data), void *data);

/* Lists the MSRs that the tables name as global controls. Returns how many, or -ENOMEM. */
int pcmon_discover_global_controls(struct pcmon_socket *socket,
				   u32 msrs[PCMON_MAX_GLOBAL_CONTROLS]);

/* Boxes whose MSRs are at even steps. */
struct pcmon_msr_run {
	u32 first;
	u16 step;
	u16 count;
};

#define PCMON_MAX_RUN 256

/* Marks those of a run that are listed: none if the list is missing or not believable. */
int pcmon_discover_run(struct pcmon_socket *socket, const struct pcmon_ubox *ubox, u16 unit_type,
		       const struct cpudb_box_type *type, const struct pcmon_msr_run *run,
		       unsigned long *listed);

/* The address of a box among runs that end with an empty one, or 0 if there is no such box. */
static inline u32 pcmon_run_address(const struct pcmon_msr_run *run, unsigned int index)
{
	for (; run->count; index -= run->count, run++)
		if (index < run->count)
			return run->first + index * run->step;
	return 0;
}

#define PCMON_RUNS(...) ((const struct pcmon_msr_run[]){ __VA_ARGS__, {} })

#endif
