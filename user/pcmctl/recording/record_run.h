/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a recording, once the options of 'pcmctl record' are parsed. */
#ifndef PCMCTL_COMMANDS_RECORD_RUN_H
#define PCMCTL_COMMANDS_RECORD_RUN_H

#include "trigger.h"
#include "session/run_loop.h"

/**
 * struct record_options - what 'pcmctl record' is asked to do
 * @loop: What to count, how often, and the command to run, if any.
 * @output: The path of the recording.
 * @force: An existing file may be overwritten.
 * @save_arguments: The file gets the command's arguments, and not only its program's name.
 * @duration_ns: How long to record, or to wait for the trigger. 0 means no limit.
 * @trigger_text: The trigger as the user wrote it, or NULL if there is none.
 * @trigger: The parsed form of @trigger_text.
 * @firings: How many firings of the trigger to record.
 * @before_ns: How much time to keep before the trigger.
 * @after_ns: How much time to keep after the trigger.
 * @history_bytes: The most memory for samples that are held until the trigger fires.
 */
struct record_options {
	struct run_loop_options loop;
	const char *output;
	bool force, save_arguments;
	uint64_t duration_ns;
	const char *trigger_text;
	struct trigger trigger;
	uint64_t firings;
	uint64_t before_ns, after_ns;
	size_t history_bytes;
};

/* Records until the time is up, a signal comes or the command ends. Returns an exit status. */
int record_run(const struct record_options *options);

#endif
