/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * The CPU database: all that pcmon knows about each CPU model, as constant tables. The module and
 * the user programs compile the same files, so these hold no kernel pointer and no state.
 *
 * This header has the shape of the tables:
 *
 *	model -> box probes -> box type -> events -> metric
 *	  |           |            +-----> register layout, constraints, format of raw events
 *	  |           +------> addresses, IIO stacks -> port map
 *	  +----> core
 *
 * models.c lists every model by its CPUID numbers. Each CPU family has a file, such as skylake.c,
 * that describes its models. What several families share, including the metrics, is in the file
 * of the box: iio.c, irp.c, cha.c, imc.c, upi.c, power.c and so on.
 */
#ifndef CPUDB_CPUDB_H
#define CPUDB_CPUDB_H

#include <linux/pcmon.h>

#include "types.h"

#define CPUDB_MAX_FILTERS 2

/* An occupancy event adds a queue's length in each cycle. This allows 4,096 entries at 2 GHz. */
#define CPUDB_OCCUPANCY_RATE_BITS 43

/* The group_id that identifies a link's clock where it is counted to learn the link's capacity. */
#define CPUDB_GROUP_LINK_CAPACITY CPUDB_BIT(16)

/* As in perf, the event with this config is a box's fixed counter, which counts its clock. */
#define CPUDB_FIXED_CONFIG 0xff

struct cpudb_box_probe;
struct cpudb_box_type;
struct cpudb_format;

/**
 * struct cpudb_metric - a quantity that users can ask for, whichever CPU counts it
 * @name: Its name, which is part of pcmon's interface.
 * @group: The name that it shares with related metrics.
 * @unit: The unit of its values.
 * @description: What it means, for users.
 * @scope: The smallest kind of node for which it is counted.
 */
struct cpudb_metric {
	const char *name;
	const char *group;
	const char *unit;
	const char *description;
	enum pcmon_scope scope;
};

/* Which way an event's data crosses a PCIe link. */
enum cpudb_direction {
	CPUDB_NO_DIRECTION,
	CPUDB_TO_HOST,
	CPUDB_TO_DEVICE,
	CPUDB_DIRECTIONS,
};

/* A divisor that no table can give, because it has to be read from the machine. */
enum cpudb_probed_divisor {
	CPUDB_DIVISOR_IN_TABLE,
	CPUDB_DIVISOR_ENERGY_UNIT, /* the counts in a joule, as the CPU states them */
	CPUDB_DIVISOR_TSC_RATE, /* the ticks of the time stamp counter in a second */
	CPUDB_DIVISOR_BOXES, /* the boxes of the event's type in a socket, which gives their mean */
	CPUDB_DIVISORS,
};

/**
 * struct cpudb_event - what to program in order to count a metric
 * @metric: The metric. NULL ends a table. Adjacent events with the same metric are added up.
 * @config: The value of the control register, without the enable bit and the mask of IIO parts.
 * @part_fields: The lowest bit of each field of the control that takes the mask of parts. If this
 *	is 0, the mask goes where the box type's parts_shift says.
 * @filter: What the box's filter registers must hold in the bits of @filter_mask.
 * @filter_mask: The bits of the filter that matter to this event.
 * @group_id: Events with the same id, unless it is 0, are counted in the same time slices.
 * @flags: A mask of enum pcmon_metric_flag.
 * @scale: One count is @scale / @divisor of the metric's unit. A scale of 0 means 1.
 * @divisor: The divisor of @scale. A divisor of 0 means 1.
 * @probed_divisor: The value of the machine that replaces @divisor, if any.
 * @detector: An event that counts whenever this one would. It lets this event be counted on
 *	demand; see kmod/sampler/on_demand.h. A detector has no metric of its own.
 * @counted_on: The type of box that counts it, if that is not the type whose table it is in. The
 *	metric is offered only where the machine has boxes of the table's type.
 * @needs_nvdimms: The event is used only where the firmware describes persistent memory.
 * @without_nvdimms: It is used only where the firmware describes none. The metric's event for the
 *	other machines must not be next to it in the table.
 * @direction: Which way the data crosses the link, as enum cpudb_direction. Only an event that is
 *	compared with free-running counters needs this.
 * @tracked: It is usually nearly all the traffic in that direction. While it is multiplexed, it is
 *	estimated from the free-running counter; see kmod/math/tracking.h.
 * @own_type_only: Boxes that only count as the event's type do not count it.
 * @rate_bits: The event gains at most 2^rate_bits a second. If this is 0, the type's limit holds.
 * @counters: A mask of the counters that the event may use, or 0 for any. The type's constraints
 *	apply as well.
 */
struct cpudb_event {
	const struct cpudb_metric *metric;
	uint64_t config;
	uint64_t part_fields;
	uint64_t filter;
	uint64_t filter_mask;
	uint32_t group_id;
	uint32_t flags;
	uint32_t scale;
	uint32_t divisor;
	const struct cpudb_event *detector;
	enum cpudb_probed_divisor probed_divisor;
	const struct cpudb_box_type *counted_on;
	bool needs_nvdimms;
	bool without_nvdimms;
	uint8_t direction;
	bool tracked;
	bool own_type_only;
	uint8_t rate_bits;
	uint8_t counters;
};

/**
 * struct cpudb_constraint - a limit on the counters that some events may use
 * @config: The constraint applies to each event whose config has this value in the bits of @mask.
 * @mask: The bits that are compared.
 * @counters: A mask of the counters that can count those events. A mask of 0 ends a table.
 * @unknown_to_perf: Linux's uncore driver may put those events on any counter.
 */
struct cpudb_constraint {
	uint64_t config;
	uint64_t mask;
	uint8_t counters;
	bool unknown_to_perf;
};

/* The address space that holds a box's registers. */
enum cpudb_access {
	CPUDB_ACCESS_MSR,
	CPUDB_ACCESS_PCI, /* the config space of one of the CPU's own PCI functions */
	CPUDB_ACCESS_MMIO,
};

/**
 * struct cpudb_layout - where a box's registers are, as offsets from its box control register
 * @counters: The number of counters.
 * @width: The number of bits in a counter.
 * @box: For a box in a PCI function, the config offset of the box control itself.
 * @control: The offset of the first counter's control register.
 * @control_step: The distance from one control register to the next.
 * @control_bytes: The size of a control register. It is 0 if the counters run free, in which case
 *	the box has no control register of any kind.
 * @count: The offset of the first counter.
 * @count_step: The distance from one counter to the next.
 * @filters: The offsets of the filter registers, or 0 for those that the box lacks. Events treat
 *	them as one 64-bit filter, whose low half is the first register.
 */
struct cpudb_layout {
	uint8_t counters;
	uint8_t width;
	uint16_t box;
	int16_t control;
	uint8_t control_step;
	uint8_t control_bytes;
	int16_t count;
	uint8_t count_step;
	uint8_t filters[CPUDB_MAX_FILTERS];
};

/**
 * struct cpudb_bank - which events belong on a box's second bank of counters
 * @config: The bank takes each event whose config has this value in the bits of @mask.
 * @mask: The bits that are compared. This is 0 for a type that is not a bank.
 * @first_counter: The number that Intel's lists give the bank's first counter. If this is not 0,
 *	the bank's registers follow those of the box's other counters.
 *
 * A box's fixed counter is such a bank, and so are its counters beyond the fourth. No event can use
 * both banks, so the second has a type of its own and is scheduled like a box, but has no node.
 */
struct cpudb_bank {
	uint64_t config;
	uint64_t mask;
	uint8_t first_counter;
};

/**
 * struct cpudb_box_type - what all boxes of one kind have in common on a CPU model
 * @name: The name that users see, and give with a raw event.
 * @perf_pmu: The name of Linux's PMU for these boxes, or NULL if none is known. Where there are
 *	several boxes, Linux adds an underscore and a number.
 * @perf_event: For a box that has no control register, the name of its event in that PMU.
 * @scope: The scope of each box's node in the topology.
 * @access: The address space of the registers.
 * @layout: Where the registers are.
 * @enable: The bit of a control register that starts its counter. If this is 0, any control value
 *	but 0 starts the counter.
 * @freeze: The bit of the box control that stops all of the box's counters, or 0 if the box has
 *	no box control.
 * @owner_bit: A bit of the mask of parts that selects no part. The module sets it, so that it can
 *	tell its own control value from one that another program wrote for the same event.
 * @clock: The whole control value that counts the box's clock, or 0 if there is none.
 * @clock_follows_cores: That clock runs whenever any core of the socket runs.
 * @link_asleep: The whole control value that counts the cycles that a link spends in its L1 power
 *	state, or 0 if the box is not a link's.
 * @rate_bits: An event gains at most 2^rate_bits a second, unless it states a limit of its own.
 * @count_shift: 2^count_shift counts of these boxes equal one count of the @counts_as type.
 * @longest_rest_ms: If this is not 0, the box has one counter that advances all the time, as energy
 *	does. It is stuck if it stands still for longer.
 * @parts: For an IIO box, a mask of all the parts of its stack.
 * @parts_shift: The position of the mask of parts in a control register.
 * @raw_config: The control bits that a raw event may set, or 0 if the type takes no raw events.
 * @lost_by_perf: The control bits that the format of Linux's PMU has, but that it never writes.
 * @raw_filter: The filter bits that a raw event may set.
 * @filter_lost_by_perf: The same as @lost_by_perf, for the filter.
 * @perf_counters: The counters that Linux uses, if those are more than the layout has.
 * @format: The names of the fields in those bits. Every type that takes raw events has this.
 * @gauge: If this is not 0, the box's one register is not a counter, but has a level in these bits.
 * @gauge_valid: The bit of that register which says that the level is valid.
 * @constraints: The limits on which counter may count an event, or NULL if there are none.
 * @events: The events that count the type's metrics.
 * @counts_as: Another type, whose events these boxes count and to whose metrics they add.
 * @unverified: What these boxes count rests on a guess.
 * @second_bank: The type of the box's second bank of counters, or NULL.
 * @bank: For the type of such a bank, the events that it takes.
 * @auxiliary: The boxes are there mainly for raw events, so summaries of the machine leave them out.
 * @on_some_sockets: One socket may have such boxes while another has none.
 * @once_in_machine: There is one such box in the whole machine, on the first socket where it works.
 * @listed_with_links: Linux locates these boxes as it does the links', and with the same fault.
 * @starts_stopped: The boxes count nothing until the socket's global control has been written.
 */
struct cpudb_box_type {
	const char *name;
	const char *perf_pmu;
	const char *perf_event;
	enum pcmon_scope scope;
	enum cpudb_access access;
	struct cpudb_layout layout;
	uint64_t enable;
	uint64_t freeze;
	uint64_t owner_bit;
	uint64_t clock;
	bool clock_follows_cores;
	uint64_t link_asleep;
	uint8_t rate_bits;
	uint8_t count_shift;
	uint16_t longest_rest_ms;
	uint8_t parts;
	uint8_t parts_shift;
	uint64_t raw_config;
	uint64_t lost_by_perf;
	uint64_t raw_filter;
	uint64_t filter_lost_by_perf;
	uint8_t perf_counters;
	const struct cpudb_format *format;
	uint64_t gauge;
	uint64_t gauge_valid;
	const struct cpudb_constraint *constraints;
	const struct cpudb_event *events;
	const struct cpudb_box_type *counts_as;
	bool unverified;
	const struct cpudb_box_type *second_bank;
	struct cpudb_bank bank;
	bool auxiliary;
	bool on_some_sockets;
	bool once_in_machine;
	bool listed_with_links;
	bool starts_stopped;
};

static inline bool cpudb_is_bank(const struct cpudb_box_type *type)
{
	return type->bank.mask;
}

static inline bool cpudb_is_fixed_counter(const struct cpudb_box_type *type)
{
	return type->bank.config == CPUDB_FIXED_CONFIG;
}

static inline bool cpudb_has_fixed_counter(const struct cpudb_box_type *type)
{
	return type->second_bank && cpudb_is_fixed_counter(type->second_bank);
}

/* Whether a box of this type counts the event on its second bank. */
static inline bool cpudb_is_on_second_bank(const struct cpudb_box_type *type,
					   const struct cpudb_event *event)
{
	const struct cpudb_box_type *second = type->second_bank;

	return second && (event->config & second->bank.mask) == second->bank.config;
}

/* Whether boxes of the first type add to the metrics of the second. */
static inline bool cpudb_type_counts_as(const struct cpudb_box_type *type,
					const struct cpudb_box_type *other)
{
	return type == other || type->counts_as == other;
}

/* An event of the box's own type, such as a raw event, is not converted to the type it counts as. */
static inline uint8_t cpudb_event_count_shift(const struct cpudb_box_type *type,
					      const struct cpudb_event *event)
{
	return event->own_type_only ? 0 : type->count_shift;
}

static inline bool cpudb_event_suits(const struct cpudb_event *event, bool has_nvdimms)
{
	return has_nvdimms ? !event->without_nvdimms : !event->needs_nvdimms;
}

/* Returns the control value that counts the event on these parts, without the enable bit. */
static inline uint64_t cpudb_event_config(const struct cpudb_box_type *type,
					  const struct cpudb_event *event, unsigned int parts)
{
	uint64_t fields = event->part_fields ? event->part_fields : CPUDB_BIT(type->parts_shift);

	return (event->config & ~type->enable) | parts * fields;
}

/* Each port gets a group of its own, since one group for several would not fit the counters. */
static inline uint32_t cpudb_event_group(const struct cpudb_event *event, unsigned int parts)
{
	return event->group_id ? event->group_id | parts << 8 : 0;
}

/* Returns the type's constraint on the event, or NULL. */
static inline const struct cpudb_constraint *
cpudb_event_constraint(const struct cpudb_box_type *type, const struct cpudb_event *event)
{
	const struct cpudb_constraint *constraint = type->constraints;

	for (; constraint && constraint->counters; constraint++)
		if ((event->config & constraint->mask) == constraint->config)
			return constraint;
	return NULL;
}

/* Returns a mask of the counters that can count the event, among those of its bank. */
static inline unsigned int cpudb_event_counters(const struct cpudb_box_type *type,
						const struct cpudb_event *event)
{
	const struct cpudb_box_type *bank =
		cpudb_is_on_second_bank(type, event) ? type->second_bank : type;
	const struct cpudb_constraint *constraint = cpudb_event_constraint(bank, event);
	unsigned int counters = (1U << bank->layout.counters) - 1;

	if (event->counters)
		counters &= event->counters >> bank->bank.first_counter;
	return constraint ? counters & constraint->counters : counters;
}

/**
 * struct cpudb_on_die - a rule that recognises a device on a stack's root buses
 * @name: The name of the port that the device is shown under. NULL ends a table.
 * @parts: A mask of the parts that count the device, or 0 if that is not documented.
 * @first_bus: The first bus that the device can be on, counted from the stack's own root bus.
 * @last_bus: The last such bus.
 * @first_slot: The first slot that the device can be in.
 * @last_slot: The last such slot, or 0 if there is no limit.
 * @device: The PCI device id that it must have, or 0 for any.
 * @bridge: The rule matches only bridges.
 * @behind_link: The device is reached over a link, as the chipset is, so its part can be measured.
 *
 * These rules are for the devices that are not behind a root port, such as accelerators, DMA
 * engines and the chipset. The first rule that matches applies.
 */
struct cpudb_on_die {
	const char *name;
	uint8_t parts;
	uint8_t first_bus;
	uint8_t last_bus;
	uint8_t first_slot;
	uint8_t last_slot;
	uint16_t device;
	bool bridge;
	bool behind_link;
};

/**
 * struct cpudb_port_map - which part of an IIO stack counts each of its root ports and devices
 * @first_slot: Root port n is function 0 of slot @first_slot + n on the stack's root bus.
 * @ports: The number of root ports.
 * @first_part: Root port n is counted by part @first_part + n.
 * @on_die: The stack's on-die devices, or NULL. A stack that has some is counted as a whole,
 *	unless the subscription asks for it to be split.
 * @unplaced: On-die devices whose stack and part are not documented, or NULL. Each of them has a
 *	stack to itself, so a stack on which one is found is taken to be that device's.
 * @guessed_parts: A mask of the parts about whose root port the public documents disagree.
 */
struct cpudb_port_map {
	uint8_t first_slot;
	uint8_t ports;
	uint8_t first_part;
	const struct cpudb_on_die *on_die;
	const struct cpudb_on_die *unplaced;
	uint8_t guessed_parts;
};

/**
 * struct cpudb_unfreeze - the write that ends a freeze of all of a socket's boxes
 * @msr: The socket's global control register, or 0 if none is documented.
 * @discovered: The discovery tables list the global control registers, and @msr is not used.
 * @value: What to write there.
 */
struct cpudb_unfreeze {
	uint32_t msr;
	bool discovered;
	uint64_t value;
};

#define CPUDB_CACHE_EVENTS 4

/**
 * struct cpudb_cache_event - an event of the core PMU, and how it enters the figures about caches
 * @config: The umask and the event code, or 0 if this entry is not used.
 * @l3_misses: The weight of the event in the sum that gives the L3 misses.
 * @l3_hits: Its weight in the L3 hits.
 * @l2_misses: Its weight in the L2 misses.
 * @l2_hits: Its weight in the L2 hits.
 * @l2_lookups: Its weight in the number that the L2 hit ratio is taken of.
 * @l2_stall_cycles: The cycles that each count is assumed to cost, for an L2 miss that hits L3.
 *
 * A core has CPUDB_CACHE_EVENTS of these. The first two are counted together, and so are the last
 * two. A figure in which no event has a weight is unavailable on that core.
 */
struct cpudb_cache_event {
	uint16_t config;
	int8_t l3_misses;
	int8_t l3_hits;
	int8_t l2_misses;
	int8_t l2_hits;
	int8_t l2_lookups;
	uint8_t l2_stall_cycles;
};

/* The deep idle states of a core. */
enum cpudb_idle_state {
	CPUDB_CORE_C3 = 1 << 0,
	CPUDB_CORE_C6 = 1 << 1,
	CPUDB_CORE_C7 = 1 << 2,
};

/**
 * struct cpudb_core - a model's cores, which pcmctl counts through perf and the module ignores
 * @cache_events: The cache events of a core, or on a hybrid CPU those of a performance core.
 * @efficient_cache_events: Those of a hybrid CPU's efficient cores, or NULL.
 * @highest_ipc: The most instructions that a core can retire in a cycle, or 0 if that is unknown.
 * @idle_states: A mask of enum cpudb_idle_state. Linux lists more states than some servers have.
 */
struct cpudb_core {
	const struct cpudb_cache_event *cache_events;
	const struct cpudb_cache_event *efficient_cache_events;
	uint8_t highest_ipc;
	uint8_t idle_states;
};

#define CPUDB_MAX_PROBES 27

/**
 * struct cpudb_model - one CPU model, or several that pcmon need not tell apart
 * @name: The name that users see.
 * @core: Its cores.
 * @probes: Each type of box that it has, with the way to find those boxes. NULL ends the list,
 *	whose order is that of the metrics. The module does not support a model with an empty list.
 * @unfreeze: How a reset ends a freeze of the whole socket.
 * @uncore_on_each_die: Where CPUID lists several dies in a package, each die has an uncore of its
 *	own. The module does not support such a package.
 */
struct cpudb_model {
	const char *name;
	struct cpudb_core core;
	const struct cpudb_box_probe *probes[CPUDB_MAX_PROBES + 1];
	struct cpudb_unfreeze unfreeze;
	bool uncore_on_each_die;
};

#endif
