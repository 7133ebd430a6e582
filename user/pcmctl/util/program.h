/* SPDX-License-Identifier: GPL-2.0-only */
/* What pcmctl and pcmctl-serve do around their main work, and their surroundings. */
#ifndef PCMCTL_UTIL_PROGRAM_H
#define PCMCTL_UTIL_PROGRAM_H

#include "base.h"

/* All of main(). A write to a closed pipe or past 'ulimit -f' fails, instead of killing it. */
int run_program(int (*run)(int argc, char **argv), int argc, char **argv);
bool terminal_is_dumb(void);

#endif
