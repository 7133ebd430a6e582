/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A stack is a root bus with its ports. Linux may say which PMU counts it, and a measurement
 * overrules that. From Sapphire Rapids on, only a measurement can tell.
 */
#ifndef PCMON_PERF_STACKS_H
#define PCMON_PERF_STACKS_H

#include "cpudb/pci.h"
#include "functions.h"
#include "kmod/math/bus_map.h"

/**
 * struct perf_stack - one IIO stack, which is never freed
 * @list: Its place in perf_stacks, where the stacks that the firmware lists come first.
 * @socket: Its socket, or NULL until a measurement has found that.
 * @name: Its name in the table, or NULL. It then goes by the name of its box.
 * @port_map: Which of its ports and on-die devices each part counts, according to the table.
 * @domain: Its PCI domain.
 * @bus: Its root bus.
 * @table_box: The bit of the box that Linux or the table gives it, or 0.
 * @guessed: That box is a guess.
 * @records: What has been measured about each port that it can have.
 * @box: The box that counts it, or NULL. perf_stacks_assign_boxes() sets this and the rest.
 * @measured: @box was measured.
 * @unverified: @box rests on a guess.
 */
struct perf_stack {
	STAILQ_ENTRY(perf_stack) list;
	struct perf_socket *socket;
	const char *name;
	const struct cpudb_port_map *port_map;
	uint32_t domain, bus;
	uint32_t table_box;
	bool guessed;
	struct pcmon_port_record records[PCMON_PORT_RECORDS];

	struct perf_box *box;
	bool measured, unverified;
};

extern STAILQ_HEAD(perf_stack_list, perf_stack) perf_stacks;

/* Adds the stacks that are new. Returns 0 or an error. */
int perf_stacks_scan(void);
/* Gives each stack the box that was measured for it, or else the table's. */
void perf_stacks_assign_boxes(void);

/* Returns the stack that the box counts, or NULL. */
struct perf_stack *perf_stack_of_box(const struct perf_box *box);
/* Whether the box may have a stack. Linux lists IIO and IRP boxes whose stack is absent too. */
bool perf_box_may_have_stack(const struct perf_box *box);

/**
 * struct perf_place - where a function on a root bus belongs
 * @stack: Its stack, or NULL.
 * @rule: The rule for an on-die device that matches it, or NULL.
 * @unplaced: That rule is one of those for devices whose stack is a guess.
 * @part: If it is a root port, the part that the table gives it. Otherwise -1.
 * @record: The record of its port, or NULL if that cannot be measured.
 */
struct perf_place {
	struct perf_stack *stack;
	const struct cpudb_on_die *rule;
	bool unplaced;
	int part;
	struct pcmon_port_record *record;
};

struct perf_place perf_place_of(const struct perf_function *function);

#endif
