/* SPDX-License-Identifier: GPL-2.0-only */
/* The shared part of the subcommands that ask the module one question: list, status, topology. */
#ifndef PCMCTL_COMMANDS_QUERY_H
#define PCMCTL_COMMANDS_QUERY_H

#include "util/text.h"

/* A subcommand that asks the module something, and prints the answer as a table or as JSON. */
struct query {
	struct pcmon *connection;
	struct pcmon_info *info;
	bool json;
	struct text object; /* for JSON: it is open, and has the module's version and the CPU */
};

#define QUERY_OPTIONS_HELP                                  \
	"Options:\n"                                        \
	"  -f, --format FORMAT   table (default) or json\n" \
	"  -h, --help            show this help\n"

int query_run(int argc, char **argv, const char *help, int (*answer)(struct query *query));

#endif
