// SPDX-License-Identifier: GPL-2.0-only
/* The file of a recording, and when chunks go into it. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checksum.h"
#include "encode_sample.h"
#include "recorder.h"
#include "util/memory.h"
#include "util/message.h"

#define FLUSH_NS (200 * NS_PER_MS)
#define FLUSH_BYTES (64 << 10)

/* While a trigger is awaited, only the latest chunks are kept. Their samples each stand alone. */
struct history {
	uint64_t span_ns;
	size_t most_bytes;

	size_t start; /* of what is kept, among the chunks */
	struct text layout; /* the topology and the layout of the first sample that is kept */
	uint64_t dropped_end_ns; /* of the last sample that was dropped */
};

struct recorder {
	struct encoder encoder;
	struct recorder_counts counts;
	uint64_t totals; /* frames of them, which the tally leaves out */
	uint64_t flush_ns; /* when it is next due */
	size_t usual_bytes; /* while the chunks are shorter, the next may be a usual sample */
	bool holding;
	struct history history;

	struct recording_info info;
	char *machine;
	struct text fields; /* their chunk; empty before the first frame */

	char *path;
	int fd;
	bool created, regular, failed;
	uint32_t check; /* of the last chunk written */
};

static bool is_within_span(const struct history *history, uint64_t end_ns, uint64_t now_ns)
{
	return now_ns - end_ns < history->span_ns;
}

/* Drops what is too old at counts->end_ns, or too much, but never the last rate. */
static void history_trim(struct history *history, struct text *chunks,
			 struct recorder_counts *counts)
{
	size_t kept;

	for (;;) {
		const char *chunk = chunks->data + history->start, *payload = chunk + HEAD_SIZE;

		kept = chunks->length - history->start;
		if (*chunk == CHUNK_SAMPLE) {
			uint64_t end_ns = load64(payload + SAMPLE_END);

			counts->start_ns = load64(payload + SAMPLE_START);
			if (counts->samples <= 1 ||
			    (kept <= history->most_bytes &&
			     is_within_span(history, end_ns, counts->end_ns)))
				break;
			history->dropped_end_ns = end_ns;
			counts->samples--;
			counts->lost -= load64(payload + SAMPLE_LOST);
		} else {
			if (*chunk == CHUNK_TOPOLOGY)
				history->layout.length = 0;
			text_bytes(&history->layout, chunk, chunk_size(chunk));
		}
		history->start += chunk_size(chunk);
	}
	counts->shortened = history->dropped_end_ns &&
			    is_within_span(history, history->dropped_end_ns, counts->end_ns);

	/* So each byte is moved about twice, and the buffer is at most half as large again. */
	if (history->start > kept / 2) {
		memmove(chunks->data, chunks->data + history->start, kept);
		chunks->length = kept;
		history->start = 0;
	}
}

static int fail_file(struct recorder *recorder)
{
	recorder->failed = true;
	return fail("cannot write to '%s': %s%s", recorder->path, strerror(errno),
		    recorder->counts.bytes && recorder->regular ?
			    "; it can be read up to its last whole sample" :
			    "");
}

/* A pipe or /dev/null holds nothing that could be lost. */
static int claim_file(struct recorder *recorder, bool overwrite)
{
	struct stat file;

	recorder->fd = open(recorder->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	recorder->created = recorder->fd >= 0;
	if (!recorder->created && errno == EEXIST) {
		if (!overwrite && !stat(recorder->path, &file) &&
		    (S_ISREG(file.st_mode) || S_ISBLK(file.st_mode)))
			return fail("'%s' exists; give --force to overwrite it", recorder->path);
		recorder->fd = open(recorder->path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	}
	if (recorder->fd < 0 || fstat(recorder->fd, &file))
		return fail_file(recorder);
	if (isatty(recorder->fd))
		return fail("'%s' is a terminal, and a recording is not text", recorder->path);
	recorder->regular = S_ISREG(file.st_mode);
	return 0;
}

int recorder_open(const char *path, bool overwrite, const struct recording_info *info,
		  struct recorder **opened)
{
	struct recorder *recorder = allocate(1, sizeof(*recorder));
	int status;

	recorder->path = format_string("%s", path);
	recorder->info = *info;
	status = claim_file(recorder, overwrite);
	if (status)
		recorder_close(recorder);
	*opened = status ? NULL : recorder;
	return status;
}

static int write_bytes(struct recorder *recorder, const char *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(recorder->fd, bytes, length);

		if (written < 0 && errno != EINTR)
			return fail_file(recorder);
		if (written > 0) {
			bytes += written;
			length -= written;
			recorder->counts.bytes += written;
		}
	}
	return 0;
}

/* Writes the chunks from @start on, and empties the text. */
static int write_chunks(struct recorder *recorder, struct text *chunks, size_t start)
{
	size_t length = chunks->length - start;

	chunks->length = 0;
	if (!length)
		return 0;
	recorder->check = checksum_chunks(recorder->check, chunks->data + start, length);
	return write_bytes(recorder, chunks->data + start, length);
}

static int begin_file(struct recorder *recorder)
{
	char signature[SIGNATURE_SIZE] = FORMAT_MAGIC;
	struct text chunks = { 0 };
	int status;

	if (recorder->regular && ftruncate(recorder->fd, 0))
		return fail_file(recorder);
	store16(store16(signature + MAGIC_SIZE, FORMAT_MAJOR), FORMAT_MINOR);
	recorder->check = checksum(0, signature, sizeof(signature));
	encode_info(&recorder->encoder, &chunks, &recorder->info);
	text_bytes(&chunks, recorder->fields.data, recorder->fields.length);
	status = write_bytes(recorder, signature, sizeof(signature)) ?:
			 write_chunks(recorder, &chunks, 0);
	text_free(&chunks);
	return status;
}

int recorder_flush(struct recorder *recorder)
{
	struct encoder *encoder = &recorder->encoder;
	size_t start = recorder->history.start;

	if (recorder->failed)
		return EXIT_FAILURE;
	if (encoder->too_large) {
		recorder->failed = true;
		return fail("that is more than a recording can hold; choose fewer --metrics");
	}
	if (recorder->holding || !recorder->fields.length)
		return 0;
	recorder->flush_ns = encoder->end_ns + FLUSH_NS;
	recorder->history.start = 0;
	if ((!recorder->counts.bytes && begin_file(recorder)) ||
	    write_chunks(recorder, &encoder->phrases, 0) ||
	    write_chunks(recorder, &recorder->history.layout, 0))
		return EXIT_FAILURE;
	return write_chunks(recorder, &encoder->chunks, start);
}

void recorder_hold(struct recorder *recorder, size_t most_bytes)
{
	recorder->holding = true;
	recorder->history.span_ns = recorder->info.before_ns;
	recorder->history.most_bytes = most_bytes;
}

int recorder_release(struct recorder *recorder, uint64_t trigger_ns)
{
	recorder->holding = false;
	recorder->info.trigger_ns = trigger_ns;
	return recorder_flush(recorder);
}

static bool has_layout(const struct encoder *encoder, const struct frame *frame)
{
	return frame->layout == encoder->layout && frame->rows == encoder->rows;
}

static int follow_layout(struct recorder *recorder, const struct frame *frame)
{
	if (!recorder->fields.length) {
		recorder->machine = format_string("%s", frame->machine ?: "");
		recorder->info.machine = recorder->info.machine ?: recorder->machine;
		recorder->info.wall_offset_ns = frame->unix_ns - frame->end_ns;
		recorder->counts.start_ns = frame->start_ns;
		encode_fields(&recorder->encoder, &recorder->fields, frame);
	}
	encode_layout(&recorder->encoder, frame);
	return recorder->encoder.too_large ? recorder_flush(recorder) : 0;
}

static __attribute__((noinline)) int take_any(struct recorder *recorder, const struct frame *frame)
{
	struct encoder *encoder = &recorder->encoder;
	size_t room;

	recorder->usual_bytes = 0;
	if ((!has_layout(encoder, frame) || !recorder->fields.length) &&
	    follow_layout(recorder, frame))
		return EXIT_FAILURE;
	encode_sample(encoder, frame, recorder->holding);
	if (frame->totals) {
		recorder->totals++;
		return 0;
	}
	recorder->counts.samples++;
	recorder->counts.lost += frame->lost;
	recorder->counts.end_ns = frame->end_ns;
	if (recorder->holding) {
		history_trim(&recorder->history, &encoder->chunks, &recorder->counts);
		return 0;
	}
	room = encoder->chunks.capacity - encoder->most_size;
	if (encoder->steady)
		recorder->usual_bytes = room < FLUSH_BYTES ? room : FLUSH_BYTES;
	if (frame->end_ns >= recorder->flush_ns || encoder->chunks.length >= FLUSH_BYTES)
		return recorder_flush(recorder);
	return 0;
}

int recorder_take(struct recorder *recorder, const struct frame *frame)
{
	struct encoder *encoder = &recorder->encoder;

	if (encoder->chunks.length >= recorder->usual_bytes ||
	    frame->end_ns >= recorder->flush_ns || !has_layout(encoder, frame) ||
	    !encode_usual_sample(encoder, frame))
		return take_any(recorder, frame);
	recorder->counts.samples++;
	recorder->counts.end_ns = encoder->end_ns;
	return 0;
}

const struct recorder_counts *recorder_counts(const struct recorder *recorder)
{
	return &recorder->counts;
}

static int end_file(struct recorder *recorder)
{
	recorder->holding = false;
	encode_end(&recorder->encoder, recorder->counts.samples + recorder->totals);
	if (recorder_flush(recorder))
		return EXIT_FAILURE;
	/* Some file systems tell of a full disk only here. */
	if (recorder->regular && fsync(recorder->fd) && errno != EINVAL)
		return fail_file(recorder);
	return 0;
}

int recorder_close(struct recorder *recorder)
{
	int status = recorder->fields.length ? end_file(recorder) : 0;

	if (recorder->fd >= 0 && close(recorder->fd) && !status)
		status = fail_file(recorder);
	if (recorder->created && !recorder->counts.bytes)
		unlink(recorder->path);
	encoder_release(&recorder->encoder);
	text_free(&recorder->history.layout);
	text_free(&recorder->fields);
	free(recorder->machine);
	free(recorder->path);
	free(recorder);
	return status;
}
