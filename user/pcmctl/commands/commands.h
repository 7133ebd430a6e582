/* SPDX-License-Identifier: GPL-2.0-only */
/* The subcommands. To add one, write a file here and list it in main.c. */
#ifndef PCMCTL_COMMANDS_COMMANDS_H
#define PCMCTL_COMMANDS_COMMANDS_H

#include "util/options.h"

struct command {
	const char *name, *summary;
	int (*run)(int argc, char **argv); /* @argv starts with its name */
};

extern const struct command watch_command, top_command, raw_command;
extern const struct command record_command, report_command, regions_command;
extern const struct command topology_command, list_command, status_command;
extern const struct command doctor_command, selftest_command, reset_command;
extern const struct command serve_command, compat_command;

#endif
