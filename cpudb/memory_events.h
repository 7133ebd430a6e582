/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* Events of the memory controllers that are in no view, and that pcmctl counts as raw events. */
#ifndef CPUDB_MEMORY_EVENTS_H
#define CPUDB_MEMORY_EVENTS_H

#include "cpudb.h"

/**
 * struct cpudb_tag_checks - lookups in the DRAM, when it is a cache for persistent or CXL memory
 * @box_type: The boxes that count them.
 * @hits: The control word for the hits.
 * @clean_misses: The same for the misses that replace an unchanged line.
 * @dirty_misses: The same for the misses that write a line back.
 */
struct cpudb_tag_checks {
	const char *box_type;
	uint64_t hits, clean_misses, dirty_misses;
};

/**
 * struct cpudb_memory_events - the events of one CPU model; each is 0 or NULL where it lacks one
 * @model: The model.
 * @underfill_reads: A channel's control word for the read that a partial write causes.
 * @all_banks: The umask of a channel's events for a rank.
 * @tag_checks: The lookups in near memory. They count only if the machine has far memory.
 * @read_hits: An M2M's control word for the reads that hit in near memory.
 * @controller_channels: How many channels each M2M serves. It is set with @read_hits.
 */
struct cpudb_memory_events {
	const struct cpudb_model *model;
	uint64_t underfill_reads;
	uint64_t all_banks;
	const struct cpudb_tag_checks *tag_checks;
	uint64_t read_hits;
	unsigned int controller_channels;
};

/* Never returns NULL. An unknown model has no events. */
const struct cpudb_memory_events *cpudb_find_memory_events(const struct cpudb_model *model);
/* Returns the control word that counts a rank's reads or writes. The model must have such events. */
uint64_t cpudb_rank_event(const struct cpudb_memory_events *events, unsigned int rank, bool writes);

#endif
