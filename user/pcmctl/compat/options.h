/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses the command line that PCM's programs share. */
#ifndef PCMCTL_COMPAT_OPTIONS_H
#define PCMCTL_COMPAT_OPTIONS_H

#include "program.h"

/* @argv starts after the program's name and ends with NULL. @run is for pcm_release() either way. */
int pcm_parse(struct pcm_run *run, const struct pcm_program *program, char **argv);
extern const char pcm_common_help[];
/* For a flag that names the output. */
int pcm_take_file(struct pcm_run *run, const char *value);

#endif
