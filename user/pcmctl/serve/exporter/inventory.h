/* SPDX-License-Identifier: GPL-2.0-only */
/* The series that say what is plugged in: each port's devices, and its link. */
#ifndef PCMCTL_SERVE_EXPORTER_INVENTORY_H
#define PCMCTL_SERVE_EXPORTER_INVENTORY_H

#include "model/frame.h"
#include "registry.h"

/* These gauges are computed only when the frame's layout changes. The struct starts zeroed. */
struct inventory {
	struct gauge *gauges;
	size_t count;
};

/* Replaces the gauges with those of @frame's rows. */
void inventory_rebuild(struct inventory *inventory, struct registry *registry,
		       const struct frame *frame);

/* Puts the gauges into the current sample. Call it for every sample, or they become absent. */
void inventory_refresh(const struct inventory *inventory);
void inventory_release(struct inventory *inventory);

#endif
