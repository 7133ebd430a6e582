/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The subcommands of pcmctl. Each has a file in this folder that parses its options, prints its
 * --help and calls the layers below. To add one, write such a file, declare the command here, and
 * list it in main.c.
 */
#ifndef PCMCTL_COMMANDS_COMMANDS_H
#define PCMCTL_COMMANDS_COMMANDS_H

#include "util/options.h"

/**
 * struct command - one subcommand
 * @name: The word after 'pcmctl' that selects it.
 * @summary: Its line in 'pcmctl --help'.
 * @run: Runs it, and returns an exit status. argv[0] is the subcommand's name.
 */
struct command {
	const char *name, *summary;
	int (*run)(int argc, char **argv);
};

extern const struct command watch_command, top_command, raw_command;
extern const struct command record_command, report_command, regions_command;
extern const struct command topology_command, list_command, status_command;
extern const struct command diagnose_command, diff_command;
extern const struct command doctor_command, selftest_command, reset_command;
extern const struct command serve_command, compat_command;

#endif
