// SPDX-License-Identifier: GPL-2.0-only
/* Drops the samples that are too old to precede a trigger. See history.h. */
#include "format.h"
#include "history.h"

void history_begin(struct history *history, uint64_t span_ns, size_t max_bytes)
{
	text_free(&history->layout);
	*history = (struct history){ .span_ns = span_ns, .max_bytes = max_bytes };
}

/* Returns the payload of the oldest sample. A layout before it is set aside. */
static const char *oldest_sample(struct history *history, const struct text *chunks)
{
	const char *chunk = chunks->data + history->start;

	for (; *chunk != CHUNK_SAMPLE; chunk += chunk_size(chunk)) {
		if (*chunk == CHUNK_TOPOLOGY)
			history->layout.length = 0;
		text_bytes(&history->layout, chunk, chunk_size(chunk));
	}
	history->start = chunk - chunks->data;
	return chunk + HEAD_SIZE;
}

static void drop_sample(struct history *history, const char *payload)
{
	history->dropped_end_ns = load64(payload + SAMPLE_END);
	history->samples--;
	history->lost -= load64(payload + SAMPLE_LOST);
	history->start += chunk_size(payload - HEAD_SIZE);
}

static bool is_within_span(const struct history *history, uint64_t end_ns, uint64_t now_ns)
{
	return now_ns - end_ns < history->span_ns;
}

void history_add(struct history *history, struct text *chunks, const struct frame *frame)
{
	const char *oldest;
	size_t kept;

	history->samples++;
	history->lost += frame->lost;
	for (;;) {
		oldest = oldest_sample(history, chunks);
		kept = chunks->length - history->start;
		if (history->samples == 1 ||
		    (kept <= history->max_bytes &&
		     is_within_span(history, load64(oldest + SAMPLE_END), frame->end_ns)))
			break;
		drop_sample(history, oldest);
	}
	history->start_ns = load64(oldest + SAMPLE_START);
	history->shortened = history->dropped_end_ns &&
			     is_within_span(history, history->dropped_end_ns, frame->end_ns);

	/*
	 * Move the kept chunks down only when the dropped ones take half as much room. Each byte is
	 * then moved about twice, and the buffer holds at most 1.5 times what is kept.
	 */
	if (history->start > kept / 2) {
		memmove(chunks->data, chunks->data + history->start, kept);
		chunks->length = kept;
		history->start = 0;
	}
}

void history_clear(struct history *history, const struct text *chunks)
{
	while (history->samples)
		drop_sample(history, oldest_sample(history, chunks));
}
