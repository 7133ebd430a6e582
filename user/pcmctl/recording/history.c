// SPDX-License-Identifier: GPL-2.0-only
#include "history.h"

static bool is_within_span(const struct history *history, uint64_t end_ns, uint64_t now_ns)
{
	return now_ns - end_ns < history->span_ns;
}

void history_trim(struct history *history, struct text *chunks, struct recorder_tally *tally)
{
	size_t kept;

	for (;;) {
		const char *chunk = chunks->data + history->start, *payload = chunk + HEAD_SIZE;

		kept = chunks->length - history->start;
		if (*chunk == CHUNK_SAMPLE) {
			uint64_t end_ns = load64(payload + SAMPLE_END);

			tally->start_ns = load64(payload + SAMPLE_START);
			if (tally->samples <= 1 || (kept <= history->most_bytes &&
						    is_within_span(history, end_ns, tally->end_ns)))
				break;
			history->dropped_end_ns = end_ns;
			tally->samples--;
			tally->lost -= load64(payload + SAMPLE_LOST);
		} else {
			if (*chunk == CHUNK_TOPOLOGY)
				history->layout.length = 0;
			text_bytes(&history->layout, chunk, chunk_size(chunk));
		}
		history->start += chunk_size(chunk);
	}
	tally->shortened = history->dropped_end_ns &&
			   is_within_span(history, history->dropped_end_ns, tally->end_ns);

	/* So each byte is moved about twice, and the buffer is at most half as large again. */
	if (history->start > kept / 2) {
		memmove(chunks->data, chunks->data + history->start, kept);
		chunks->length = kept;
		history->start = 0;
	}
}
