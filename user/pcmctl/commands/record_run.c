// SPDX-License-Identifier: GPL-2.0-only
/* Chooses which frames go into the recording, and tells the user how it is going. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "host/cpus.h"
#include "record_run.h"
#include "recording/info.h"
#include "recording/recorder.h"
#include "util/message.h"
#include "util/numbers.h"
#include "util/program.h"

#define PROGRESS_NS (250 * NS_PER_MS)
#define NEVER UINT64_MAX
#define ERASE_LINE "\033[K"

enum phase {
	PHASE_STARTING,
	PHASE_WAITING, /* for the trigger */
	PHASE_RECORDING,
	PHASE_OVER, /* but for a command's totals */
};

struct recording_run {
	struct recorder *recorder;
	uint64_t routine_until_ns; /* a frame that ends before this needs only to be recorded */
	const struct record_options *options;
	struct trigger trigger;
	enum phase phase;
	bool fired, progress_shown;
	uint64_t start_ns, stop_ns, progress_ns;
	struct text line;
};

/* A command's output would run into the line. */
static bool wants_progress(const struct record_options *options)
{
	return isatty(STDERR_FILENO) && !options->loop.command && !terminal_is_dumb();
}

/* The cursor stays at the start of the line, so that any message overwrites it. */
static void show_progress(struct recording_run *recording_run, uint64_t now_ns)
{
	const struct recorder_counts *counts = recorder_counts(recording_run->recorder);
	double seconds = (double)(now_ns - recording_run->start_ns) / NS_PER_S;

	recording_run->line.length = 0;
	text_quantity(&recording_run->line, (double)counts->bytes, "B");
	if (recording_run->phase == PHASE_WAITING)
		fprintf(stderr, ERASE_LINE "waiting for the trigger: %.1f s\r", seconds);
	else
		fprintf(stderr,
			ERASE_LINE "recording: %.1f s, %" PRIu64 " samples, %" PRIu64 " lost, %s\r",
			seconds, counts->samples, counts->lost, text_string(&recording_run->line));
	recording_run->progress_shown = true;
	recording_run->progress_ns = now_ns + PROGRESS_NS;
}

static void erase_progress(struct recording_run *recording_run)
{
	if (recording_run->progress_shown)
		fputs(ERASE_LINE, stderr);
	recording_run->progress_shown = false;
}

static int bind_trigger(void *context, const struct frame *frame)
{
	struct recording_run *recording_run = context;

	return trigger_bind(&recording_run->trigger, frame->fields, frame->field_count);
}

static int begin(struct recording_run *recording_run, const struct frame *frame)
{
	const struct record_options *options = recording_run->options;
	uint64_t slack_ns = options->loop.session.interval_ns / 2; /* for the timer's jitter */
	int status;

	recording_run->start_ns = frame->start_ns;
	recording_run->stop_ns = NEVER;
	if (options->duration_ns)
		recording_run->stop_ns =
			frame->start_ns +
			(options->duration_ns > slack_ns ? options->duration_ns - slack_ns : 0);
	recording_run->progress_ns = wants_progress(options) ? 0 : NEVER;
	if (!options->trigger_text) {
		recording_run->phase = PHASE_RECORDING;
		return 0;
	}
	status = trigger_check_rows(&recording_run->trigger, frame);
	if (!status) {
		recording_run->phase = PHASE_WAITING;
		recorder_hold(recording_run->recorder, options->history_bytes);
	}
	return status;
}

static int fire(struct recording_run *recording_run, const struct frame *frame,
		const struct row *row)
{
	const struct field *field = &frame->fields[recording_run->trigger.field];
	double value = row->cells[recording_run->trigger.field].value.value;

	recording_run->line.length = 0;
	if (field_is_ratio(field))
		text_printf(&recording_run->line, "%.1f%%", 100 * value);
	else
		text_quantity(&recording_run->line, value, field->rate_unit);
	erase_progress(recording_run);
	note("the trigger fired after %.6f s: %s was %s on %s",
	     (double)(frame->end_ns - recording_run->start_ns) / NS_PER_S, field->name,
	     text_string(&recording_run->line), row->name);
	recording_run->fired = true;
	recording_run->phase = PHASE_RECORDING;
	recording_run->stop_ns = frame->end_ns + recording_run->options->after_ns;
	return recorder_release(recording_run->recorder, frame->end_ns);
}

static __attribute__((noinline)) int take_with_care(struct recording_run *recording_run,
						    const struct frame *frame)
{
	int status = recording_run->phase == PHASE_STARTING ? begin(recording_run, frame) : 0;

	if (status || (recording_run->phase == PHASE_OVER && !frame->totals))
		return status;
	status = recorder_take(recording_run->recorder, frame);
	if (status || frame->totals)
		return status;
	if (recording_run->phase == PHASE_WAITING) {
		const struct row *row = trigger_test(&recording_run->trigger, frame);

		if (row && fire(recording_run, frame, row))
			return EXIT_FAILURE;
	}
	if (frame->end_ns >= recording_run->stop_ns) {
		recording_run->phase = PHASE_OVER;
		return recording_run->options->loop.command ?
			       recorder_flush(recording_run->recorder) :
			       STATUS_DONE;
	}
	if (frame->end_ns >= recording_run->progress_ns)
		show_progress(recording_run, frame->end_ns);
	if (recording_run->phase == PHASE_RECORDING)
		recording_run->routine_until_ns =
			recording_run->stop_ns < recording_run->progress_ns ?
				recording_run->stop_ns :
				recording_run->progress_ns;
	return 0;
}

static int take(void *context, const struct frame *frame)
{
	struct recording_run *recording_run = context;

	if (frame->end_ns < recording_run->routine_until_ns)
		return recorder_take(recording_run->recorder, frame);
	return take_with_care(recording_run, frame);
}

static void tell_outcome(struct recording_run *recording_run, const struct recorder_counts *counts)
{
	const struct record_options *options = recording_run->options;
	struct text *line = &recording_run->line;

	if (options->trigger_text && !recording_run->fired)
		note("the trigger never fired, so the file has only the last samples of the wait");
	if (counts->shortened)
		note("the history is shorter than --before asks, since it filled its memory; raise --history");
	line->length = 0;
	if (counts->samples) {
		text_add(line, " over ");
		text_duration(line, counts->end_ns - counts->start_ns);
		text_add(line, ", one every ");
		text_duration(line, (counts->end_ns - counts->start_ns) / counts->samples);
		text_add(line, " (asked: ");
		text_duration(line, options->loop.session.interval_ns);
		text_char(line, ')');
	}
	note("recorded %" PRIu64 " sample%s%s, %" PRIu64 " lost, in '%s'", counts->samples,
	     counts->samples == 1 ? "" : "s", text_string(line), counts->lost, options->output);
}

static int follow(struct recording_run *recording_run)
{
	const struct consumer consumer = {
		.check = recording_run->options->trigger_text ? bind_trigger : NULL,
		.take = take,
		.context = recording_run,
		.output_fd = -1,
	};
	int status = run_loop(&recording_run->options->loop, &consumer);
	const struct recorder_counts counts = *recorder_counts(recording_run->recorder);

	erase_progress(recording_run);
	if (recorder_close(recording_run->recorder))
		return EXIT_FAILURE;
	if (recording_run->phase != PHASE_STARTING)
		tell_outcome(recording_run, &counts);
	else if (!status)
		return fail("stopped before the first sample, so nothing was written");
	return status;
}

int record_run(const struct record_options *options)
{
	struct recording_run recording_run = { .options = options, .trigger = options->trigger };
	struct utsname system = { 0 };
	char cpu_id[64];
	struct recording_info info = {
		.version = PCMON_VERSION,
		.cpu_id = cpu_id,
		.host = system.nodename,
		.kernel = system.release,
		.views = options->loop.session.views,
		.trigger = options->trigger_text,
		.interval_ns = options->loop.session.interval_ns,
		.before_ns = options->trigger_text ? options->before_ns : 0,
		.after_ns = options->trigger_text ? options->after_ns : 0,
	};
	struct cpu_id cpu;
	int status;

	uname(&system);
	cpu_id_read(&cpu, PROC_CPUINFO);
	snprintf(cpu_id, sizeof(cpu_id), "%s-%u-%X-%X", cpu.vendor, cpu.family, cpu.model,
		 cpu.stepping);
	status = recorder_open(options->output, options->force, &info, &recording_run.recorder) ?:
			 follow(&recording_run);
	trigger_release(&recording_run.trigger);
	text_free(&recording_run.line);
	return status;
}
