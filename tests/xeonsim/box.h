/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A PMON box: counters, their controls and a box control, whatever bus they are reached through.
 * Callers hold the lock of the box's socket and have brought its time up to date.
 */
#ifndef XEONSIM_BOX_H
#define XEONSIM_BOX_H

#include <linux/limits.h>
#include <linux/string.h>
#include <linux/types.h>

#include "choices.h"
#include "traffic.h"

#define SIM_MAX_COUNTERS 8
#define SIM_MAX_FILTERS 2
#define SIM_EVENT_CYCLE 24
#define SIM_GATE_OPEN 1000
#define SIM_BOX_NAME_SIZE 16

struct sim_block;
struct sim_box;
struct sim_cha;
struct sim_counter;
struct sim_request;
struct sim_socket_link;

/* Which fields of an IIO control must have a part's bit for that part to be counted. */
enum sim_part_selector {
	SIM_BY_PART_MASK,
	SIM_BY_UMASK,
	SIM_BY_BOTH_MASKS,
	SIM_BY_REQUEST_PARTS /* the part mask, in the way that SIM_CHOICE_REQUEST_PARTS says */
};

/* Counted when a control has this code and all these umask and flow-class bits. */
struct sim_event {
	u16 code;
	u8 umask, classes;
	enum sim_traffic traffic;
	u32 bytes; /* a count */
	u16 channels; /* bits of the part mask without which it is not counted */
	enum sim_part_selector selector;
	u8 weight; /* counts for each IOMMU event; 0 means 1 */
	/* For a channel or link: the flow, and the event's share of each SIM_EVENT_CYCLE counts. */
	u8 flow, first, end;
	u8 choice, option; /* it is counted only while this option of that sim_choice is chosen */
};

struct sim_constraint {
	u8 code;
	u8 counters; /* mask of those that can count it */
	u8 umask; /* it binds only a control with all these bits */
};

/* Masks of a counter control's fields. Event, umask, edge and invert need not be given. */
struct sim_control_layout {
	u64 enable; /* 0: any programmed counter runs */
	u64 reset, overflow, threshold, parts, classes;
	u64 ninth_bit; /* of the event code */
	u64 unmodelled; /* legal bits with which nothing is counted */
	u64 other; /* legal bits that change no count */
	u64 lacks; /* bits of the event, umask, edge and invert that are reserved here */
};

struct sim_box_control_layout {
	u64 reset_controls, reset_counters, freeze, other;
};

/* @count boxes, the first of them at the address @first. */
struct sim_box_run {
	u32 first, count, stride;
};

/* A total of @event since the last reset, of what @counter selects. */
typedef u64 sim_total_fn(const struct sim_box *box, const struct sim_counter *counter,
			 const struct sim_event *event);

struct sim_box_type {
	const char *name;
	const struct sim_box_run *runs; /* ends with an empty entry */
	bool per_cache_slice; /* the machine says how many of the boxes exist */
	u8 counters, width, filters;
	/* Offsets from a box's address, which is that of its box control if it has one. */
	u8 control_offset, counter_offset, filter_offset, status_offset;
	u8 counter_stride; /* 0: they are adjacent */
	const struct sim_box_control_layout *box_control;
	/* NULL: free-running. Counter i is read-only, and counts all the events of part i. */
	const struct sim_control_layout *control;
	const struct sim_event *events; /* at most 64; ends with an empty entry */
	const struct sim_constraint *constraints; /* ends with an empty entry */
	u8 count_bytes; /* of a free-running bandwidth counter, as documented; otherwise 0 */
	u64 clock_hz;
	bool on_uncore_clock; /* that of the ring or mesh */
	bool starts_stopped; /* it counts nothing until its global control is written to unfreeze */
	u64 fixed_hz; /* if not 0, the last counter is a fixed one that counts this clock */
	u64 filter_bits[SIM_MAX_FILTERS]; /* the legal ones; 0: any */
	u8 filter_gap; /* addresses between two filters */
	const struct sim_cha *cha; /* how a cache slice's box decodes requests */
	const struct sim_socket_link *link;
	/* The layout of a box that is not in MSRs, which is used instead of the offsets above. */
	const struct sim_block *block;
	const u16 *pci_ids; /* by box */
	u8 unit_type; /* in the discovery tables; 0: they do not list it */
	bool mislisted; /* they give a wrong address */
	void (*describe)(struct sim_request *request,
			 const struct sim_box *box); /* in config space */
	bool (*is_present)(const struct sim_box *box); /* NULL: it always is */
	sim_total_fn *seen; /* in counts */
	sim_total_fn *waited; /* of an occupancy event, in nanoseconds */
	u8 transfers_a_cycle; /* of the memory, if the box's clock follows its speed */
};

/* What the type's tables say about each event code, so that writing a control needs no search. */
struct sim_event_index {
	u64 events[U8_MAX + 1]; /* mask of those whose code has this low byte */
	const struct sim_constraint *constraints[U8_MAX + 1]; /* the first with this code */
	u64 legal_bits[SIM_MAX_COUNTERS]; /* of each counter's control */
};

struct sim_counter {
	u64 control;
	u64 events; /* mask of the type's events that the control selects */
	u32 parts;
	u8 umask;
	bool running;
	u64 value; /* while running, less the input's total */
	u64 gated, gated_until; /* what has passed a free-running counter's gate, and by when */
};

enum sim_fault {
	SIM_FAULT_NONE,
	SIM_FAULT_FAULT,
	SIM_FAULT_ZERO,
	SIM_FAULT_ONES,
	SIM_FAULTS
};

enum sim_link_state {
	SIM_LINK_UP,
	SIM_LINK_ASLEEP, /* it leads to a socket, but is idle and in L1 */
	SIM_LINK_UNCONNECTED,
	SIM_LINK_DISABLED, /* its box reads 0 and ignores writes */
	SIM_LINK_STATES
};

struct sim_box {
	const struct sim_box_type *type;
	const struct sim_event_index *index;
	struct sim_socket *socket;
	unsigned int id;
	u32 address;
	char name[SIM_BOX_NAME_SIZE];
	enum sim_fault fault, boot_fault;
	u64 clock_hz, fixed_hz; /* its type's, unless a command has changed them */
	u16 gate; /* how many of each SIM_GATE_OPEN events its counters count */
	u8 inexact; /* the option of SIM_CHOICE_FREE_RUNNING_COUNTS, if the box has count_bytes */
	enum sim_link_state link_state; /* of a link's box */
	u64 idle_events; /* mask of the type's events that are known to have a total of 0 */
	bool frozen_globally;
	bool stopped; /* see starts_stopped */
	u64 control;
	u64 filters[SIM_MAX_FILTERS];
	struct sim_counter counters[SIM_MAX_COUNTERS];
};

/* False at the end of a type's events, and for a type that has none. */
static inline bool sim_is_event(const struct sim_event *event)
{
	return event && (event->bytes || event->traffic >= SIM_CLOCK);
}

static inline bool sim_box_is_present(const struct sim_box *box)
{
	return !box->type->is_present || box->type->is_present(box);
}

/* @name is that of a box or of a type of box. NULL names every box. */
static inline bool sim_box_is_named(const struct sim_box *box, const char *name)
{
	return sim_box_is_present(box) &&
	       (!name || !strcmp(box->name, name) || !strcmp(box->type->name, name));
}

static inline u64 sim_box_freeze_bit(const struct sim_box *box)
{
	return box->type->box_control ? box->type->box_control->freeze : 0;
}

/* False for a fixed or a free-running counter. */
bool sim_counter_takes_events(const struct sim_box_type *type, unsigned int index);
const struct sim_control_layout *sim_control_layout_of(const struct sim_box_type *type,
						       unsigned int index);
u64 sim_box_control_legal_bits(const struct sim_box_control_layout *layout);
/* Returns NULL if memory is short. */
const struct sim_event_index *sim_index_events(const struct sim_box_type *type);
bool sim_box_can_count(const struct sim_box *box, unsigned int index, u64 control);

u64 sim_box_cycles(const struct sim_box *box);
u64 sim_box_read_box_control(const struct sim_box *box);
u64 sim_box_read_counter(struct sim_box *box, unsigned int index);
void sim_box_write_counter(struct sim_box *box, unsigned int index, u64 value);
void sim_box_write_control(struct sim_box *box, unsigned int index, u64 control);
void sim_box_write_box_control(struct sim_box *box, u64 control);
void sim_box_write_filter(struct sim_box *box, unsigned int index, u64 filter);
/* Stops the counters until sim_box_apply_freeze(), so that their input can be changed. */
void sim_box_pause(struct sim_box *box);
void sim_box_apply_freeze(struct sim_box *box);
void sim_box_clear(struct sim_box *box);
void sim_box_reset(struct sim_box *box);

sim_total_fn sim_iio_seen, sim_iio_waited;

#endif
