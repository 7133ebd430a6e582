/* SPDX-License-Identifier: GPL-2.0-only */
/* PCM's environment variables, for all the programs that stand in for PCM's. */
#ifndef PCMCTL_SESSION_PCM_ENVIRONMENT_H
#define PCMCTL_SESSION_PCM_ENVIRONMENT_H

/* Prints a note for each variable that is set, would change PCM's output, and is not followed. */
void pcm_environment_note(void);

#endif
