/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notes and error messages on stderr. A function of pcmctl that can fail prints the reason with one
 * of these, and returns an exit status.
 */
#ifndef PCMCTL_UTIL_MESSAGE_H
#define PCMCTL_UTIL_MESSAGE_H

#include "base.h"

/*
 * Names the subcommand whose --help fail_usage() points to. @program is the emulated PCM program,
 * or NULL.
 */
void set_usage_name(const char *command, const char *program);
/* While this is set, note() prints nothing. */
extern bool notes_silenced;

/* Prints one line that is not an error. */
void note(const char *format, ...) PRINTF_LIKE(1);
/* Prints one line, and returns EXIT_FAILURE. */
int fail(const char *format, ...) PRINTF_LIKE(1);
/* Returns the line that fail() printed last, which may be cut short. */
const char *last_failure(void);
/* Prints one line that ends with a pointer to --help, and returns EXIT_USAGE. */
int fail_usage(const char *format, ...) PRINTF_LIKE(1);

#endif
