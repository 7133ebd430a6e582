/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of the run loop, and their parsing, for every subcommand that counts. */
#ifndef PCMCTL_SESSION_RUN_LOOP_OPTIONS_H
#define PCMCTL_SESSION_RUN_LOOP_OPTIONS_H

#include "session_options.h"
#include "util/options.h"

/**
 * struct run_loop_options - what a run counts, and when it ends
 * @session: What is counted, and how often.
 * @count: The number of samples after which to stop, or 0 for no limit.
 * @command: The wrapped command and its arguments, ending with NULL; or NULL if there is none.
 * @interval_given: The user gave --interval. Otherwise a run with a command reports only its
 *	totals.
 */
struct run_loop_options {
	struct session_options session;
	uint64_t count;
	char **command;
	bool interval_given;
};

/* The shared options that have no letter. A subcommand numbers its own from OPTION_FIRST_FREE. */
enum {
	OPTION_SPLIT = OPTION_FIRST_LONG,
	OPTION_RESOLUTION,
	OPTION_THRESHOLD,
	OPTION_FIRST_FREE,
};

/* clang-format off */
#define RUN_LOOP_OPTIONS                                  \
	{ "interval", required_argument, NULL, 'i' },   \
	{ "count", required_argument, NULL, 'n' },      \
	{ "metrics", required_argument, NULL, 'm' },    \
	{ "socket", required_argument, NULL, 's' },     \
	{ "device", required_argument, NULL, 'd' },     \
	{ "split", no_argument, NULL, OPTION_SPLIT },   \
	BACKEND_OPTION
/* clang-format on */

/* The same entries of a getopt table, for the subcommands that can show peaks. */
/* clang-format off */
#define PEAK_OPTIONS                                                    \
	{ "resolution", required_argument, NULL, OPTION_RESOLUTION },   \
	{ "threshold", required_argument, NULL, OPTION_THRESHOLD }
/* clang-format on */

/* The help for the shared options. Each subcommand writes its own line for --interval. */
#define FILTER_OPTIONS_HELP                                                                                \
	"  -s, --socket N        only this socket; may be repeated\n"                                      \
	"  -d, --device DEVICE   only these devices or their ports, joined with commas. Give a PCI\n"      \
	"                        address, a name such as eth0, nvme3n1, mlx5_0 or gpu0, a GPU's UUID, a\n" \
	"                        driver, or part of a model's name\n"
extern const char run_loop_options_help[], peak_options_help[];

/* Handles one of the shared options, or the list of views, which comes as OPTION_WORD. */
int run_loop_take_option(struct run_loop_options *options, int option, const char *value);
/*
 * Calls parse_options(), stores a wrapped command in @options, and checks that the options fit
 * together. Set the default interval in @options first.
 */
int run_loop_parse(struct run_loop_options *options, const struct syntax *syntax, int argc,
		   char **argv, void *context);

#endif
