/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the devices that Linux lists and the module could put on no stack. */
#ifndef PCMCTL_MODEL_UNMAPPED_H
#define PCMCTL_MODEL_UNMAPPED_H

#include "util/base.h"

/*
 * Gives the bridges and the functions below them that the topology lacks, for free(), and returns
 * their number. The nodes have a scope, flags, an address and ids.
 */
size_t unmapped_devices(const struct pcmon_topology *topology, struct pcmon_node **nodes);

#endif
