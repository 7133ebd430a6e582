/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The destination of a report. A function that returns int prints why it failed, and returns an
 * exit status.
 */
#ifndef PCMCTL_REPORT_OUTPUT_H
#define PCMCTL_REPORT_OUTPUT_H

#include <stdio.h>

#include "stats.h"

struct format;

/**
 * struct output - where a report goes; set @path and zero the rest
 * @path: The file's name, or NULL for stdout.
 * @file: NULL until the first flush, so that a refused report leaves an existing file untouched.
 * @text: The text that has not been written yet.
 */
struct output {
	const char *path;
	FILE *file;
	struct text text;
};

/* Writes output->text and empties it. The first call opens the file. */
int output_flush(struct output *output);
/*
 * Writes the remaining text if @status is 0, and closes the file. Returns @status if that is not 0,
 * and otherwise its own result.
 */
int output_close(struct output *output, int status);

/* Flushes only if enough text has built up to be worth a system call. */
static inline int output_drain(struct output *output)
{
	return output->text.length < 65536 ? 0 : output_flush(output);
}

/*
 * Writes each sample in @format, as 'pcmctl watch' would have. This needs no stats_run(): only the
 * recording, the path and the window of @stats must be set.
 */
int report_rows(struct stats *stats, const struct format *format, struct output *output);

#endif
