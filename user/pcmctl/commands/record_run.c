// SPDX-License-Identifier: GPL-2.0-only
/* Chooses which frames go into the recording, and tells the user how it is going. */
#include <inttypes.h>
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

struct session {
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
	return isatty(STDERR_FILENO) && !options->engine.command && !terminal_is_dumb();
}

/* The cursor stays at the start of the line, so that any message overwrites it. */
static void show_progress(struct session *session, uint64_t now_ns)
{
	const struct recorder_tally *tally = recorder_tally(session->recorder);
	double seconds = (double)(now_ns - session->start_ns) / NS_PER_S;

	session->line.length = 0;
	text_quantity(&session->line, (double)tally->bytes, "B");
	if (session->phase == PHASE_WAITING)
		fprintf(stderr, ERASE_LINE "waiting for the trigger: %.1f s\r", seconds);
	else
		fprintf(stderr,
			ERASE_LINE "recording: %.1f s, %" PRIu64 " samples, %" PRIu64 " lost, %s\r",
			seconds, tally->samples, tally->lost, text_string(&session->line));
	session->progress_shown = true;
	session->progress_ns = now_ns + PROGRESS_NS;
}

static void erase_progress(struct session *session)
{
	if (session->progress_shown)
		fputs(ERASE_LINE, stderr);
	session->progress_shown = false;
}

static int bind_trigger(void *context, const struct frame *frame)
{
	struct session *session = context;

	return trigger_bind(&session->trigger, frame->fields, frame->field_count);
}

static int begin(struct session *session, const struct frame *frame)
{
	const struct record_options *options = session->options;
	uint64_t slack_ns = options->engine.feed.interval_ns / 2; /* for the timer's jitter */
	int status;

	session->start_ns = frame->start_ns;
	session->stop_ns = NEVER;
	if (options->duration_ns)
		session->stop_ns =
			frame->start_ns +
			(options->duration_ns > slack_ns ? options->duration_ns - slack_ns : 0);
	session->progress_ns = wants_progress(options) ? 0 : NEVER;
	if (!options->trigger_text) {
		session->phase = PHASE_RECORDING;
		return 0;
	}
	status = trigger_check_rows(&session->trigger, frame);
	if (!status) {
		session->phase = PHASE_WAITING;
		recorder_hold(session->recorder, options->history_bytes);
	}
	return status;
}

static int fire(struct session *session, const struct frame *frame, const struct row *row)
{
	const struct field *field = &frame->fields[session->trigger.field];
	double value = row->cells[session->trigger.field].value.value;

	session->line.length = 0;
	if (field_is_ratio(field))
		text_printf(&session->line, "%.1f%%", 100 * value);
	else
		text_quantity(&session->line, value, field->rate_unit);
	erase_progress(session);
	note("the trigger fired after %.6f s: %s was %s on %s",
	     (double)(frame->end_ns - session->start_ns) / NS_PER_S, field->name,
	     text_string(&session->line), row->name);
	session->fired = true;
	session->phase = PHASE_RECORDING;
	session->stop_ns = frame->end_ns + session->options->after_ns;
	return recorder_release(session->recorder, frame->end_ns);
}

static __attribute__((noinline)) int take_with_care(struct session *session,
						    const struct frame *frame)
{
	int status = session->phase == PHASE_STARTING ? begin(session, frame) : 0;

	if (status || (session->phase == PHASE_OVER && !frame->totals))
		return status;
	status = recorder_take(session->recorder, frame);
	if (status || frame->totals)
		return status;
	if (session->phase == PHASE_WAITING) {
		const struct row *row = trigger_test(&session->trigger, frame);

		if (row && fire(session, frame, row))
			return EXIT_FAILURE;
	}
	if (frame->end_ns >= session->stop_ns) {
		session->phase = PHASE_OVER;
		return session->options->engine.command ? recorder_flush(session->recorder) :
							  STATUS_DONE;
	}
	if (frame->end_ns >= session->progress_ns)
		show_progress(session, frame->end_ns);
	if (session->phase == PHASE_RECORDING)
		session->routine_until_ns = session->stop_ns < session->progress_ns ?
						    session->stop_ns :
						    session->progress_ns;
	return 0;
}

static int take(void *context, const struct frame *frame)
{
	struct session *session = context;

	if (frame->end_ns < session->routine_until_ns)
		return recorder_take(session->recorder, frame);
	return take_with_care(session, frame);
}

static void tell_outcome(struct session *session, const struct recorder_tally *tally)
{
	const struct record_options *options = session->options;
	struct text *line = &session->line;

	if (options->trigger_text && !session->fired)
		note("the trigger never fired, so the file has only the last samples of the wait");
	if (tally->shortened)
		note("the history is shorter than --before asks, since it filled its memory; raise --history");
	line->length = 0;
	if (tally->samples) {
		text_add(line, " over ");
		text_duration(line, tally->end_ns - tally->start_ns);
		text_add(line, ", one every ");
		text_duration(line, (tally->end_ns - tally->start_ns) / tally->samples);
		text_add(line, " (asked: ");
		text_duration(line, options->engine.feed.interval_ns);
		text_char(line, ')');
	}
	note("recorded %" PRIu64 " sample%s%s, %" PRIu64 " lost, in '%s'", tally->samples,
	     tally->samples == 1 ? "" : "s", text_string(line), tally->lost, options->output);
}

static int follow(struct session *session)
{
	const struct consumer consumer = {
		.check = session->options->trigger_text ? bind_trigger : NULL,
		.take = take,
		.context = session,
		.output_fd = -1,
	};
	int status = engine_run(&session->options->engine, &consumer);
	const struct recorder_tally tally = *recorder_tally(session->recorder);

	erase_progress(session);
	if (recorder_close(session->recorder))
		return EXIT_FAILURE;
	if (session->phase != PHASE_STARTING)
		tell_outcome(session, &tally);
	else if (!status)
		return fail("stopped before the first sample, so nothing was written");
	return status;
}

int record_run(const struct record_options *options)
{
	struct session session = { .options = options, .trigger = options->trigger };
	struct utsname system = { 0 };
	char cpu_id[64];
	struct recording_info info = {
		.version = PCMON_VERSION,
		.cpu_id = cpu_id,
		.host = system.nodename,
		.kernel = system.release,
		.views = options->engine.feed.views,
		.trigger = options->trigger_text,
		.interval_ns = options->engine.feed.interval_ns,
		.before_ns = options->trigger_text ? options->before_ns : 0,
		.after_ns = options->trigger_text ? options->after_ns : 0,
	};
	struct cpu_id cpu;
	int status;

	uname(&system);
	cpu_id_read(&cpu, PROC_CPUINFO);
	snprintf(cpu_id, sizeof(cpu_id), "%s-%u-%X-%X", cpu.vendor, cpu.family, cpu.model,
		 cpu.stepping);
	status = recorder_open(options->output, options->force, &info, &session.recorder) ?:
			 follow(&session);
	trigger_release(&session.trigger);
	text_free(&session.line);
	return status;
}
