/* SPDX-License-Identifier: GPL-2.0-only */
/* A subcommand's command line. Those of PCM's programs are in compat/options.c. */
#ifndef PCMCTL_UTIL_OPTIONS_H
#define PCMCTL_UTIL_OPTIONS_H

#include <getopt.h>

#include "base.h"

/* An option is known by its letter, or by a number from OPTION_FIRST_LONG if it has none. */
enum {
	OPTION_WORD = 1, /* an argument that is no option */
	OPTION_FIRST_LONG = 256,
};

struct syntax {
	const struct option *options; /* without --help; NULL if there is no other */
	int (*take)(void *context, int option, const char *value);
	bool takes_words;
	const char *help;
	void (*print_help)(void); /* in place of @help */
};

/*
 * Returns STATUS_DONE once it has answered --help. What follows "--" goes to @command, or is
 * taken as words if that is NULL.
 */
int parse_options(const struct syntax *syntax, int argc, char **argv, void *context,
		  char ***command);

#define ANY_TIME UINT64_MAX
/* A @least_ns of 1 refuses only zero. @most_ns may be ANY_TIME. */
int take_time(const char *option, const char *value, uint64_t least_ns, uint64_t most_ns,
	      uint64_t *ns);
/* @names has ", " between them. Sets @choice to a position among them. */
int take_choice(const char *what, const char *value, const char *names, size_t *choice);

#endif
