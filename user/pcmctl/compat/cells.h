/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a frame's values into the cells that PCM's programs print. */
#ifndef PCMCTL_COMPAT_CELLS_H
#define PCMCTL_COMPAT_CELLS_H

#include "program.h"

/*
 * Returns a metric's value in @row, which may be NULL. Returns NaN, which is printed as an empty
 * cell, if the value is missing, unavailable or disturbed. PCM's formats cannot mark a disturbed
 * value, so a reader would take it for a good one.
 */
double pcm_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
		 const char *metric);

/* The same, less the value of the metric @part if @row has that. @part may be NULL. */
double pcm_value_less(struct pcm_run *run, const struct frame *frame, const struct row *row,
		      const char *metric, const char *part);

/* Says on stderr why a cell is empty, once for each reason. @reason must be a static string. */
void pcm_explain(struct pcm_run *run, const char *reason);

/* Converts a value of @frame, which may be a rate or a total, to a rate per second. */
double pcm_per_second(const struct frame *frame, double value);

/*
 * Converts a value of @frame to a count per requested interval. Scripts divide by the interval that
 * they asked for, so the count is scaled to that, however long the sample really was. A command's
 * total is returned unchanged if no interval was given.
 */
double pcm_per_interval(const struct pcm_run *run, const struct frame *frame, double value);

/* Adds a whole number, or nothing for NaN. */
void pcm_add_integer(struct text *text, double number);

/* Adds a number in the style of "1986 M", or "n/a" for NaN, right-aligned to @width. */
void pcm_add_scaled(struct text *text, double number, size_t width);

/* Adds the local date and time as two cells, with @delimiter between them but not after. */
void pcm_add_date_and_time(struct text *text, uint64_t unix_ns, const char *delimiter);

#endif
