/* SPDX-License-Identifier: GPL-2.0-only */
/* What 'pcmctl record' is asked to do. */
#ifndef PCMCTL_COMMANDS_RECORD_RUN_H
#define PCMCTL_COMMANDS_RECORD_RUN_H

#include "recording/trigger.h"
#include "session/run_loop.h"

struct record_options {
	struct run_loop_options loop;
	const char *output;
	bool force;
	uint64_t duration_ns; /* 0 for no limit */
	const char *trigger_text; /* NULL without a trigger */
	struct trigger trigger;
	uint64_t before_ns, after_ns;
	size_t history_bytes;
};

int record_run(const struct record_options *options);

#endif
