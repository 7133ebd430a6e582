/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells which types of box this machine has. The firmware may hide one, and a raw event for that
 * would fail the whole session.
 */
#ifndef PCMCTL_HOST_BOXES_H
#define PCMCTL_HOST_BOXES_H

#include <stdbool.h>

#include "pcmon.h"

/*
 * Returns the topology, for which no bus map is measured, or NULL on failure. A session then fails
 * too, and says why. The caller frees it with pcmon_topology_free().
 */
struct pcmon_topology *fetch_boxes(void);
/* @topology may be NULL, and then has no box. */
bool has_box(const struct pcmon_topology *topology, const char *type);

#endif
