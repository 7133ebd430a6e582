/* SPDX-License-Identifier: GPL-2.0-only */
/* 'pcmctl list events', which has options of its own. */
#ifndef PCMCTL_COMMANDS_LIST_EVENTS_H
#define PCMCTL_COMMANDS_LIST_EVENTS_H

/* Returns an exit status. argv[0] is "events". */
int list_events(int argc, char **argv);

#endif
