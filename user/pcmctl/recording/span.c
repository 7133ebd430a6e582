// SPDX-License-Identifier: GPL-2.0-only
/* Passes the frames of a span on. See span.h. */
#include "gaps.h"
#include "span.h"

struct span_reader {
	const struct span *span;
	const uint64_t *origin_ns;
	int (*take)(void *context, const struct frame *frame);
	void *context;
	bool past_end;
};

static int take_if_in_span(void *context, const struct frame *frame)
{
	struct span_reader *reader = context;
	const struct span *span = reader->span;

	if (span->from_ns || span->to_ns != UINT64_MAX) {
		reader->past_end |= frame->start_ns - *reader->origin_ns >= span->to_ns;
		if (reader->past_end || frame->totals ||
		    frame->end_ns - *reader->origin_ns <= span->from_ns)
			return 0;
	}
	return reader->take(reader->context, frame);
}

int span_read(struct recording *recording, const struct span *span, uint64_t *origin_ns,
	      int (*take)(void *context, const struct frame *frame), void *context)
{
	struct span_reader reader = { span, origin_ns, take, context, .past_end = false };
	struct gaps gaps = { .take = take_if_in_span, .context = &reader };
	const struct frame *frame;
	int status = 0, read_status = 0;

	for (bool first = true; !status && !reader.past_end; first = false) {
		read_status = recording_next(recording, &frame);
		if (!frame) {
			status = gaps_flush(&gaps);
			break;
		}
		if (first)
			*origin_ns = frame->start_ns;
		status = gaps_add(&gaps, frame);
	}
	gaps_release(&gaps);
	return read_status ? read_status : status;
}
