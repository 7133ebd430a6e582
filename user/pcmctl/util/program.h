/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of main() that pcmctl and pcmctl-serve share. */
#ifndef PCMCTL_UTIL_PROGRAM_H
#define PCMCTL_UTIL_PROGRAM_H

#include "base.h"

/*
 * Calls @run, flushes stdout, and returns the exit status. A write to a closed pipe or beyond
 * 'ulimit -f' fails with an error instead of killing the process.
 */
int run_program(int (*run)(int argc, char **argv), int argc, char **argv);
/* Whether $TERM says that the terminal understands no escape sequences. */
bool terminal_is_dumb(void);
/* Whether $NO_COLOR asks for output without colour. */
bool colour_is_unwanted(void);

#endif
