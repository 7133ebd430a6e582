/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a report goes, and the forms that it takes. */
#ifndef PCMCTL_REPORT_OUTPUT_H
#define PCMCTL_REPORT_OUTPUT_H

#include <stdio.h>

#include "stats.h"

struct format;

/* Set @path and zero the rest. */
struct output {
	const char *path; /* NULL for stdout */
	FILE *file; /* NULL until the first flush, so that a refusal leaves an old file as it was */
	struct text text; /* not yet written */
};

int output_flush(struct output *output);
/* Returns @status, or else its own. */
int output_close(struct output *output, int status);

/* Flushes once there is enough for a write to be worth its cost. */
static inline int output_drain(struct output *output)
{
	return output->text.length < 65536 ? 0 : output_flush(output);
}

/* Needs no survey, but only its recording and window. */
int report_rows(struct stats *stats, const struct format *format, struct output *output);

#endif
