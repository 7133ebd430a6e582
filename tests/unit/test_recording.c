// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that a recording reads back as it was written, and that a file that is cut short or damaged
 * never gives a wrong number.
 */
#include <criterion/criterion.h>
#include <math.h>
#include <unistd.h>

#include "fixtures.h"
#include "formats/formats.h"
#include "formats/writer.h"
#include "recording/checksum.h"
#include "recording/format.h"
#include "recording/reader.h"
#include "recording/recorder.h"
#include "util/memory.h"

#define PERIOD_NS UINT64_C(20000)
#define WALL_OFFSET_NS (1767225600 * SECOND)
#define FRAMES 40

static const struct field fields[] = {
	{ .name = "bytes", .section = "a", .rate_unit = "B/s", .total_unit = "B", .shown = true },
	{ .name = "input", .section = "a" },
	{ .name = "share",
	  .section = "b",
	  .heading = "Of\nlink",
	  .rate_unit = UNIT_RATIO,
	  .total_unit = UNIT_RATIO,
	  .decimals = 6,
	  .shown = true },
};

static const struct pcmon_node nodes[] = {
	{ NODE(1, 0, SOCKET), .name = "socket0" },
	{ NODE(2, 1, PORT), .name = "ffff:00:00.0", LINK(16000, 16) },
	{ NODE(3, 2, DEVICE), .pci_domain = 0xffff, .pci_bus = 1, .pci_vendor = 0xabcd },
};

static const struct recording_info info = {
	.version = "1.2.3",
	.host = "evil\033[2J\x9b",
	.views = "pcie",
	.trigger = "bytes>1",
	.interval_ns = PERIOD_NS,
	.before_ns = 10 * PERIOD_NS,
};

static char path[] = "/tmp/pcmon-recording-XXXXXX";
static struct frame frame = { .machine = "Test", .fields = fields, .field_count = 3 };
static struct text file;

static void set_up(void)
{
	close(mkstemp(path));
	frame.topology = make_topology(nodes, ARRAY_SIZE(nodes));
	/* Some tests cause thousands of error messages, which would fill a pipe. */
	cr_assert(freopen("/dev/null", "w", stderr));
}

static void tear_down(void)
{
	unlink(path);
	frame_clear(&frame);
	pcmon_topology_free((struct pcmon_topology *)frame.topology);
	text_free(&file);
}

TestSuite(recording, .init = set_up, .fini = tear_down);

static void lay_out(size_t ports)
{
	struct row *top;

	frame_clear(&frame);
	top = frame_add_row(&frame, NULL, "system", "system");
	cell_enable(&top->cells[0]);
	for (size_t p = 0; p < ports; p++) {
		struct row *row = frame_add_row(&frame, top, "port", p ? "second" : "first");

		row->socket = (int)p;
		row->flags = p ? ROW_LINK_DEGRADED : 0;
		row->link = (struct link){ 16000, 16, 28.5e9 };
		snprintf(row->port, sizeof(row->port), "0000:1%zu:00.0", p);
		row->device_count = 1;
		row->devices = allocate(1, sizeof(struct device));
		row->devices[0] =
			(struct device){ "0000:18:00.0", 0, format_string("A \"NIC\", <b>"),
					 format_string("eth0 mlx5_0"), format_string("mlx5") };
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			cell_enable(&row->cells[i]);
	}
}

static void fill_row(struct row *row, size_t n)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		row->cells[i].value = row->cells[i].initial;
	row->cells[0].value.value =
		n % 5 < 2 ? 0 : 1e9 / 3 * (double)(n - n % 2 + (row->socket > 0));
	if (!row->parent)
		return;
	row->shown = n % 11 != 7;
	row->cells[1].value.flags = n % 13 == 3 ? PCMON_VALUE_UNVERIFIED : 0;
	row->cells[2].value.value = (double)n / 97;
	if (n % 9 > 5) {
		row->cells[2].value.coverage = 1 / (double)n;
		pcmon_value_degrade(&row->cells[2].value, n % 9 - 5, n % 2 ? "odd" : "even");
	}
}

/* Makes frame @n. Call it in order from 0. Whatever can change does so in some frame. */
static const struct frame *make_frame(size_t n)
{
	if (n == 0 || n == 17 || n == 34)
		lay_out(n == 17 ? 2 : 1);
	frame.totals = n == FRAMES - 1;
	frame.start_ns = SECOND + (frame.totals ? 0 : n * PERIOD_NS) + (n == 21);
	frame.end_ns = SECOND + (n + 1) * PERIOD_NS;
	frame.unix_ns = frame.end_ns + WALL_OFFSET_NS + (n > 25 ? SECOND : 0);
	frame.lost = n % 10 == 4 ? n : 0;
	frame.flags = n > 30 ? PCMON_SAMPLE_SLOWED : 0;
	for (size_t r = 0; r < frame.row_count; r++)
		fill_row(frame.rows[r], n);
	return &frame;
}

static struct recorder *open_recorder(void)
{
	struct recorder *recorder;

	cr_assert_eq(recorder_open(path, true, &info, &recorder), 0);
	return recorder;
}

static void close_and_load(struct recorder *recorder)
{
	FILE *stream;

	cr_assert_eq(recorder_close(recorder), 0);
	stream = fopen(path, "r");
	file.length = 0;
	for (int byte; (byte = getc(stream)) != EOF;)
		text_char(&file, (char)byte);
	fclose(stream);
}

/* Records all the frames, and fills @ends with the offset in the file at which each one ends. */
static void record_all(size_t ends[FRAMES])
{
	struct recorder *recorder = open_recorder();

	for (size_t n = 0; n < FRAMES; n++) {
		cr_assert_eq(recorder_take(recorder, make_frame(n)), 0);
		if (ends) {
			cr_assert_eq(recorder_flush(recorder), 0);
			ends[n] = recorder_counts(recorder)->bytes;
		}
	}
	close_and_load(recorder);
}

/* Renders the frame with both writers, and appends their text. */
static void render(struct writer writers[2], struct text *text, const struct frame *shown)
{
	for (size_t i = 0; i < 2; i++) {
		writers[i].format = i ? &json_format : &csv_format;
		writer_render(&writers[i], shown);
		text_bytes(text, writers[i].text.data, writers[i].text.length);
	}
}

static struct text render_range(size_t first, size_t end)
{
	struct writer writers[2] = { 0 };
	struct text text = { 0 };

	for (size_t n = 0; n < end; n++)
		if (make_frame(n) && n >= first)
			render(writers, &text, &frame);
	writer_release(&writers[0]);
	writer_release(&writers[1]);
	return text;
}

struct outcome {
	int status;
	size_t frames;
	bool cut_short;
};

static struct outcome read_frames(struct recording *recording, struct text *text)
{
	struct writer writers[2] = { 0 };
	struct outcome outcome = { 0 };
	const struct frame *read;

	for (; !(outcome.status = recording_next(recording, &read)) && read; outcome.frames++)
		render(writers, text, read);
	outcome.cut_short = recording_is_cut_short(recording);
	writer_release(&writers[0]);
	writer_release(&writers[1]);
	return outcome;
}

/* Reads a recording from memory. Unless @expected is NULL, the output must be a prefix of it. */
static struct outcome read_bytes(char *bytes, size_t length, const struct text *expected)
{
	struct outcome outcome = { 0 };
	struct recording *recording;
	struct text text = { 0 };

	outcome.status = recording_open_stream(fmemopen(bytes, length, "r"), "test", &recording);
	if (!outcome.status)
		outcome = read_frames(recording, &text);
	if (expected && text.length &&
	    (text.length > expected->length || memcmp(text.data, expected->data, text.length) != 0))
		cr_assert_fail("read:\n%s", text_string(&text));
	recording_close(recording);
	text_free(&text);
	return outcome;
}

static void expect_frames(size_t first, size_t end)
{
	struct text expected = render_range(first, end);
	struct outcome outcome = read_bytes(file.data, file.length, &expected);

	cr_assert(!outcome.status && !outcome.cut_short);
	cr_assert_eq(outcome.frames, end - first);
	text_free(&expected);
}

static void mend_checks(char *bytes, size_t length)
{
	checksum_chunks(checksum(0, bytes, SIGNATURE_SIZE), bytes + SIGNATURE_SIZE,
			length - SIGNATURE_SIZE);
}

Test(recording, the_checksum_is_crc32c)
{
	static const char bytes[] = "123456789 and enough for each length of tail";

	cr_assert_eq(checksum(0, bytes, 9), 0xe3069283);
	for (size_t i = 0; i < sizeof(bytes); i++)
		cr_assert_eq(checksum(checksum(0, bytes, i), bytes + i, sizeof(bytes) - i),
			     checksum_portable(0, bytes, sizeof(bytes)));
}

Test(recording, gives_the_rows_that_watch_prints_on_each_pass)
{
	struct text expected = render_range(0, FRAMES), text = { 0 };
	struct recording *recording;

	record_all(NULL);
	cr_assert_eq(recording_open(path, &recording), 0);
	for (int pass = 0; pass < 2; pass++) {
		struct outcome outcome = read_frames(recording, &text);

		cr_assert(!outcome.status && !outcome.cut_short);
		cr_assert_str_eq(text_string(&text), text_string(&expected));
		text.length = 0;
		cr_assert_eq(recording_rewind(recording), 0);
	}
	recording_close(recording);
	text_free(&text);
	text_free(&expected);
}

Test(recording, describes_the_machine_in_printable_text)
{
	const struct recording_node *found;
	struct recording *recording;
	const struct frame *read;
	size_t count;

	record_all(NULL);
	cr_assert_eq(recording_open(path, &recording), 0);
	cr_assert_str_eq(recording_info(recording)->machine, "Test");
	cr_assert_str_eq(recording_info(recording)->host, "evil\\x1b[2J\\x9b");
	cr_assert_str_eq(recording_info(recording)->kernel, "");
	cr_assert_eq(recording_info(recording)->interval_ns, PERIOD_NS);
	cr_assert_eq(recording_info(recording)->wall_offset_ns, WALL_OFFSET_NS);
	cr_assert_eq(recording_next(recording, &read), 0);
	cr_assert_str_eq(read->fields[2].heading, "Of\nlink");
	cr_assert_eq(read->rows[1]->parent, read->rows[0]);
	found = recording_nodes(recording, &count);
	cr_assert_eq(count, ARRAY_SIZE(nodes));
	cr_assert(found[1].node.parent_id == 1 && found[1].node.link_width == 16);
	cr_assert_str_eq(found[2].device.address, "ffff:01:00.0");
	recording_close(recording);
}

Test(recording, cut_at_any_byte_it_opens_up_to_the_last_whole_sample)
{
	struct text expected = render_range(0, FRAMES);
	size_t ends[FRAMES], whole = 0;

	record_all(ends);
	for (size_t length = 1; length < file.length; length++) {
		struct outcome outcome = read_bytes(file.data, length, &expected);

		whole += whole < FRAMES && ends[whole] == length;
		cr_assert(!outcome.status && outcome.cut_short && outcome.frames == whole, "at %zu",
			  length);
	}
	text_free(&expected);
}

Test(recording, a_tail_of_zeros_is_a_cut)
{
	struct text expected = render_range(0, FRAMES);
	size_t ends[FRAMES], whole = FRAMES;

	record_all(ends);
	for (size_t kept = file.length - 1; kept >= SIGNATURE_SIZE; kept--) {
		struct outcome outcome;

		if (!file.data[kept])
			continue;
		file.data[kept] = 0;
		while (whole && ends[whole - 1] > kept)
			whole--;
		outcome = read_bytes(file.data, file.length, &expected);
		cr_assert(!outcome.status && outcome.cut_short && outcome.frames == whole, "at %zu",
			  kept);
	}
	text_free(&expected);
}

Test(recording, a_flipped_bit_is_an_error_and_no_wrong_number)
{
	struct text expected = render_range(0, FRAMES);
	size_t ends[FRAMES];

	record_all(ends);
	for (size_t at = 0; at < file.length; at++) {
		char bit = (char)(1 << at % 8);
		struct outcome outcome;

		file.data[at] = (char)(file.data[at] ^ bit);
		outcome = read_bytes(file.data, file.length, &expected);
		file.data[at] = (char)(file.data[at] ^ bit);
		/*
		 * A closing chunk with a damaged length looks the same as one that was cut short.
		 */
		cr_assert(outcome.status || (at >= ends[FRAMES - 1] && outcome.cut_short), "at %zu",
			  at);
	}
	text_free(&expected);
}

Test(recording, a_missing_sample_is_an_error)
{
	struct outcome outcome;
	size_t ends[FRAMES];

	record_all(ends);
	memmove(file.data + ends[1], file.data + ends[2], file.length - ends[2]);
	outcome = read_bytes(file.data, file.length - (ends[2] - ends[1]), NULL);
	cr_assert(outcome.status && outcome.frames == 2);
}

/* The sanitizers are the real test here. The count shows that inputs get past the checksums. */
Test(recording, any_payload_with_a_good_check_is_safe)
{
	size_t refused = 0, accepted = 0;

	record_all(NULL);
	for (size_t chunk = SIGNATURE_SIZE; chunk < file.length;
	     chunk += chunk_size(file.data + chunk)) {
		size_t end = chunk + chunk_size(file.data + chunk);

		for (size_t at = chunk + HEAD_SIZE; at < end - CRC_SIZE; at++) {
			file.data[at] = (char)~file.data[at];
			mend_checks(file.data, file.length);
			*(read_bytes(file.data, file.length, NULL).status ? &refused : &accepted) +=
				1;
			file.data[at] = (char)~file.data[at];
		}
	}
	cr_assert(refused > 100 && accepted > 100);
}

Test(recording, skips_unknown_chunks_and_refuses_another_major_version)
{
	static const char unknown[] = { 'z', 3, 0, 0, 'a', 'b', 'c', 0, 0, 0, 0 };
	size_t ends[FRAMES];

	record_all(ends);
	text_extend(&file, sizeof(unknown));
	memmove(file.data + ends[1] + sizeof(unknown), file.data + ends[1],
		file.length - sizeof(unknown) - ends[1]);
	memcpy(file.data + ends[1], unknown, sizeof(unknown));
	store16(file.data + MAGIC_SIZE + 2, FORMAT_MINOR + 1);
	mend_checks(file.data, file.length);
	expect_frames(0, FRAMES);

	store16(file.data + MAGIC_SIZE, FORMAT_MAJOR + 1);
	mend_checks(file.data, file.length);
	cr_assert(read_bytes(file.data, file.length, NULL).status);
}

Test(recording, skips_what_a_later_version_appends_to_any_chunk)
{
	struct text grown = { 0 };

	record_all(NULL);
	text_bytes(&grown, file.data, SIGNATURE_SIZE);
	for (size_t at = SIGNATURE_SIZE; at < file.length; at += chunk_size(file.data + at)) {
		size_t size = chunk_size(file.data + at) - HEAD_SIZE - CRC_SIZE;

		store32(text_extend(&grown, HEAD_SIZE), chunk_head(file.data[at], size + 4));
		text_bytes(&grown, file.data + at + HEAD_SIZE, size);
		text_add(&grown, "more");
		store32(text_extend(&grown, CRC_SIZE), 0);
	}
	text_free(&file);
	file = grown;
	mend_checks(file.data, file.length);
	expect_frames(0, FRAMES);
}

Test(recording, an_unknown_status_is_unavailable_and_an_unknown_flag_is_ignored)
{
	struct recorder *recorder = open_recorder();
	struct recording *recording;
	const struct frame *read;

	make_frame(0);
	frame.rows[1]->cells[0].value.status = PCMON_STATUS_UNAVAILABLE + 1;
	frame.rows[1]->flags = ROW_UNMAPPED | (ROW_ALL_FLAGS + 1);
	cr_assert_eq(recorder_take(recorder, &frame), 0);
	close_and_load(recorder);

	cr_assert_eq(recording_open(path, &recording), 0);
	cr_assert(!recording_next(recording, &read) && read);
	cr_assert_eq(read->rows[1]->cells[0].value.status, PCMON_STATUS_UNAVAILABLE);
	cr_assert(isnan(read->rows[1]->cells[0].value.value));
	cr_assert_eq(read->rows[1]->flags, ROW_UNMAPPED);
	recording_close(recording);
}

/* Holds frames in memory up to frame @fired, as for a trigger, and then records 3 more. */
static struct recorder_counts record_around(size_t fired, size_t most_bytes)
{
	struct recorder *recorder = open_recorder();
	struct recorder_counts counts;

	recorder_hold(recorder, most_bytes);
	for (size_t n = 0; n <= fired + 3; n++) {
		cr_assert_eq(recorder_take(recorder, make_frame(n)), 0);
		cr_assert_eq(!recorder_counts(recorder)->bytes, n <= fired);
		if (n == fired)
			cr_assert_eq(recorder_fire(recorder, frame.end_ns), 0);
	}
	counts = *recorder_counts(recorder);
	close_and_load(recorder);
	return counts;
}

Test(recording, keeps_exactly_the_history_whenever_it_is_released)
{
	for (size_t fired = 0; fired + 4 < FRAMES; fired++) {
		struct recorder_counts counts = record_around(fired, SIZE_MAX);
		size_t first = fired < 10 ? 0 : fired - 9, lost = 0;

		for (size_t n = 0; n <= fired + 3; n++)
			lost += make_frame(n)->lost * (n >= first);
		expect_frames(first, fired + 4);
		cr_assert(counts.samples == fired + 4 - first && counts.lost == lost);
		cr_assert(!counts.shortened &&
			  counts.start_ns / PERIOD_NS == SECOND / PERIOD_NS + first);
	}
}

Test(recording, tells_when_the_bound_shortens_the_history)
{
	struct recorder_counts counts = record_around(30, 400);

	cr_assert(counts.shortened && counts.samples > 4 && counts.samples < 13);
	expect_frames(34 - counts.samples, 34);
	cr_assert_eq(record_around(30, 1).samples, 4);
	expect_frames(30, 34);
}

static void render_kept(struct text *text, struct writer writers[2], const bool *kept)
{
	for (size_t n = 0; n < FRAMES; n++)
		if (make_frame(n) && kept[n])
			render(writers, text, &frame);
}

/*
 * Fires at two frames, records 2 more after each, and waits in vain for a third firing. The file
 * must have each frame of both windows once, and the totals.
 */
static void check_two_firings(size_t first, size_t second)
{
	struct recorder *recorder = open_recorder();
	struct writer writers[2] = { 0 };
	struct text expected = { 0 }, read = { 0 };
	struct recording *recording;
	const struct firings *firings;
	bool kept[FRAMES];
	size_t count = 0;

	cr_assert_eq(recorder_hold(recorder, SIZE_MAX), 0);
	for (size_t n = 0; n < FRAMES; n++) {
		kept[n] =
			(n + 9 >= first && n <= first + 2) || (n + 9 >= second && n <= second + 2);
		count += kept[n];
		if (make_frame(n)->totals)
			recorder_give_up(recorder);
		cr_assert_eq(recorder_take(recorder, &frame), 0);
		if (n == first || n == second)
			cr_assert_eq(recorder_fire(recorder, frame.end_ns), 0);
		if (n == second + 2 || (n == first + 2 && n < second))
			cr_assert_eq(recorder_hold(recorder, SIZE_MAX), 0);
	}
	cr_assert_eq(recorder_counts(recorder)->samples, count);
	cr_assert_eq((recorder_counts(recorder)->skipped_ns + 1) / PERIOD_NS,
		     second > first + 12 ? second - first - 12 : 0);
	cr_assert_eq(recorder_close(recorder), 0);

	kept[FRAMES - 1] = true;
	render_kept(&expected, writers, kept);
	cr_assert_eq(recording_open(path, &recording), 0);
	cr_assert_eq(read_frames(recording, &read).status, 0);
	cr_assert_str_eq(text_string(&read), text_string(&expected), "%zu, %zu", first, second);
	cr_assert_eq(recording_rewind(recording), 0);
	cr_assert_eq(read_frames(recording, &read).frames, count + 1);
	firings = recording_firings(recording);
	cr_assert_eq(firings->count, 2);
	cr_assert_eq(firings->times_ns[0], SECOND + (first + 1) * PERIOD_NS);
	cr_assert_eq(firings->times_ns[1], SECOND + (second + 1) * PERIOD_NS);
	recording_close(recording);
	writer_release(&writers[0]);
	writer_release(&writers[1]);
	text_free(&expected);
	text_free(&read);
}

Test(recording, keeps_each_sample_around_two_firings_once)
{
	for (size_t first = 0; first + 4 < FRAMES; first += 3)
		for (size_t second = first + 1; second + 3 < FRAMES; second++)
			check_two_firings(first, second);
}

Test(recording, leaves_all_as_it_was_until_there_is_a_frame)
{
	struct recorder *recorder;
	size_t length;

	record_all(NULL);
	length = file.length;
	cr_assert_eq(recorder_open(path, false, &info, &recorder), EXIT_FAILURE);
	close_and_load(open_recorder());
	cr_assert_eq(file.length, length);
	unlink(path);
	cr_assert_eq(recorder_close(open_recorder()), 0);
	cr_assert_neq(access(path, F_OK), 0);
}
