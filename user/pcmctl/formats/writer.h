/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes frames in a format. To add one, write a file in formats/ and list it in writer.c. */
#ifndef PCMCTL_FORMATS_WRITER_H
#define PCMCTL_FORMATS_WRITER_H

#include "model/frame.h"

struct engine_options;
struct writer;

struct format {
	const char *name;
	/* Optional: renders what a row keeps from sample to sample, for writer_add_identity(). */
	void (*identify)(struct text *text, const struct row *row);
	/* Appends the frame to writer->text. */
	void (*render)(struct writer *writer, const struct frame *frame);
};

extern const struct format table_format, csv_format, json_format, influx_format, snap_format;

/* Set the first three members and zero the rest. */
struct writer {
	const struct format *format;
	int fd;
	bool redraw; /* a table replaces the one before it, on the terminal @fd */

	bool begun; /* the run has started, and its file has been emptied */
	struct text text;
	struct text scratch; /* for the format */
	uint64_t frames; /* rendered so far */
	struct text identities;
	size_t *identity_starts; /* one a row, then the end */
	uint64_t layout;
};

int format_choose(const char *name, const struct format **format);

/* Leaves the frame in writer->text. */
void writer_render(struct writer *writer, const struct frame *frame);
/* Runs the engine into the file, or stdout for NULL. It sets @fd, and redraws only a terminal. */
int writer_run(struct writer *writer, const struct engine_options *options, const char *path);
void writer_release(struct writer *writer);

static inline void writer_add_identity(struct writer *writer, size_t row)
{
	const size_t *start = &writer->identity_starts[row];

	text_bytes(&writer->text, writer->identities.data + start[0], start[1] - start[0]);
}

#endif
