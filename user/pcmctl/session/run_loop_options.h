/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of the run loop, and their parsing, for every subcommand that counts. */
#ifndef PCMCTL_SESSION_RUN_LOOP_OPTIONS_H
#define PCMCTL_SESSION_RUN_LOOP_OPTIONS_H

#include "session_options.h"
#include "util/options.h"

struct run_loop_options {
	struct session_options session;
	uint64_t count; /* of samples; 0 for no limit */
	char **command; /* ends with NULL; NULL if there is none */
	bool interval_given; /* with a command, rates are reported only then */
};

/* The options that subcommands on the run loop share: for a getopt table, and for their help. */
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
	{ "split", no_argument, NULL, OPTION_SPLIT }
/* clang-format on */

/* Likewise, for those that can show peaks. */
/* clang-format off */
#define PEAK_OPTIONS                                                    \
	{ "resolution", required_argument, NULL, OPTION_RESOLUTION },   \
	{ "threshold", required_argument, NULL, OPTION_THRESHOLD }
/* clang-format on */

/* The line on --interval is each subcommand's own. */
#define FILTER_OPTIONS_HELP                                                                            \
	"  -s, --socket N        only this socket; may be repeated\n"                                  \
	"  -d, --device DEVICE   only the port of this device; may be repeated. Give a PCI address,\n" \
	"                        a name such as eth0 or nvme3, a driver, or part of a model's name\n"
extern const char run_loop_options_help[], peak_options_help[];

/* Takes one of those, or the views as OPTION_WORD. */
int run_loop_take_option(struct run_loop_options *options, int option, const char *value);
/* parse_options(), with the command going to @options, whose interval starts as the default. */
int run_loop_parse(struct run_loop_options *options, const struct syntax *syntax, int argc,
		   char **argv, void *context);

#endif
