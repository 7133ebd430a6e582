/* SPDX-License-Identifier: GPL-2.0-only */
/* The series that tell what is plugged in: devices and links. */
#ifndef PCMCTL_SERVE_EXPORTER_INVENTORY_H
#define PCMCTL_SERVE_EXPORTER_INVENTORY_H

#include "model/frame.h"
#include "registry.h"

/* Gauges that change only with the frame's layout. Starts zeroed. */
struct inventory {
	struct fact *facts;
	size_t count;
};

void inventory_lay_out(struct inventory *inventory, struct registry *registry,
		       const struct frame *frame);
/* Makes them part of this sample. */
void inventory_affirm(const struct inventory *inventory);
void inventory_release(struct inventory *inventory);

#endif
