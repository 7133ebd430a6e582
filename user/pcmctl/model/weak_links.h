/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the links that make a port degraded, so that a screen can name the device at fault. */
#ifndef PCMCTL_MODEL_WEAK_LINKS_H
#define PCMCTL_MODEL_WEAK_LINKS_H

#include "frame.h"

/*
 * Says how the link above @node falls short of what both its ends support, as PCMON_LINK_DEGRADED
 * and PCMON_LINK_SLOW.
 */
uint32_t link_shortfall(const struct pcmon_node *node);
/*
 * Walks the weak links of a port whose row is degraded: start with NULL, and stop at NULL. Each is
 * given as the first function at its lower end. If any link has lost lanes, the links that are only
 * slow are passed over, because they may be saving power. A recording has none.
 */
const struct pcmon_node *weak_link_next(const struct frame *frame, const struct row *row,
					const struct pcmon_node *previous);
/* Returns the weak link of one of the row's devices, or NULL. */
const struct pcmon_node *weak_link_of(const struct frame *frame, const struct row *row,
				      const struct device *device);
/* Appends the state of the link above @node, and the best that its ends support. */
void text_weak_link(struct text *text, const struct pcmon_node *node);
/* Appends the address and the kernel names of the device below a weak link of @row. */
void text_weak_device(struct text *text, const struct row *row, const struct pcmon_node *node);

#endif
