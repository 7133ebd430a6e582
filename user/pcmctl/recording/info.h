/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording holds besides its frames: how it was made, and the machine. */
#ifndef PCMCTL_RECORDING_INFO_H
#define PCMCTL_RECORDING_INFO_H

#include "model/frame.h"
#include "views/views.h"

/* A reader's strings are printable UTF-8 and never NULL. A writer may leave any of them NULL. */
struct recording_info {
	const char *version; /* of the pcmctl that wrote it */
	const char *machine, *cpu_id, *host, *kernel;
	const char *views; /* with commas between them */
	const char *trigger; /* as it was typed, or empty */
	uint64_t interval_ns; /* as asked for */
	uint64_t trigger_ns; /* the end of the sample that fired it; 0 if none did */
	uint64_t before_ns, after_ns; /* as asked for around the trigger */
	uint64_t wall_offset_ns; /* the wall clock less the monotonic one, modulo 2^64 */
};

/* A node of the recorded machine. It is not linked to the others: go by node.parent_id. */
struct recording_node {
	struct pcmon_node node;
	struct device device; /* its strings are empty unless the node is an endpoint */
};

#endif
