/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interface of an output format. A format turns a frame into text, and a writer holds what the
 * format keeps from one frame to the next. The caller writes the text out.
 */
#ifndef PCMCTL_FORMATS_WRITER_H
#define PCMCTL_FORMATS_WRITER_H

#include "model/frame.h"

struct writer;

/**
 * struct format - one output format
 * @name: What --format calls it.
 * @identify: Optional. Appends a row's identity to @text: the part of its output that changes only
 *	with the layout, such as its name and devices. The writer caches the result.
 * @render: Appends the frame to writer->text.
 */
struct format {
	const char *name;
	void (*identify)(struct text *text, const struct row *row);
	void (*render)(struct writer *writer, const struct frame *frame);
};

/**
 * struct writer - one stream of output; set the first three members and zero the rest
 * @format: Its format.
 * @fd: Where the text will go. The table format asks it for the terminal's size.
 * @redraw: Each table replaces the previous one on the terminal.
 * @begun: The run has started, and its output file has been emptied.
 * @text: The latest frame, rendered.
 * @scratch: For the format's own use. It is kept between frames.
 * @frames: How many frames have been rendered.
 * @identities: The identities of all rows, one after another.
 * @identity_starts: The offset of each row's identity in @identities, followed by the end offset.
 * @layout: The layout that @identities was rendered for.
 */
struct writer {
	const struct format *format;
	int fd;
	bool redraw;

	bool begun;
	struct text text;
	struct text scratch;
	uint64_t frames;
	struct text identities;
	size_t *identity_starts;
	uint64_t layout;
};

/* Replaces writer->text with the frame in the writer's format. */
void writer_render(struct writer *writer, const struct frame *frame);
void writer_release(struct writer *writer);

/* Appends the cached identity of the row at position @row to writer->text. */
static inline void writer_add_identity(struct writer *writer, size_t row)
{
	const size_t *start = &writer->identity_starts[row];

	text_bytes(&writer->text, writer->identities.data + start[0], start[1] - start[0]);
}

#endif
