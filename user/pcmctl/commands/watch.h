/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of 'pcmctl watch', which 'pcmctl raw' takes too. */
#ifndef PCMCTL_COMMANDS_WATCH_H
#define PCMCTL_COMMANDS_WATCH_H

#include "formats/formats.h"
#include "formats/writer.h"
#include "session/run_loop.h"

/**
 * struct watch - what 'pcmctl watch' is asked to do
 * @loop: What to count, how often, and when to stop.
 * @format: The output format.
 * @output: The file to write, or NULL for stdout.
 */
struct watch {
	struct run_loop_options loop;
	const struct format *format;
	const char *output;
};

/* clang-format off */
#define WATCH_DEFAULTS { .loop.session.interval_ns = NS_PER_S, .format = &table_format }
#define WATCH_OPTIONS                                   \
	RUN_LOOP_OPTIONS,                                 \
	{ "format", required_argument, NULL, 'f' },     \
	{ "output", required_argument, NULL, 'o' }
/* clang-format on */

/* Prints the lines of --help for WATCH_OPTIONS, with the lines in @more among them. */
void watch_print_options(const char *more);

/* Handles one of those options, as the take() of a struct syntax. @context is a struct watch. */
int watch_take_option(void *context, int option, const char *value);

/* Counts and prints until the run ends. Returns an exit status. */
int watch_run(const struct watch *watch);

#endif
