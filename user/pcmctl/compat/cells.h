/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a frame's values into the cells that PCM's programs print. */
#ifndef PCMCTL_COMPAT_CELLS_H
#define PCMCTL_COMPAT_CELLS_H

#include "program.h"

/* Returns NaN, for an empty cell, unless the row has a value that can be believed. @row may be NULL. */
double pcm_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
		 const char *metric);
/* Says once on stderr why cells are empty. @reason is static. */
void pcm_explain(struct pcm_run *run, const char *reason);
/* These turn a value of the frame, be it a rate or a total, into PCM's two kinds of figure. */
double pcm_per_second(const struct frame *frame, double value);
double pcm_per_interval(const struct pcm_run *run, const struct frame *frame, double value);

/* Adds a whole number, or nothing for NaN. */
void pcm_add_integer(struct text *text, double number);
/* As in "1986 M", aligned to the right of @width; "n/a" for NaN. */
void pcm_add_scaled(struct text *text, double number, size_t width);
/* Adds the two cells of local time, without a delimiter after them. */
void pcm_add_date_and_time(struct text *text, uint64_t unix_ns, const char *delimiter);

#endif
