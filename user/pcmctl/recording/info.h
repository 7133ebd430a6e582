/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording holds besides its frames: how it was made, and the machine's topology. */
#ifndef PCMCTL_RECORDING_INFO_H
#define PCMCTL_RECORDING_INFO_H

#include "command.h"
#include "model/frame.h"
#include "model/snapshot.h"
#include "views/views.h"

/**
 * struct recording_info - how a recording was made
 * @version: The version of the pcmctl that wrote it.
 * @machine: The CPU's name.
 * @cpu_id: The CPU's vendor, family, model and stepping.
 * @host: The host's name.
 * @kernel: The kernel's release.
 * @views: The recorded views, with commas between them.
 * @trigger: The trigger as it was typed, or empty.
 * @backend: What counted the uncore, or empty if nothing did.
 * @interval_ns: The interval that was asked for.
 * @trigger_ns: The end of the sample that first fired the trigger, or 0 if none did.
 * @before_ns: The time to keep before the trigger, from --before.
 * @after_ns: The time to record after it, from --after.
 * @wall_offset_ns: Unix time minus monotonic time, modulo 2^64.
 *
 * When a file is read, the strings are printable UTF-8 and never NULL. When one is written, any of
 * them may be NULL.
 */
struct recording_info {
	const char *version;
	const char *machine, *cpu_id, *host, *kernel;
	const char *views;
	const char *trigger, *backend;
	uint64_t interval_ns;
	uint64_t trigger_ns;
	uint64_t before_ns, after_ns;
	uint64_t wall_offset_ns;
};

/* The most firings of a trigger that one recording holds. */
#define MAX_FIRINGS 10000

/**
 * struct firings - the times at which a recording's trigger fired
 * @times_ns: The end of each sample that fired it, in ascending order.
 * @count: How many those are.
 */
struct firings {
	uint64_t *times_ns;
	size_t count;
};

/**
 * struct recording_node - one node of the recorded machine's topology
 * @node: The node. Its pointers to other nodes are not set, so use its parent_id.
 * @device: The device, if the node is an endpoint. Otherwise its strings are empty.
 */
struct recording_node {
	struct pcmon_node node;
	struct device device;
};

/**
 * struct recording_snapshots - the state of the host around a recording
 * @first: From before the first sample. Its time is 0 in a file older than version 1.2.
 * @last: From after the last sample. Its time is 0 if the file lacks it, or it has not been reached.
 * @frames_ns: The length of all samples of rates that this pass over the file has read.
 */
struct recording_snapshots {
	struct snapshot first, last;
	uint64_t frames_ns;
};

#endif
