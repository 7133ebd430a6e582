/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the PCI devices that Linux lists but that the module could not assign to a stack. */
#ifndef PCMCTL_MODEL_UNMAPPED_H
#define PCMCTL_MODEL_UNMAPPED_H

#include "util/base.h"

/*
 * Sets @nodes to an array of the bridges, and the functions below bridges, that @topology lacks,
 * and returns its length. Free the array. Only a node's scope, flags, address and PCI ids are set.
 */
size_t unmapped_devices(const struct pcmon_topology *topology, struct pcmon_node **nodes);

#endif
