// SPDX-License-Identifier: GPL-2.0-only
/* Runs a format on a frame, and caches the text that identifies each row. */
#include "util/memory.h"
#include "writer.h"

static void identify_rows(struct writer *writer, const struct frame *frame)
{
	writer->identity_starts =
		reallocate(writer->identity_starts, frame->row_count + 1, sizeof(size_t));
	writer->identity_starts[0] = 0;
	writer->identities.length = 0;
	for (size_t i = 0; i < frame->row_count; i++) {
		writer->format->identify(&writer->identities, frame->rows[i]);
		writer->identity_starts[i + 1] = writer->identities.length;
	}
	writer->layout = frame->layout;
}

void writer_render(struct writer *writer, const struct frame *frame)
{
	if (writer->format->identify && (!writer->frames || writer->layout != frame->layout))
		identify_rows(writer, frame);
	writer->text.length = 0;
	writer->format->render(writer, frame);
	writer->frames++;
}

void writer_release(struct writer *writer)
{
	text_free(&writer->text);
	text_free(&writer->scratch);
	text_free(&writer->identities);
	free(writer->identity_starts);
}
