// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a recording chunk by chunk, verifies the checksums, and passes each payload to decode.c. It
 * also tells whether a file is complete, cut short or damaged.
 */
#include <errno.h>
#include <inttypes.h>

#include "checksum.h"
#include "decode.h"
#include "reader.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/utf8.h"

#define READ_SIZE (64 << 10)
#define END_SIZE (HEAD_SIZE + END_PAYLOAD_SIZE + CRC_SIZE)

/**
 * struct recording - a recording that is open for reading
 * @decoder: What its chunks have said so far.
 * @stream: The file.
 * @name: The file's name, for messages.
 * @input: The bytes that have been read ahead.
 * @input_offset: The offset of @input in the file.
 * @next: The offset in @input of the next byte to decode.
 * @chunk_offset: The offset of the latest chunk in the file.
 * @crc: The checksum of the latest chunk.
 * @frames: How many frames this pass over the file has read.
 * @has_info: This pass has met the info chunk.
 * @has_fields: It has met the fields chunk.
 * @ended: There is nothing more to read.
 * @cut_short: The file ended without its closing chunk.
 * @status: The exit status of the first failure, which every later call returns too.
 */
struct recording {
	struct decoder decoder;
	FILE *stream;
	char *name;

	struct text input;
	uint64_t input_offset;
	size_t next;
	uint64_t chunk_offset;
	uint32_t crc;

	uint64_t frames;
	bool has_info, has_fields;
	bool ended, cut_short;
	int status;
};

/* Ends the reading. Returns the status of the first failure, which may be this @status. */
static int stop(struct recording *recording, int status)
{
	recording->ended = true;
	if (!recording->status)
		recording->status = status;
	return recording->status;
}

static void stop_damaged(struct recording *recording, const char *how)
{
	if (!recording->status)
		stop(recording,
		     fail("'%s' is damaged at byte %" PRIu64 ", after %" PRIu64 " samples: %s",
			  recording->name, recording->chunk_offset, recording->frames, how));
}

static void stop_cut(struct recording *recording)
{
	recording->cut_short = true;
	stop(recording, 0);
}

static size_t buffered(const struct recording *recording)
{
	return recording->input.length - recording->next;
}

/*
 * Reads until @size bytes are buffered, and returns whether they are. The buffer grows only as data
 * arrives, so a false length in the file cannot make it large.
 */
static bool refill(struct recording *recording, size_t size)
{
	struct text *input = &recording->input;
	size_t got;

	if (recording->next) {
		input->length = buffered(recording);
		memmove(input->data, input->data + recording->next, input->length);
		recording->input_offset += recording->next;
		recording->next = 0;
	}
	do {
		got = fread(text_extend(input, READ_SIZE), 1, READ_SIZE, recording->stream);
		input->length -= READ_SIZE - got;
	} while (got && input->length < size);
	if (ferror(recording->stream) && !recording->status)
		stop(recording, fail("cannot read '%s': %s", recording->name, strerror(errno)));
	return input->length >= size && !recording->status;
}

static bool ensure_buffered(struct recording *recording, size_t size)
{
	return buffered(recording) >= size || refill(recording, size);
}

static bool rest_is_zeros(struct recording *recording)
{
	for (; ensure_buffered(recording, 1); recording->next++)
		if (recording->input.data[recording->next])
			return false;
	return true;
}

/*
 * Handles a file that ends within a chunk. Normally the file was cut short. But if its last bytes
 * are a plausible closing chunk, the file is complete and this chunk's length is damaged.
 */
static void stop_within_chunk(struct recording *recording)
{
	const struct text *input = &recording->input;

	if (buffered(recording) >= END_SIZE) {
		const char *last = input->data + input->length - END_SIZE;
		uint64_t frames = load64(last + HEAD_SIZE);

		if (load32(last) == chunk_head(CHUNK_END, END_PAYLOAD_SIZE) &&
		    frames >= recording->frames &&
		    frames - recording->frames <= buffered(recording)) {
			stop_damaged(recording, "a chunk is longer than the file");
			return;
		}
	}
	stop_cut(recording);
}

/* Reads the next chunk and verifies its checksum. Returns its type, or -1 if there is no more. */
static int read_chunk(struct recording *recording, struct payload *payload)
{
	size_t size = HEAD_SIZE;
	const char *chunk;

	recording->chunk_offset = recording->input_offset + recording->next;
	if (ensure_buffered(recording, size))
		size = chunk_size(recording->input.data + recording->next);
	if (!ensure_buffered(recording, size)) {
		stop_within_chunk(recording);
		return -1;
	}
	chunk = recording->input.data + recording->next;
	*payload = (struct payload){ .at = chunk + HEAD_SIZE, .end = chunk + size - CRC_SIZE };
	recording->crc = checksum(recording->crc, chunk, size - CRC_SIZE);
	if (recording->crc == load32(payload->end) && *chunk) {
		recording->next += size;
		return (uint8_t)*chunk;
	}
	/* After a crash, the part of a file that never reached the disk may read as zeros. */
	recording->next += size - 1;
	if (rest_is_zeros(recording))
		stop_cut(recording);
	else
		stop_damaged(recording, "a checksum is wrong");
	return -1;
}

static void take_end(struct recording *recording, struct payload *payload)
{
	if (take64(payload) != recording->frames)
		stop_damaged(recording, "it ends with another count of samples");
	else if (!rest_is_zeros(recording))
		stop_damaged(recording, "something follows its end");
	stop(recording, 0);
}

/* Reads and decodes the next chunk. Returns whether it was a valid sample. */
static bool take_chunk(struct recording *recording)
{
	struct decoder *decoder = &recording->decoder;
	struct payload payload = { 0 };
	int type = read_chunk(recording, &payload);

	switch (type) {
	case CHUNK_NEXT_SAMPLE:
		decode_next_sample(decoder, &payload);
		break;
	case CHUNK_SAMPLE:
		decode_sample(decoder, &payload);
		break;
	case CHUNK_INFO:
		if (payload_require(&payload, !recording->has_info) && !decoder->fields)
			decode_info(decoder, &payload);
		recording->has_info = true;
		break;
	case CHUNK_FIELDS:
		if (payload_require(&payload, recording->has_info && !recording->has_fields) &&
		    !decoder->fields)
			decode_fields(decoder, &payload);
		recording->has_fields = true;
		break;
	case CHUNK_PHRASE:
		decode_phrase(decoder, &payload);
		break;
	case CHUNK_FIRING:
		decode_firing(decoder, &payload);
		break;
	case CHUNK_TOPOLOGY:
		decode_topology(decoder, &payload);
		break;
	case CHUNK_SNAPSHOT:
		decode_snapshot(decoder, &payload);
		break;
	case CHUNK_COMMAND:
		decode_command(decoder, &payload);
		break;
	case CHUNK_LAYOUT:
		if (payload_require(&payload, recording->has_fields))
			decode_layout(decoder, &payload);
		break;
	case CHUNK_END:
		take_end(recording, &payload);
		break;
	default: /* Reading has ended, or the chunk is from a later minor version. */
		break;
	}
	if (payload.bad)
		stop_damaged(recording, "a chunk breaks the rules of the format");
	return !payload.bad && (type == CHUNK_NEXT_SAMPLE || type == CHUNK_SAMPLE);
}

static int read_signature(struct recording *recording)
{
	bool whole = ensure_buffered(recording, SIGNATURE_SIZE);
	const char *signature = recording->input.data;
	size_t length = buffered(recording);

	if (recording->status)
		return recording->status;
	if (!length)
		return fail("'%s' is empty", recording->name);
	if (memcmp(signature, FORMAT_MAGIC, length < MAGIC_SIZE ? length : MAGIC_SIZE) != 0)
		return fail("'%s' is not a recording of 'pcmctl record'", recording->name);
	if (!whole) {
		stop_cut(recording);
		return 0;
	}
	if (load16(signature + MAGIC_SIZE) != FORMAT_MAJOR)
		return fail(
			"'%s' has version %u of the format, and this pcmctl reads version %u; use the pcmctl that wrote it, or a later one",
			recording->name, load16(signature + MAGIC_SIZE), FORMAT_MAJOR);
	recording->crc = checksum(0, signature, SIGNATURE_SIZE);
	recording->next = SIGNATURE_SIZE;
	return 0;
}

static int read_start(struct recording *recording)
{
	int status = read_signature(recording);

	if (status)
		return stop(recording, status);
	while (!recording->ended && !recording->has_fields)
		take_chunk(recording);
	return recording->status;
}

int recording_open_stream(FILE *stream, const char *name, struct recording **opened)
{
	struct recording *recording = allocate(1, sizeof(*recording));
	int status;

	recording->stream = stream;
	recording->name = printable_copy(name);
	decoder_init(&recording->decoder);
	status = read_start(recording);
	if (status)
		recording_close(recording);
	*opened = status ? NULL : recording;
	return status;
}

int recording_open(const char *path, struct recording **opened)
{
	FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");

	*opened = NULL;
	if (!stream)
		return fail("cannot read '%s': %s", path, strerror(errno));
	return recording_open_stream(stream, path, opened);
}

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	decoder_release(&recording->decoder);
	text_free(&recording->input);
	fclose(recording->stream);
	free(recording->name);
	free(recording);
}

int recording_next(struct recording *recording, const struct frame **frame)
{
	while (!recording->ended) {
		if (take_chunk(recording)) {
			recording->frames++;
			*frame = &recording->decoder.frame;
			return 0;
		}
	}
	*frame = NULL;
	return recording->status;
}

int recording_rewind(struct recording *recording)
{
	if (recording->status)
		return recording->status;
	if (fseeko(recording->stream, 0, SEEK_SET))
		return stop(recording, fail("cannot read '%s' a second time: %s", recording->name,
					    strerror(errno)));
	decoder_rewind(&recording->decoder);
	recording->input.length = 0;
	recording->input_offset = 0;
	recording->next = 0;
	recording->frames = 0;
	recording->has_info = false;
	recording->has_fields = false;
	recording->ended = false;
	recording->cut_short = false;
	return read_start(recording);
}

const struct recording_info *recording_info(const struct recording *recording)
{
	return &recording->decoder.info;
}

const struct recording_node *recording_nodes(const struct recording *recording, size_t *count)
{
	*count = recording->decoder.node_count;
	return recording->decoder.nodes;
}

const struct recording_snapshots *recording_snapshots(const struct recording *recording)
{
	return &recording->decoder.snapshots;
}

const struct recorded_command *recording_command(const struct recording *recording)
{
	return recording->decoder.command.word_count ? &recording->decoder.command : NULL;
}

const struct firings *recording_firings(const struct recording *recording)
{
	return &recording->decoder.firings;
}

bool recording_is_cut_short(const struct recording *recording)
{
	return recording->cut_short;
}
