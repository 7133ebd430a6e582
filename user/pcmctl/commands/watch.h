/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of 'pcmctl watch', for the subcommands that take them too. */
#ifndef PCMCTL_WATCH_H
#define PCMCTL_WATCH_H

#include "engine.h"
#include "writer.h"

struct watch {
	struct engine_options engine;
	const struct format *format;
	const char *output;
	bool help;
};

#define WATCH_OPTION_LETTERS ENGINE_OPTION_LETTERS "f:o:h"
/* clang-format off */
#define WATCH_OPTIONS                                   \
	ENGINE_OPTIONS,                                 \
	{ "format", required_argument, NULL, 'f' },     \
	{ "output", required_argument, NULL, 'o' },     \
	{ "help", no_argument, NULL, 'h' }
/* clang-format on */

/* For those that engine_options_help lacks. */
extern const char watch_options_help[];

/* As engine_take_option() and engine_take_command(). */
int watch_take_option(struct watch *watch, int option, const char *value);
int watch_take_command(struct watch *watch, int argc, char **argv);
int watch_run(const struct watch *watch);

#endif
