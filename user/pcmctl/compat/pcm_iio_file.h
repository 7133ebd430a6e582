/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses opCode-FAMILY-MODEL.txt, the file in which a user defines the columns of pcm-iio. */
#ifndef PCMCTL_COMPAT_PCM_IIO_FILE_H
#define PCMCTL_COMPAT_PCM_IIO_FILE_H

#include "box_events.h"
#include "events/opcode_file.h"
#include "host/cpus.h"

/**
 * struct iio_file_event - one line of the file, which is one cell in the table of each stack
 * @heading: Its hname, the heading of its column.
 * @label: Its vname, the label of its row.
 * @metric: A name for it that is unique in the file.
 * @column: The number of its column. Columns are in the order of their first events.
 * @row: The number of its row, which is its place among the events of its column.
 * @scale: The factor by which its count is multiplied.
 * @request: What to count.
 */
struct iio_file_event {
	char *heading, *label, *metric;
	size_t column, row;
	double scale;
	struct pcmon_raw_event request;
};

struct iio_file {
	struct iio_file_event events[MAX_BOX_EVENTS];
	size_t count, columns, rows;
};

/*
 * Fills @file, which starts zeroed, from the contents of the file @name. On failure it returns
 * false, and appends "NAME:LINE: reason" to @why. Call iio_file_release() in either case.
 */
bool iio_file_parse(struct iio_file *file, const struct cpu_id *cpu, const char *name,
		    const struct text *content, struct text *why);
void iio_file_release(struct iio_file *file);

/* Returns the event of a cell, or NULL if its column has fewer rows. */
const struct iio_file_event *iio_file_find(const struct iio_file *file, size_t row, size_t column);

#endif
