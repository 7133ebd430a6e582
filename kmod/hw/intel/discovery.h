/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMON discovery tables, in which the firmware lists each box from Sapphire Rapids on. */
#ifndef PCMON_DISCOVERY_H
#define PCMON_DISCOVERY_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

/* The range that holds all of the uncore's PMON MSRs, from Sapphire Rapids on. */
#define FIRST_PMON_MSR 0x2000
#define LAST_PMON_MSR 0x3fff

enum pcmon_unit_access {
	PCMON_UNIT_MSR,
	PCMON_UNIT_MMIO,
	PCMON_UNIT_PCI,
};

/**
 * struct pcmon_unit - one entry of a discovery table
 * @type: The type of box, as enum pcmon_unit_type.
 * @id: Its number among the boxes of that type.
 * @access: The address space of its registers, as enum pcmon_unit_access.
 * @counters: The number of its counters.
 * @width: The number of bits in a counter.
 * @control: The offset of its first control register from @address.
 * @count: The offset of its first counter from @address.
 * @address: Its box control.
 *
 * The firmware may have written nonsense. Check an entry before using its address.
 */
struct pcmon_unit {
	u16 type;
	u16 id;
	u8 access;
	u8 counters;
	u8 width;
	u8 control;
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
 * Calls @found for each entry of one type in the socket's tables. If @found returns an error, the
 * rest of that table is skipped. The result -EINVAL means that some table is invalid.
 */
int pcmon_discover(struct pcmon_socket *socket, const struct cpudb_ubox *ubox, u16 type,
		   int (*found)(const struct pcmon_unit *unit, void *data), void *data);

/*
 * Sets a bit in @listed for each box of @range that the tables list. No bit is set if the tables
 * are missing or invalid. Returns 0 or -ENOMEM.
 */
int pcmon_discover_range(struct pcmon_socket *socket, const struct cpudb_box_probe *probe,
			 u16 unit_type, const struct cpudb_msr_range *range, unsigned long *listed);

/* Lists up to @room MSRs that the tables name as global controls. Returns how many, or -ENOMEM. */
int pcmon_discover_global_controls(struct pcmon_socket *socket, u32 *msrs, int room);

#endif
