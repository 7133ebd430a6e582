/* SPDX-License-Identifier: GPL-2.0-only */
/* The subcommands. To add one, write a file here and list it in main.c. */
#ifndef PCMCTL_COMMANDS_COMMANDS_H
#define PCMCTL_COMMANDS_COMMANDS_H

#include "util/options.h"

#define SENSOR_SERVER "pcm-sensor-server"

struct command {
	const char *name, *summary;
	int (*run)(int argc, char **argv); /* @argv starts with its name */
};

extern const struct command watch_command, top_command, raw_command;
extern const struct command record_command, report_command, regions_command;
extern const struct command topology_command, list_command, status_command;
extern const struct command doctor_command, selftest_command, reset_command;
extern const struct command serve_command, compat_command;

int list_events(int argc, char **argv);

bool compat_has_program(const char *name);
/* In these two, @argv starts after the name, and ends with NULL. */
int compat_run_program(const char *name, char **argv);
/* Becomes pcmctl-serve, or fails. */
int exec_server(const char *front_end, char **argv);

#endif
