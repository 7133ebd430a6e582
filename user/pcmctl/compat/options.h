/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses the command line that PCM's programs share. */
#ifndef PCMCTL_COMPAT_OPTIONS_H
#define PCMCTL_COMPAT_OPTIONS_H

#include "program.h"

/*
 * Fills in @run from a command line, and returns an exit status. @argv starts after the program's
 * name and ends with NULL. Call pcm_release() afterwards, even if this fails.
 */
int pcm_parse(struct pcm_run *run, const struct pcm_program *program, char **argv);

/* The lines of --help for the flags that all the programs have. */
extern const char pcm_common_help[];

/* The take() of a flag whose value is the output file. An empty value means stdout. */
int pcm_take_file(struct pcm_run *run, const char *value);
/* Handles the value of -pid. */
int pcm_take_process(struct pcm_run *run, const char *value);
/* Checks the list of -yc, which may have empty items if @allow_empty. Returns an exit status. */
int pcm_check_cores(const char *list, bool allow_empty);

#endif
