/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notes and error messages on stderr. A function of pcmctl that can fail prints the reason with one
 * of these, and returns an exit status.
 */
#ifndef PCMCTL_UTIL_MESSAGE_H
#define PCMCTL_UTIL_MESSAGE_H

#include "base.h"

/* Whose --help a message about wrong usage points to. @program may be NULL. */
void set_usage_name(const char *command, const char *program);
extern bool notes_silenced;

/* Each prints one line on stderr. */
void note(const char *format, ...) PRINTF_LIKE(1);
int fail(const char *format, ...) PRINTF_LIKE(1);
int fail_usage(const char *format, ...) PRINTF_LIKE(1);

#endif
