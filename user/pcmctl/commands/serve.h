/* SPDX-License-Identifier: GPL-2.0-only */
/* Starts pcmctl-serve, for 'pcmctl serve' and for the emulated pcm-sensor-server. */
#ifndef PCMCTL_COMMANDS_SERVE_H
#define PCMCTL_COMMANDS_SERVE_H

/*
 * Replaces this process with pcmctl-serve, and returns only if that fails. @front_end is one of the
 * names in serve/front_ends.h. @argv starts after that name, and ends with NULL.
 */
int exec_server(const char *front_end, char **argv);

#endif
