/* SPDX-License-Identifier: GPL-2.0-only */
/* A format turns a frame into text. A writer holds what a format keeps between frames. */
#ifndef PCMCTL_FORMATS_WRITER_H
#define PCMCTL_FORMATS_WRITER_H

#include "model/frame.h"

struct writer;

struct format {
	const char *name;
	/* Optional: renders what a row keeps from sample to sample, for writer_add_identity(). */
	void (*identify)(struct text *text, const struct row *row);
	/* Appends the frame to writer->text. */
	void (*render)(struct writer *writer, const struct frame *frame);
};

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

/* Leaves the frame in writer->text. */
void writer_render(struct writer *writer, const struct frame *frame);
void writer_release(struct writer *writer);

static inline void writer_add_identity(struct writer *writer, size_t row)
{
	const size_t *start = &writer->identity_starts[row];

	text_bytes(&writer->text, writer->identities.data + start[0], start[1] - start[0]);
}

#endif
