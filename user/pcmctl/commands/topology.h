/* SPDX-License-Identifier: GPL-2.0-only */
/* The tree that 'pcmctl topology' prints, which 'pcmctl selftest' prints too. */
#ifndef PCMCTL_COMMANDS_TOPOLOGY_H
#define PCMCTL_COMMANDS_TOPOLOGY_H

#include "util/base.h"

/* Prints the tree of sockets, stacks, ports and devices. Call device_names_load() first. */
void topology_print(const struct pcmon_topology *topology);

#endif
