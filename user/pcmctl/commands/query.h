/* SPDX-License-Identifier: GPL-2.0-only */
/* The shared part of the subcommands that ask the module one question: list, status, topology. */
#ifndef PCMCTL_COMMANDS_QUERY_H
#define PCMCTL_COMMANDS_QUERY_H

#include "model/filter.h"
#include "util/options.h"

/**
 * struct query - the state of a subcommand that prints one answer, as a table or as JSON
 * @connection: The connection to the module.
 * @info: What the module says about itself and the CPU.
 * @json: The user asked for JSON.
 * @filter: The devices that the user chose, if the subcommand takes --device.
 * @object: An open JSON object that already has the module's version and the CPU. The
 *	subcommand adds its members, and query_run() closes and prints it.
 */
struct query {
	struct pcmon *connection;
	struct pcmon_info *info;
	bool json;
	struct filter filter;
	struct text object;
};

#define QUERY_OPTIONS_HELP                                                      \
	"Options:\n"                                                            \
	"  -f, --format FORMAT   table (default) or json\n" BACKEND_OPTION_HELP \
	"  -h, --help            show this help\n"

/*
 * Runs such a subcommand, and returns its exit status. @answer is called once the module is
 * connected. It either prints a table or adds to the JSON object, and returns an exit status.
 */
int query_run(int argc, char **argv, const char *help, int (*answer)(struct query *query));
/* The same for a subcommand that also takes --device. */
int query_run_for_devices(int argc, char **argv, const char *help,
			  int (*answer)(struct query *query));

#endif
