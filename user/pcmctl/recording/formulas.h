/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Computes a finished frame's sums and derived cells again, after some of its counted cells have
 * changed. A recording has no formulas, so they are those of the views' columns of the same name.
 */
#ifndef PCMCTL_RECORDING_FORMULAS_H
#define PCMCTL_RECORDING_FORMULAS_H

#include "model/frame.h"

/* Arrays with an item for each cell go row by row, as this numbers them. */
static inline size_t cell_index(const struct frame *frame, size_t row, size_t field)
{
	return row * frame->field_count + field;
}

struct formulas {
	struct formula *items; /* each comes after those of its inputs */
	size_t count;
	size_t *parents; /* each row's parent's position, or NO_PARENT */
	bool *counted; /* for each cell: it is present, and is neither a sum nor derived */
};

/* For frames of this layout. */
void formulas_init(struct formulas *formulas, const struct frame *frame);
/* @changed marks the counted cells that have changed, and gains the cells that are computed. */
void formulas_apply(const struct formulas *formulas, const struct frame *frame, bool *changed);
void formulas_release(struct formulas *formulas);

#endif
