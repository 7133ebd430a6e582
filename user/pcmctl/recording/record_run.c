// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs 'pcmctl record': passes frames to the recorder (recording/recorder.h), watches for the
 * trigger, stops when the time is up, and shows the progress.
 */
#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "host/cpus.h"
#include "gap_reason.h"
#include "record_run.h"
#include "info.h"
#include "model/host_watch.h"
#include "recorder.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/numbers.h"
#include "util/process.h"
#include "util/program.h"

#define PROGRESS_NS (250 * NS_PER_MS)
#define NEVER UINT64_MAX
/* A terminal is slow, so a trigger that fires very often is not announced each time. */
#define ANNOUNCED_FIRINGS 20
#define ERASE_LINE "\033[K"

enum phase {
	PHASE_STARTING,
	PHASE_WAITING, /* the trigger is awaited, so samples are held in memory */
	PHASE_RECORDING,
	PHASE_OVER, /* the time is up, but a command's totals are still to be recorded */
};

/**
 * struct recording_run - the state of one 'pcmctl record'
 * @recorder: Writes the file.
 * @fast_path_until_ns: A frame that ends before this time is just recorded, with no other check.
 * @options: What the user asked for.
 * @trigger: A copy of the options' trigger, which is bound to the frame's fields.
 * @phase: How far the run has got.
 * @firings: How often the trigger has fired.
 * @progress_shown: The progress line is on the screen.
 * @start_ns: When the first sample began.
 * @deadline_ns: The end of --duration, or NEVER.
 * @stop_ns: The phase ends with the first sample that reaches this time. It may be NEVER.
 * @progress_ns: When to redraw the progress line, or NEVER.
 * @host: Takes the snapshots.
 * @line: Scratch space for messages.
 */
struct recording_run {
	struct recorder *recorder;
	uint64_t fast_path_until_ns;
	const struct record_options *options;
	struct trigger trigger;
	enum phase phase;
	uint64_t firings;
	bool progress_shown;
	uint64_t start_ns, deadline_ns, stop_ns, progress_ns;
	struct host_watch host;
	struct text line;
};

/* The progress line is shown only on a terminal, and not if a command is printing there too. */
static bool wants_progress(const struct record_options *options)
{
	return isatty(STDERR_FILENO) && !options->loop.command && !terminal_is_dumb();
}

/* The cursor stays at the start of the line, so that any message overwrites it. */
static void show_progress(struct recording_run *run, uint64_t now_ns)
{
	const struct recorder_counts *counts = recorder_counts(run->recorder);
	double seconds = (double)(now_ns - run->start_ns) / NS_PER_S;

	run->line.length = 0;
	text_quantity(&run->line, (double)counts->bytes, "B");
	if (run->phase == PHASE_WAITING && run->firings)
		fprintf(stderr,
			ERASE_LINE "waiting for firing %" PRIu64 " of %" PRIu64 ": %.1f s\r",
			run->firings + 1, run->options->firings, seconds);
	else if (run->phase == PHASE_WAITING)
		fprintf(stderr, ERASE_LINE "waiting for the trigger: %.1f s\r", seconds);
	else
		fprintf(stderr,
			ERASE_LINE "recording: %.1f s, %" PRIu64 " samples, %" PRIu64 " lost, %s\r",
			seconds, counts->samples, counts->lost, text_string(&run->line));
	run->progress_shown = true;
	run->progress_ns = now_ns + PROGRESS_NS;
}

static void erase_progress(struct recording_run *run)
{
	if (run->progress_shown)
		fputs(ERASE_LINE, stderr);
	run->progress_shown = false;
}

static void record_snapshot(struct recording_run *run)
{
	struct snapshot snapshot = { 0 };

	host_watch_take(&run->host, &snapshot);
	recorder_take_snapshot(run->recorder, &snapshot);
	snapshot_release(&snapshot);
	if (run->options->loop.command)
		recorder_take_command(run->recorder, run->options->loop.command,
				      run->options->save_arguments, child_wait_status());
}

/* Reading sysfs would hold up the samples, so it is done only before and after the counting. */
static int prepare(void *context, const struct frame *frame)
{
	struct recording_run *run = context;
	int status = 0;

	if (run->options->trigger_text)
		status = trigger_bind(&run->trigger, frame->fields, frame->field_count);
	if (!status)
		record_snapshot(run);
	return status;
}

static int await_trigger(struct recording_run *run)
{
	run->phase = PHASE_WAITING;
	run->stop_ns = run->deadline_ns;
	return recorder_hold(run->recorder, run->options->history_bytes);
}

/* Whether the trigger may still fire: firings are left, and so is time. */
static bool wants_firing(const struct recording_run *run, uint64_t now_ns)
{
	return run->options->trigger_text && run->firings < run->options->firings &&
	       now_ns < run->deadline_ns;
}

/* Sets the deadlines and the phase, when the first frame arrives. */
static int begin(struct recording_run *run, const struct frame *frame)
{
	const struct record_options *options = run->options;
	/* allows for the timer's jitter */
	uint64_t slack_ns = options->loop.session.interval_ns / 2;
	int status;

	run->start_ns = frame->start_ns;
	run->deadline_ns = NEVER;
	if (options->duration_ns)
		run->deadline_ns =
			frame->start_ns +
			(options->duration_ns > slack_ns ? options->duration_ns - slack_ns : 0);
	run->progress_ns = wants_progress(options) ? 0 : NEVER;
	if (!options->trigger_text) {
		run->phase = PHASE_RECORDING;
		run->stop_ns = run->deadline_ns;
		return 0;
	}
	status = trigger_check_rows(&run->trigger, frame);
	return status ?: await_trigger(run);
}

static void announce_firing(struct recording_run *run, const struct frame *frame,
			    const struct row *row)
{
	const struct field *field = &frame->fields[run->trigger.field];
	double value = row->cells[run->trigger.field].value.value;

	run->line.length = 0;
	if (field_is_ratio(field))
		text_printf(&run->line, "%.1f%%", 100 * value);
	else
		text_quantity(&run->line, value, field->rate_unit);
	erase_progress(run);
	note("the trigger fired after %.6f s: %s was %s on %s",
	     (double)(frame->end_ns - run->start_ns) / NS_PER_S, field->name,
	     text_string(&run->line), row->name);
}

/*
 * Has the samples before the firing written to the file, and records for --after from now on. If an
 * earlier firing's samples are still being recorded, that just goes on for longer.
 */
static int on_trigger(struct recording_run *run, const struct frame *frame, const struct row *row)
{
	if (++run->firings <= ANNOUNCED_FIRINGS)
		announce_firing(run, frame, row);
	run->phase = PHASE_RECORDING;
	run->stop_ns = frame->end_ns + run->options->after_ns;
	return recorder_fire(run->recorder, frame->end_ns);
}

/* Whether the field belongs to stacks or their ports, and not to a socket's other boxes. */
static bool is_of_stacks(const struct frame *frame, size_t field)
{
	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->stack[0] && frame->rows[i]->cells[field].present)
			return true;
	return false;
}

/* Whether boxes that are read at a longer period, such as the cache slices, have no value yet. */
static bool awaits_slow_boxes(const struct frame *frame)
{
	for (size_t field = 0; field < frame->field_count; field++)
		for (size_t i = 0; i < frame->row_count; i++)
			if (frame->rows[i]->cells[field].present &&
			    is_gap(&frame->rows[i]->cells[field].value) &&
			    !is_of_stacks(frame, field))
				return true;
	return false;
}

/* Ends the recording with this frame, or with a last sample in which every box is read. */
static int stop(struct recording_run *run, const struct frame *frame)
{
	if (!run->options->loop.command && awaits_slow_boxes(frame))
		return STATUS_NEEDS_LAST_SAMPLE;
	run->phase = PHASE_OVER;
	return run->options->loop.command ? recorder_flush(run->recorder) : STATUS_DONE;
}

/*
 * Handles a frame that may start the run, fire the trigger, end the run or redraw the progress
 * line. It is not inlined, so that take() stays cheap when samples come every 20 us.
 */
static __attribute__((noinline)) int take_slow_path(struct recording_run *run,
						    const struct frame *frame)
{
	int status = run->phase == PHASE_STARTING ? begin(run, frame) : 0;

	if (status || (run->phase == PHASE_OVER && !frame->totals))
		return status;
	if (frame->totals)
		recorder_give_up(run->recorder);
	status = recorder_take(run->recorder, frame);
	if (status || frame->totals)
		return status;
	if (run->phase == PHASE_WAITING || wants_firing(run, frame->start_ns)) {
		const struct row *row = trigger_test(&run->trigger, frame);

		if (row && on_trigger(run, frame, row))
			return EXIT_FAILURE;
	}
	if (frame->end_ns >= run->stop_ns)
		return wants_firing(run, frame->end_ns) ? await_trigger(run) : stop(run, frame);
	if (frame->end_ns >= run->progress_ns)
		show_progress(run, frame->end_ns);
	if (run->phase == PHASE_RECORDING && !wants_firing(run, frame->end_ns))
		run->fast_path_until_ns =
			run->stop_ns < run->progress_ns ? run->stop_ns : run->progress_ns;
	return 0;
}

static int take(void *context, const struct frame *frame)
{
	struct recording_run *run = context;

	if (frame->end_ns < run->fast_path_until_ns)
		return recorder_take(run->recorder, frame);
	return take_slow_path(run, frame);
}

static void print_outcome(struct recording_run *run, const struct recorder_counts *counts)
{
	const struct record_options *options = run->options;
	uint64_t recorded_ns = counts->end_ns - counts->start_ns - counts->skipped_ns;
	struct text *line = &run->line;

	if (options->trigger_text && !run->firings)
		note("the trigger never fired, so the file has only the last samples of the wait");
	else if (options->firings > 1)
		note("the trigger fired %" PRIu64 " of %" PRIu64 " times", run->firings,
		     options->firings);
	if (counts->shortened)
		note("the history is shorter than --before asks, since it filled its memory; raise --history");
	line->length = 0;
	if (counts->samples) {
		text_add(line, " over ");
		text_duration(line, recorded_ns);
		text_add(line, ", one every ");
		text_duration(line, recorded_ns / counts->samples);
		text_add(line, " (asked: ");
		text_duration(line, options->loop.session.interval_ns);
		text_char(line, ')');
	}
	note("recorded %" PRIu64 " sample%s%s, %" PRIu64 " lost, in '%s'", counts->samples,
	     counts->samples == 1 ? "" : "s", text_string(line), counts->lost, options->output);
}

static int record_until_done(struct recording_run *run)
{
	const struct consumer consumer = {
		.check = prepare,
		.take = take,
		.context = run,
		.output_fd = -1,
		.wants_last_sample = true,
	};
	int status = run_loop(&run->options->loop, &consumer);
	struct recorder_counts counts;

	recorder_give_up(run->recorder);
	counts = *recorder_counts(run->recorder);
	erase_progress(run);
	if (run->phase != PHASE_STARTING)
		record_snapshot(run);
	if (recorder_close(run->recorder))
		return EXIT_FAILURE;
	if (run->phase != PHASE_STARTING)
		print_outcome(run, &counts);
	else if (!status)
		return fail("stopped before the first sample, so nothing was written");
	return status;
}

/* Returns the names of the recorded views, for the caller to free. */
static char *list_views(const struct session_options *session)
{
	const char *first = session->runtime_view ? session->runtime_view->name : "";

	return format_string("%s%s%s", first, *first && session->views ? "," : "",
			     session->views ?: "");
}

int record_run(const struct record_options *options)
{
	struct recording_run run = { .options = options,
				     .trigger = options->trigger,
				     .host.endpoints.sysfs = SYSFS_ROOT };
	struct utsname system = { 0 };
	char cpu_id[64], *view_names = list_views(&options->loop.session);
	struct recording_info info = {
		.version = PCMON_VERSION,
		.cpu_id = cpu_id,
		.host = system.nodename,
		.kernel = system.release,
		.views = view_names,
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
	status = recorder_open(options->output, options->force, &info, &run.recorder);
	if (!status)
		status = record_until_done(&run);
	host_watch_release(&run.host);
	trigger_release(&run.trigger);
	text_free(&run.line);
	free(view_names);
	return status;
}
