// SPDX-License-Identifier: GPL-2.0-only
/* Writes a report's text to its file, and converts a recording to the formats of formats/. */
#include <errno.h>

#include "formats/writer.h"
#include "output.h"
#include "util/message.h"

/* A closed pipe, as in 'pcmctl report | head', ends the report without an error. */
static int fail_to_write(FILE *file)
{
	int status =
		errno == EPIPE ? STATUS_DONE : fail("cannot write the report: %s", strerror(errno));

	if (file)
		clearerr(file);
	return status;
}

static int open_file(struct output *output)
{
	output->file = output->path ? fopen(output->path, "we") : stdout;
	if (!output->file)
		return fail("cannot write to '%s': %s", output->path, strerror(errno));
	setvbuf(output->file, NULL, _IONBF, 0);
	return 0;
}

int output_flush(struct output *output)
{
	size_t length = output->text.length;

	if (!output->file && open_file(output))
		return EXIT_FAILURE;
	output->text.length = 0;
	if (length && fwrite(output->text.data, length, 1, output->file) != 1)
		return fail_to_write(output->file);
	return 0;
}

int output_close(struct output *output, int status)
{
	if (!status)
		status = output_flush(output);
	text_free(&output->text);
	if (output->file && output->file != stdout && fclose(output->file) && !status)
		return fail_to_write(NULL);
	return status;
}

struct copy {
	struct writer writer;
	struct output *output;
};

static int copy_frame(void *context, const struct frame *frame)
{
	struct copy *copy = context;

	writer_render(&copy->writer, frame);
	text_bytes(&copy->output->text, copy->writer.text.data, copy->writer.text.length);
	return output_drain(copy->output);
}

int report_rows(struct stats *stats, const struct format *format, struct output *output)
{
	struct copy copy = { .writer.format = format, .output = output };
	int status =
		span_read(stats->recording, &stats->window, &stats->origin_ns, copy_frame, &copy);

	stats->cut_short = recording_is_cut_short(stats->recording);
	if (!status && !copy.writer.frames)
		status = stats_fail_empty(stats);
	writer_release(&copy.writer);
	return status;
}
