/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Computes a frame's sums and derived cells again, after gaps.c has changed some of its counted
 * cells. A recording stores no formulas, so each field gets that of the view's column with the same
 * name.
 */
#ifndef PCMCTL_RECORDING_FORMULAS_H
#define PCMCTL_RECORDING_FORMULAS_H

#include "model/frame.h"

/* Returns a cell's position in an array that has one item for each cell, row by row. */
static inline size_t cell_index(const struct frame *frame, size_t row, size_t field)
{
	return row * frame->field_count + field;
}

struct formulas {
	struct formula *items; /* a formula comes after the formulas of its inputs */
	size_t count;
	size_t *parents; /* each row's parent's position, or NO_PARENT */
	bool *counted; /* for each cell: it is present, and is neither a sum nor derived */
};

/* Prepares the formulas for all frames with this frame's layout. */
void formulas_init(struct formulas *formulas, const struct frame *frame);
/* @changed marks the counted cells that have changed. The cells computed here are marked too. */
void formulas_apply(const struct formulas *formulas, const struct frame *frame, bool *changed);
void formulas_release(struct formulas *formulas);

#endif
