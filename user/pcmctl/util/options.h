/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses a subcommand's command line. The emulated PCM programs use compat/options.c instead. */
#ifndef PCMCTL_UTIL_OPTIONS_H
#define PCMCTL_UTIL_OPTIONS_H

#include <getopt.h>

#include "base.h"

/* An option is identified by its letter or, if it has none, by a number from 256. */
enum {
	OPTION_WORD = 1, /* an argument that is not an option */
	OPTION_BACKEND = 256, /* parse_options() handles this one itself */
	OPTION_FIRST_LONG,
};

/* The entry of a getopt table and the help for --backend, which every command that counts has. */
/* clang-format off */
#define BACKEND_OPTION { "backend", required_argument, NULL, OPTION_BACKEND }
/* clang-format on */
#define BACKEND_OPTION_HELP \
	"      --backend NAME    module, perf, or auto: the module if it is loaded (default)\n"

/**
 * struct syntax - the command line that a subcommand accepts
 * @options: The table for getopt_long(), without --help. It may be NULL.
 * @take: Handles one option or other argument, and returns 0 or an exit status.
 * @takes_words: Arguments that are not options are allowed, and go to @take as OPTION_WORD.
 * @help: The text for --help.
 * @print_help: If set, --help calls this instead of printing @help.
 */
struct syntax {
	const struct option *options;
	int (*take)(void *context, int option, const char *value);
	bool takes_words;
	const char *help;
	void (*print_help)(void);
};

/*
 * Parses the command line, and passes @context to @syntax->take. Returns 0, an exit status, or
 * STATUS_DONE after it has printed the help. @command is set to the arguments after "--". If
 * @command is NULL, those arguments are passed on as OPTION_WORD instead.
 */
int parse_options(const struct syntax *syntax, int argc, char **argv, void *context,
		  char ***command);

#define ANY_TIME UINT64_MAX
/*
 * Parses the duration that was given to @option, and checks its range. Pass 1 as @least_ns to
 * refuse only zero, and ANY_TIME as @most_ns for no upper limit. Returns 0 or an exit status.
 */
int take_time(const char *option, const char *value, uint64_t least_ns, uint64_t most_ns,
	      uint64_t *ns);
/*
 * Sets @choice to the position of @value in @names, which is a list such as "csv, json". @what says
 * in the error message what was being chosen. Returns 0 or an exit status.
 */
int take_choice(const char *what, const char *value, const char *names, size_t *choice);
/* Makes libpcmon use the backend that the user has named. Returns 0 or an exit status. */
int take_backend(const char *name);
/* Returns what that has taken. */
enum pcmon_backend chosen_backend(void);

#endif
