/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the perf backend knows of the machine: its CPU, its sockets and their boxes.
 *
 * There is one of these in a process, and it is never freed. That gives a node the same id in every
 * connection and subscription, and lets the subscriptions of one process share their counters. One
 * lock guards all of the backend's state, except for each subscription's queue.
 */
#ifndef PCMON_PERF_MACHINE_H
#define PCMON_PERF_MACHINE_H

#include <sys/queue.h>

#include "cpudb/box_probe.h"
#include "pcmon.h"

#define PERF_NAME_SIZE 24

/**
 * struct perf_socket - one CPU package
 * @list: Its place in the machine's list, which is sorted by @package.
 * @package: Its physical package id.
 * @stopped_ns: For how long all its boxes have been stopped; see enable_stops_all below.
 * @links_checked: perf_socket_links_check() has judged its links to other sockets.
 */
struct perf_socket {
	STAILQ_ENTRY(perf_socket) list;
	uint32_t package;
	uint64_t stopped_ns;
	bool links_checked;
};

/**
 * struct perf_box - one PMU on one socket, or a placeholder for boxes that Linux lacks
 * @list: Its place in the machine's list.
 * @socket: Its socket.
 * @probe: The table of its type.
 * @type: Its type.
 * @pmu: The name of its PMU. For a gauge it is empty, and @gauge_path is set.
 * @gauge_path: The path of a temperature's files in hwmon, up to their last underscore.
 * @name: Its name for users, unless it counts a stack that has a name.
 * @index: Its number among the socket's boxes of its type.
 * @bit: For an IIO box, its own bit among those of the socket. Otherwise 0.
 * @config_bits: The bits of a config that the PMU's format has. Linux drops all others.
 * @filter_bits: The same for the filter, which perf calls config1.
 * @defect: Why nothing can be counted on it, as in struct pcmon_series, or 0.
 * @checked: perf_channels_check() or perf_stopped_box_check() has judged it.
 * @link_unused: It is a link that has not been seen awake, and so has no capacity.
 * @rotation_ns: For how long it stands still each time that Linux rotates its groups, or 0.
 * @second_bank: The box that stands for its second bank of counters, once an event has needed that.
 * @counting: Its events and their groups, or NULL while no subscription uses it.
 */
struct perf_box {
	STAILQ_ENTRY(perf_box) list;
	struct perf_socket *socket;
	const struct cpudb_box_probe *probe;
	const struct cpudb_box_type *type;
	char pmu[2 * PERF_NAME_SIZE];
	char *gauge_path;
	char name[PERF_NAME_SIZE];
	uint32_t index;
	uint32_t bit;
	uint64_t config_bits, filter_bits;
	uint32_t defect;
	bool checked, link_unused;
	uint64_t rotation_ns;
	struct perf_box *second_bank;
	struct perf_counting *counting;
};

/**
 * struct perf_machine - the machine
 * @model: The CPU's tables, or NULL if pcmon has none for its uncore.
 * @cpu_id: As in struct pcmon_info.
 * @hypervisor: This is a virtual machine.
 * @has_nvdimms: The firmware describes persistent memory.
 * @instance: As in struct pcmon_info.
 * @tsc_hz: The ticks of the time stamp counter in a second, once some box needs them.
 * @enable_stops_all: Enabling a group stops every PMU of its CPU meanwhile, and not only its own.
 *	Linux does that from 6.2 to 6.11.
 * @enabling_ns: If @enable_stops_all, how long an enabling usually takes.
 * @sockets: The sockets that had a CPU online.
 * @boxes: The boxes of all sockets. Those of one type and socket are in the order of their indexes.
 */
struct perf_machine {
	const struct cpudb_model *model;
	char cpu_id[48];
	bool hypervisor;
	bool has_nvdimms;
	uint64_t instance;
	uint64_t tsc_hz;
	bool enable_stops_all;
	uint64_t enabling_ns;
	STAILQ_HEAD(, perf_socket) sockets;
	STAILQ_HEAD(, perf_box) boxes;
};

extern struct perf_machine perf_machine;

void perf_lock(void);
void perf_unlock(void);

/* Fills in the members about the CPU, unless that has been done. */
void perf_identify_cpu(void);
/* Sets @tsc_hz, unless that has been done. It takes 2 ms. */
void perf_measure_tsc(void);

/* Returns the physical package id of a CPU, or -1 if it is offline. */
long perf_package_of_cpu(long cpu);
/* Returns the socket with this package id, or NULL. */
struct perf_socket *perf_find_socket(long package);
/* The same, but adds the socket if it is new. Returns NULL if memory is short. */
struct perf_socket *perf_get_socket(uint32_t package);

/* Returns how many boxes of the type the socket has, or all sockets if it is NULL. */
unsigned int perf_count_boxes(const struct perf_socket *socket, const struct cpudb_box_type *type);

static inline bool perf_box_is_iio(const struct perf_box *box)
{
	return box->type->scope == PCMON_SCOPE_STACK;
}

void perf_sleep(uint64_t ns);

#endif
