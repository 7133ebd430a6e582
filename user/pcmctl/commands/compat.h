/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs one of PCM's programs, for 'pcmctl compat' or for a symlink with the program's name. */
#ifndef PCMCTL_COMMANDS_COMPAT_H
#define PCMCTL_COMMANDS_COMPAT_H

#include <stdbool.h>

/* Returns whether pcmctl emulates a PCM program of this name. */
bool compat_has_program(const char *name);

/* Returns an exit status. @argv starts after the program's name, and ends with NULL. */
int compat_run_program(const char *name, char **argv);

#endif
