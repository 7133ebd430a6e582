// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creates a recording's file, and decides when the encoded chunks are written to it. Normally that
 * is several times a second. While a trigger is awaited, they are held in memory instead.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checksum.h"
#include "encode_sample.h"
#include "history.h"
#include "recorder.h"
#include "util/memory.h"
#include "util/message.h"

#define FLUSH_NS (200 * NS_PER_MS)
#define FLUSH_BYTES (64 << 10)

/**
 * struct recorder - a recording that is open for writing
 * @encoder: Turns the frames into chunks, and buffers them.
 * @counts: The samples of rates so far.
 * @totals: The number of frames of totals, which @counts leaves out.
 * @flush_ns: The first sample that ends at or after this time causes a flush.
 * @fast_path_limit: The fast path may be tried while encoder.chunks is shorter than this. A limit
 *	of 0 disables it.
 * @holding: A trigger is awaited, so the chunks stay in memory.
 * @history: Which of them are kept in that case.
 * @before_hold: What @counts was when the latest wait began.
 * @info: What the file's info chunk will say.
 * @machine: A copy of the CPU's name from the first frame.
 * @fields: The fields chunk. It is empty until the first frame.
 * @snapshots: The snapshot and command chunks that are to follow the fields, and to precede the end.
 * @path: The file's name.
 * @fd: The file.
 * @created: The file did not exist before, so it is removed if nothing is written.
 * @regular: It is a regular file, which can be truncated and synced.
 * @failed: A failure has been reported, and nothing more is written.
 * @crc: The checksum of the last chunk that was written.
 */
struct recorder {
	struct encoder encoder;
	struct recorder_counts counts;
	uint64_t totals;
	uint64_t flush_ns;
	size_t fast_path_limit;
	bool holding;
	struct history history;
	struct recorder_counts before_hold;

	struct recording_info info;
	char *machine;
	struct text fields;
	struct text snapshots[2];

	char *path;
	int fd;
	bool created, regular, failed;
	uint32_t crc;
};

static int fail_file(struct recorder *recorder)
{
	recorder->failed = true;
	return fail("cannot write to '%s': %s%s", recorder->path, strerror(errno),
		    recorder->counts.bytes && recorder->regular ?
			    "; it can be read up to its last whole sample" :
			    "");
}

/*
 * Opens the file without truncating it. An existing file or block device needs @overwrite. A pipe
 * or /dev/null does not, because it has no content to lose.
 */
static int open_file(struct recorder *recorder, bool overwrite)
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
	status = open_file(recorder, overwrite);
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

/* Writes the chunks from offset @start on, with their checksums, and empties @chunks. */
static int write_chunks(struct recorder *recorder, struct text *chunks, size_t start)
{
	size_t length = chunks->length - start;

	chunks->length = 0;
	if (!length)
		return 0;
	recorder->crc = checksum_chunks(recorder->crc, chunks->data + start, length);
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
	recorder->crc = checksum(0, signature, sizeof(signature));
	encode_info(&recorder->encoder, &chunks, &recorder->info);
	text_bytes(&chunks, recorder->fields.data, recorder->fields.length);
	text_bytes(&chunks, recorder->snapshots[0].data, recorder->snapshots[0].length);
	status = write_bytes(recorder, signature, sizeof(signature));
	if (!status)
		status = write_chunks(recorder, &chunks, 0);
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

void recorder_take_snapshot(struct recorder *recorder, const struct snapshot *snapshot)
{
	encode_snapshot(&recorder->encoder, &recorder->snapshots[recorder->fields.length != 0],
			snapshot);
}

void recorder_take_command(struct recorder *recorder, char *const *words, bool with_arguments,
			   int wait_status)
{
	struct recorded_command command = recorded_command_make(words, with_arguments, wait_status);

	encode_command(&recorder->encoder, &recorder->snapshots[recorder->fields.length != 0],
		       &command);
	recorded_command_release(&command);
}

int recorder_hold(struct recorder *recorder, size_t max_bytes)
{
	int status = recorder_flush(recorder);

	recorder->holding = true;
	recorder->fast_path_limit = 0;
	recorder->before_hold = recorder->counts;
	history_begin(&recorder->history, recorder->info.before_ns, max_bytes);
	return status;
}

int recorder_fire(struct recorder *recorder, uint64_t time_ns)
{
	bool was_holding = recorder->holding;

	recorder->holding = false;
	if (recorder->info.trigger_ns)
		encode_firing(&recorder->encoder, time_ns);
	else
		recorder->info.trigger_ns = time_ns;
	return was_holding ? recorder_flush(recorder) : 0;
}

void recorder_give_up(struct recorder *recorder)
{
	if (!recorder->holding || !recorder->info.trigger_ns)
		return;
	history_clear(&recorder->history, &recorder->encoder.chunks);
	recorder->counts = recorder->before_hold;
}

/* Adds the sample that was just encoded to the history, and counts what that now keeps. */
static void hold_sample(struct recorder *recorder, const struct frame *frame)
{
	const struct recorder_counts *written = &recorder->before_hold;
	struct recorder_counts *counts = &recorder->counts;
	struct history *history = &recorder->history;

	history_add(history, &recorder->encoder.chunks, frame);
	counts->samples = written->samples + history->samples;
	counts->lost = written->lost + history->lost;
	counts->end_ns = frame->end_ns;
	counts->shortened = written->shortened || history->shortened;
	if (written->samples)
		counts->skipped_ns = written->skipped_ns + history->start_ns - written->end_ns;
	else
		counts->start_ns = history->start_ns;
}

static bool has_layout(const struct encoder *encoder, const struct frame *frame)
{
	return frame->layout == encoder->layout && frame->rows == encoder->rows;
}

static int follow_layout(struct recorder *recorder, const struct frame *frame)
{
	if (!recorder->fields.length) {
		recorder->machine = format_string("%s", frame->machine ?: "");
		if (!recorder->info.machine)
			recorder->info.machine = recorder->machine;
		recorder->info.backend = frame->backend; /* which is static */
		recorder->info.wall_offset_ns = frame->unix_ns - frame->end_ns;
		recorder->counts.start_ns = frame->start_ns;
		encode_fields(&recorder->encoder, &recorder->fields, frame);
	}
	encode_layout(&recorder->encoder, frame);
	return recorder->encoder.too_large ? recorder_flush(recorder) : 0;
}

/*
 * Takes any frame, and decides whether the next may try the fast path. It is kept out of line so
 * that the fast path in recorder_take() stays short.
 */
static __attribute__((noinline)) int take_slow_path(struct recorder *recorder,
						    const struct frame *frame)
{
	struct encoder *encoder = &recorder->encoder;
	size_t room;

	recorder->fast_path_limit = 0;
	if ((!has_layout(encoder, frame) || !recorder->fields.length) &&
	    follow_layout(recorder, frame))
		return EXIT_FAILURE;
	encode_sample(encoder, frame, recorder->holding);
	if (frame->totals) {
		recorder->totals++;
		return 0;
	}
	if (recorder->holding) {
		hold_sample(recorder, frame);
		return 0;
	}
	recorder->counts.samples++;
	recorder->counts.lost += frame->lost;
	recorder->counts.end_ns = frame->end_ns;
	room = encoder->chunks.capacity - encoder->max_sample_size;
	if (encoder->only_values_changed)
		recorder->fast_path_limit = room < FLUSH_BYTES ? room : FLUSH_BYTES;
	if (frame->end_ns >= recorder->flush_ns || encoder->chunks.length >= FLUSH_BYTES)
		return recorder_flush(recorder);
	return 0;
}

int recorder_take(struct recorder *recorder, const struct frame *frame)
{
	struct encoder *encoder = &recorder->encoder;

	if (encoder->chunks.length >= recorder->fast_path_limit ||
	    frame->end_ns >= recorder->flush_ns || !has_layout(encoder, frame) ||
	    !encode_sample_fast(encoder, frame))
		return take_slow_path(recorder, frame);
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
	text_bytes(&recorder->encoder.chunks, recorder->snapshots[1].data,
		   recorder->snapshots[1].length);
	encode_end(&recorder->encoder, recorder->counts.samples + recorder->totals);
	if (recorder_flush(recorder))
		return EXIT_FAILURE;
	/* Some file systems report a full disk only when the file is synced. */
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
	text_free(&recorder->snapshots[0]);
	text_free(&recorder->snapshots[1]);
	free(recorder->machine);
	free(recorder->path);
	free(recorder);
	return status;
}
