/* SPDX-License-Identifier: GPL-2.0-only */
/* One PMON unit, and all that is done to its registers. */
#ifndef PCMON_BOX_H
#define PCMON_BOX_H

#include <linux/list.h>

#include "self_check.h"
#include "cpudb/cpudb.h"
#include "math/multiplex.h"
#include "math/counts.h"

/* The most that one visit does; see box.c. */
#define PCMON_VISIT_REREADS 2
#define PCMON_VISIT_COUNT_READS (2 * PCMON_MAX_COUNTERS + PCMON_VISIT_REREADS)
#define PCMON_VISIT_OTHER_ACCESSES (3 * PCMON_MAX_COUNTERS + 1)
#define PCMON_VISIT_FILTER_ACCESSES (3 * PCMON_MAX_FILTERS)
#define PCMON_GLANCE_ACCESSES (2 * PCMON_MAX_COUNTERS + 1)
#define PCMON_FREE_RUNNING_ACCESSES 8 /* four inputs, in two directions */
#define PCMON_CALL_ACCESSES 64 /* the most in one timer call */

#define PCMON_NAME_SIZE 24

struct pci_dev;

/* The free-running and the programmed counters of some inputs in one direction, read together. */
struct pcmon_flow_reading {
	u64 free_running;
	u64 programmed;
	u64 disturbed; /* ns, of the programmed counters */
	u64 time;
	u64 skew; /* ns between the first of those reads and the last */
};

/* One event on one box, shared by every subscription that wants it. */
struct pcmon_source {
	struct list_head list;
	u64 control;
	u64 filter;
	u64 filter_mask;
	u32 bundle;
	u8 counters; /* mask of those that it may use */
	u8 parts; /* mask of the inputs that it counts */
	u8 direction; /* enum pcmon_direction */
	unsigned int users[PCMON_CLAIMS];
	struct pcmon_source *detector; /* valid while it has on-demand users */
	bool planned; /* the box's plan points to it */

	/* The sampler's. */
	u64 word; /* what is written: the control, and the type's mark where that is of use */
	bool proven; /* the hardware has kept every bit of that */
	struct pcmon_tally tally;
	const struct pcmon_demand *demand; /* a detector: its own, in the box's plan */
	u64 polled_count; /* what it had counted when on_demand.c last looked */
	bool active; /* a detector: there is traffic, so its on-demand sources need counters */
	u64 active_until;
	struct pcmon_flow_reading baseline; /* see free_running.c */
	u64 beat; /* the latest for which a subscription on the beat has asked, */
	struct pcmon_totals at_beat; /* and what all such get for it */
	struct pcmon_source_checks checks;
};

/* A box's sources and their schedule. Demand n is source n. */
struct pcmon_plan {
	struct pcmon_schedule schedule;
	unsigned int foreign; /* mask of the counters that it works around */
	bool offline; /* made for a socket without CPUs */
	bool has_unplaced;
	bool has_on_demand;
	bool uses_free_running; /* instead of its detectors, which are then on no counter */
	bool polls_rarely; /* the free-running counters keep all that happens between two polls */
	struct pcmon_source **detectors; /* of each source that is on demand; NULL for the others */
	struct pcmon_source *sources[];
};

/* Whether the source is on demand and has no traffic, and so is on no counter. */
static inline bool pcmon_plan_is_dormant(const struct pcmon_plan *plan, unsigned int source)
{
	return plan->detectors[source] && plan->schedule.demands[source].outcome == PCMON_DORMANT;
}

struct pcmon_counter {
	struct pcmon_source *source; /* NULL unless we count on it */
	u64 control; /* what we wrote; 0 unless it is ours */
	u64 vanished; /* ours, until it read 0: it was cleared, or that read failed */
	u64 count; /* the latest reading, */
	u64 read_at; /* and its time */
	enum pcmon_reason spoilt; /* why what it has gained since then is worthless */
};

/* Where a stack is. Without wiring, that is unknown. */
struct pcmon_stack_place {
	const struct pcmon_wiring *wiring;
	u32 domain;
	u8 bus;
	bool unverified;
};

struct pcmon_box {
	/* Fixed by the probe. */
	struct list_head list;
	struct pcmon_socket *socket;
	const struct pcmon_box_type *type;
	struct pcmon_layout layout;
	unsigned int index;
	u64 address; /* of its box control: an MSR, or an offset in one of these two */
	struct pci_dev *function; /* holds a reference */
	void __iomem *mapping;
	char name[PCMON_NAME_SIZE];
	bool guessed; /* it may not exist */
	bool may_be_absent; /* if it never answers, sums keep their value but are marked */
	bool missing; /* it stands for boxes that were not found, and every access to it fails */
	bool never_zero; /* its counters run free and have started, so a 0 is a failed read */
	struct pcmon_stack_place place;

	/* Under the machine's lock. */
	bool superseded; /* a missing one whose socket has since been probed; it has no node */
	struct list_head sources;
	struct pcmon_plan *next_plan;
	bool prepared; /* next_plan, which may be NULL, awaits its commit */
	bool stale; /* the plan needs making again; the sampler may set this too */

	/* The sampler's. */
	struct pcmon_plan *plan;
	struct pcmon_counter counters[PCMON_MAX_COUNTERS];
	unsigned int foreign; /* mask of the counters that another agent has */
	u64 filter_written; /* mask of the filter bits that we set */
	u64 sampled_at;
	u64 wary_until; /* another agent was at work on it lately; 0 once that has passed */
	u64 poll_at; /* when its detectors are next due */
	u64 detector_slice;
	u64 credited_at; /* the reading for which its dormant events were last brought up to date */
	bool free_running_tracked; /* its free-running counters have followed a programmed one */
	bool free_running_disagreed; /* and are no longer relied on */
	u8 calm[PCMON_MAX_COUNTERS]; /* the counters that a glance reads */
	u8 calm_count; /* 0 if it takes a visit */
	struct list_head planned; /* in the sampler's list, while it has a plan */
	struct pcmon_box_checks checks;
};

struct pcmon_box_survey {
	unsigned int held;
	unsigned int foreign;
	const struct pcmon_source *sources[PCMON_MAX_COUNTERS]; /* on those held */
	enum pcmon_reason reason; /* frozen, faulty or offline */
};

/* survey.c; in process context, under the machine's lock. */
struct pcmon_box_survey pcmon_box_survey(struct pcmon_box *box);

/* On the sampler's CPU, with interrupts off. */
void pcmon_box_sample(struct pcmon_box *box, u64 now);
void pcmon_box_settle(struct pcmon_box *box);
void pcmon_box_rotate(struct pcmon_box *box, u64 now);
void pcmon_box_install(struct pcmon_box *box, struct pcmon_plan *plan);
void pcmon_box_release(struct pcmon_box *box);
void pcmon_box_spoil(struct pcmon_box *box, enum pcmon_reason reason);

static inline unsigned int pcmon_box_most_accesses(const struct pcmon_box *box)
{
	unsigned int visit = box->type->access->most_accesses;

	if (box->type->free_running)
		visit += PCMON_FREE_RUNNING_ACCESSES;
	if (box->calm_count)
		return visit + PCMON_GLANCE_ACCESSES;
	return box->layout.filters[0] ? visit + PCMON_VISIT_FILTER_ACCESSES : visit;
}

/* glance.c; likewise. */
void pcmon_box_find_calm(struct pcmon_box *box);
bool pcmon_box_glance(struct pcmon_box *box, u64 now);

#endif
