/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands over to pcmctl-serve. */
#ifndef PCMCTL_COMMANDS_SERVE_H
#define PCMCTL_COMMANDS_SERVE_H

/* Replaces this process, or fails. @argv starts after the name, and ends with NULL. */
int exec_server(const char *front_end, char **argv);

#endif
