/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables in which cpu/ describes a generation. Nothing outside cpu/ knows a CPU by name. */
#ifndef PCMON_HARDWARE_H
#define PCMON_HARDWARE_H

#include <linux/bits.h>
#include <linux/pcmon.h>
#include <linux/types.h>

struct pcmon_socket;

struct cpudb_metric {
	const char *name;
	const char *group;
	const char *unit;
	const char *description;
	enum pcmon_scope scope;
};

/* Where a box's registers are. */
enum cpudb_access {
	CPUDB_ACCESS_MSR,
	CPUDB_ACCESS_PCI, /* the config space of one of the CPU's own PCI functions */
	CPUDB_ACCESS_MMIO,
};

#define PCMON_MAX_FILTERS 2

/* Where a box's registers are, as offsets from its box control. */
struct cpudb_layout {
	u8 counters;
	u8 width; /* bits in a count */
	u16 box; /* in a PCI function, where that is */
	s16 control;
	u8 control_step;
	u8 control_bytes; /* 0 if the counters run free, with no control of any kind */
	s16 count;
	u8 count_step;
	/* 0 ends the list. They read as one 64-bit filter, with the first in its low half. */
	u8 filters[PCMON_MAX_FILTERS];
};

#define PCMON_MSR_LAYOUT(bits, first_control, first_count)                             \
	.counters = 4, .width = (bits), .control = (first_control), .control_step = 1, \
	.control_bytes = 8, .count = (first_count), .count_step = 1

/* An event whose (config & mask) equals this config may use only these counters. */
struct cpudb_constraint {
	u64 config;
	u64 mask;
	u8 counters;
};

#define PCMON_EVENT_CONSTRAINT(code, allowed) \
	{                                     \
		(code), 0xff, (allowed)       \
	}

#define PCMON_SELECT(code, umask) ((code) | (umask) << 8)

/* Which way an event's data crosses a PCIe link. */
enum pcmon_direction {
	PCMON_NO_DIRECTION,
	PCMON_TO_HOST,
	PCMON_TO_DEVICE,
	PCMON_DIRECTIONS,
};

/* MSRs that count all the data of each input, in the unit of the events. See free_running.h. */
struct cpudb_free_running {
	u32 first_msr[PCMON_DIRECTIONS]; /* of unit 0's first input; the other inputs follow it */
	u8 unit_step;
	u8 width;
	u8 most_counts_a_ns;
};

/* One way to count a metric. Neighbours with the same metric are added up. */
struct cpudb_event {
	const struct cpudb_metric *metric; /* NULL ends a table */
	u64 config; /* the control word, less the enable bit and the parts */
	u64 part_fields; /* the lowest bit of each field that takes the parts; 0 for the type's */
	u64 filter;
	u64 filter_mask;
	u32 group_id; /* see struct pcmon_demand */
	u32 flags; /* enum pcmon_metric_flag */
	u32 scale; /* units in a count; 0 means 1 */
	u32 divisor; /* of the scale; 0 means 1 */
	const u64 *probed_divisor; /* instead of that, where the probe has to read it */
	const struct cpudb_event *detector; /* counts whenever this would: see on_demand.h */
	u8 direction; /* enum pcmon_direction; needed only on a type with free-running counters */
	u8 rate_bits; /* it gains at most 2^rate_bits a second; 0 for the type's limit */
	u8 counters; /* mask of those that it may use, beside the type's constraints; 0 for any */
};

static inline u64 pcmon_event_divisor(const struct cpudb_event *event)
{
	return (event->probed_divisor ? *event->probed_divisor : event->divisor) ?: 1;
}

struct cpudb_box_type {
	const char *name;
	enum pcmon_scope scope; /* of each box's node */
	enum cpudb_access access;
	struct cpudb_layout layout;
	u64 enable; /* the control bit that runs a counter; 0 if any non-zero control does */
	u64 freeze; /* the box-control bit that stops all its counters */
	u64 owner_bit; /* a bit of the part mask that selects no input, and tells our control from perf's */
	u64 clock; /* the control that counts the box's clock; 0 if none */
	bool clock_follows_cores; /* that clock runs whenever a core of the socket does */
	u64 link_asleep; /* the control that counts a link's cycles in L1; 0 if it is no link */
	u8 rate_bits; /* most events of its table gain at most 2^rate_bits a second */
	u8 count_shift; /* 2^count_shift of its counts make one of its metric's */
	bool never_rests; /* its one counter advances all the time, as energy does */
	u8 parts; /* mask of a stack's inputs */
	u8 parts_shift; /* where that mask goes in a control */
	u64 raw_config; /* the control bits that a raw event may set; 0 if it takes none */
	u64 raw_filter; /* likewise */
	u64 gauge; /* its one counter is a level in these bits, */
	u64 gauge_valid; /* when this bit is set */
	const struct cpudb_constraint *constraints; /* ended by one with no counters */
	const struct cpudb_event *events;
	/* A type without events of its own: its boxes count this one's, and add to its metrics. */
	const struct cpudb_box_type *counts_as;
	bool unverified; /* what its boxes count rests on a guess */
	const struct cpudb_free_running *free_running; /* NULL unless both directions have a unit */
};

/* Whether boxes of the first type add to the metrics of the second. */
static inline bool pcmon_type_counts_as(const struct cpudb_box_type *type,
					const struct cpudb_box_type *other)
{
	return type == other || type->counts_as == other;
}

/* Event code, umask, edge, invert and an 8-bit threshold: never enable, reset or overflow. */
#define PCMON_RAW_SELECT (GENMASK_ULL(15, 0) | BIT_ULL(18) | GENMASK_ULL(31, 23))

/* 2^38 a second is 64 counts a cycle at over 4 GHz, or a terabyte of PCIe payload. */
#define PCMON_CONTROLS_BEFORE_SPR .enable = BIT(22), .freeze = BIT(8), .rate_bits = 38
#define PCMON_CONTROLS_FROM_SPR .freeze = BIT(0), .rate_bits = 38

/* The whole control for an event without a umask, before Sapphire Rapids. */
#define PCMON_ENABLED(code) ((code) | BIT(22))

/* An occupancy gains a queue's length in each cycle. This allows 4,096 entries at 2 GHz. */
#define PCMON_OCCUPANCY_RATE_BITS 43

/* The bundle of a link's clock where it stands for the link's capacity. */
#define PCMON_GROUP_LINK_CAPACITY BIT(16)

/* Functions on a stack's root buses that are not root ports, and the inputs that count them. */
struct cpudb_on_die {
	const char *name; /* NULL ends a table */
	u8 parts; /* 0 if no source says */
	u8 first_bus, last_bus; /* counted from the stack's own */
	u8 first_slot, last_slot; /* a last of 0 means any */
	u16 device; /* its PCI id; 0 means any */
	bool bridge; /* only bridges match */
};

/* What hangs on a stack. Root port n is function 0 of first_slot + n, and is first_part + n. */
struct cpudb_port_map {
	u8 first_slot;
	u8 ports;
	u8 first_part;
	const struct cpudb_on_die *on_die; /* a stack with these is counted whole unless split */
	/* On-die devices whose stack and input no source gives. Each has a stack to itself. */
	const struct cpudb_on_die *unplaced;
	u8 guessed_parts; /* mask of the inputs whose root port the sources disagree about */
};

/* A type of box, and how to find those of a socket. What the probe needs is wrapped around it. */
struct cpudb_box_probe {
	const struct cpudb_box_type *type;
	/* Runs once a socket, in process context, and writes no register. */
	int (*probe)(struct pcmon_socket *socket, const struct cpudb_box_probe *set);
};

#define PCMON_MAX_GLOBAL_CONTROLS 8

/* The write that lifts a freeze of the whole socket. */
struct cpudb_unfreeze {
	u32 msr; /* 0 if no source has one */
	u64 value;
	/* Instead of @msr: lists the socket's global controls. Returns how many, or an error. */
	int (*find_msrs)(struct pcmon_socket *socket, u32 msrs[PCMON_MAX_GLOBAL_CONTROLS]);
};

#define PCMON_UNFREEZE_SKX .unfreeze = { 0x700, BIT_ULL(61) }

struct cpudb_model {
	const char *name;
	const struct cpudb_box_probe *sets[16]; /* ended by NULL */
	struct cpudb_unfreeze unfreeze;
	bool uncore_on_each_die; /* where CPUID lists several dies, as on Cascade Lake-AP */
	u8 first_stepping; /* those before it are */
	const struct cpudb_model *early; /* this one instead */
};

const struct cpudb_model *pcmon_match_cpu(void);

#endif
