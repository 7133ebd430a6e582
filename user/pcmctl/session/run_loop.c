// SPDX-License-Identifier: GPL-2.0-only
/*
 * The loop that waits for samples and signals. When a wrapped command ends, the loop requests one
 * last sample, and hands the consumer the totals up to that sample.
 */
#include <errno.h>
#include <poll.h>
#include <sys/stat.h>

#include "rows.h"
#include "run_loop.h"
#include "util/message.h"
#include "util/process.h"

struct run {
	const struct run_loop_options *options;
	const struct consumer *consumer;
	struct session *session;
	struct pollfd waits[3];
	uint64_t delivered;
	bool ending; /* the last sample has been requested */
	int command_status;
};

enum {
	WAIT_SESSION,
	WAIT_SIGNAL,
	WAIT_OUTPUT,
};

static int request_last_sample(struct run *run)
{
	run->ending = true;
	return session_request_sample(run->session);
}

/* Waits for a sample, a signal, or the closing of the output pipe. */
static int wait_for_event(struct run *run)
{
	struct stat output;
	int ready;

	if (session_buffered(run->session))
		return 0;
	ready = poll(run->waits, ARRAY_SIZE(run->waits), -1);
	if (ready < 0)
		return errno == EINTR ? 0 : fail("cannot wait for a sample: %s", strerror(errno));
	if (run->waits[WAIT_OUTPUT].revents) {
		if (!fstat(run->waits[WAIT_OUTPUT].fd, &output) && S_ISFIFO(output.st_mode))
			return STATUS_DONE;
		run->waits[WAIT_OUTPUT].fd = -1;
	}
	if (!run->waits[WAIT_SIGNAL].revents)
		return 0;
	signals_acknowledge();
	return child_reap(false, &run->command_status) ? request_last_sample(run) : 0;
}

/* Hands the consumer the rates or the totals of a sample. Returns STATUS_DONE after the last. */
static int deliver(struct run *run, const struct pcmon_sample *sample)
{
	const struct run_loop_options *options = run->options;
	const struct consumer *consumer = run->consumer;
	bool count_reached = options->count && run->delivered == options->count;
	const struct frame *rates = session_frame(run->session, false);
	int status = 0;

	/*
	 * A requested sample is shorter than the interval. Its rates go only to a consumer that
	 * must miss nothing.
	 */
	if ((options->interval_given || !options->command) && !count_reached &&
	    (!sample->requested || consumer->wants_last_sample)) {
		status = consumer->take(consumer->context, rates);
		count_reached = ++run->delivered == options->count;
		if (status == STATUS_NEEDS_LAST_SAMPLE)
			status = run->ending ? 0 : request_last_sample(run);
	}
	if (!status && sample->requested && options->command)
		status = consumer->take(consumer->context, session_frame(run->session, true));
	if (!status && (sample->requested || (count_reached && !options->command)))
		return STATUS_DONE;
	return status;
}

static int follow_session(struct run *run)
{
	int status = 0;

	while (!status) {
		const struct pcmon_sample *sample = NULL;

		/* Going on to a last sample also gets those that are still queued. */
		if (signals_want_stop() && !run->ending)
			status = run->consumer->wants_last_sample ? request_last_sample(run) :
								    STATUS_DONE;
		if (!status)
			status = wait_for_event(run);
		if (!status)
			status = session_read(run->session, &sample);
		if (!status && sample)
			status = deliver(run, sample);
	}
	return status == STATUS_DONE ? 0 : status;
}

int run_loop(const struct run_loop_options *options, const struct consumer *consumer)
{
	struct run run = {
		.options = options,
		.consumer = consumer,
		.waits = { [WAIT_SESSION] = { .events = POLLIN },
			   [WAIT_SIGNAL] = { .events = POLLIN },
			   [WAIT_OUTPUT] = { .fd = consumer->output_fd } },
	};
	int status = signals_catch(&run.waits[WAIT_SIGNAL].fd);

	if (status)
		return status;
	status = session_prepare(&options->session, &run.session);
	if (!status && consumer->check)
		status = consumer->check(consumer->context, &session_rows(run.session)->frame);
	if (!status)
		status = session_start(run.session);
	if (!status && options->command)
		status = child_start(options->command);
	if (!status && consumer->begin)
		status = consumer->begin(consumer->context);
	if (!status) {
		run.waits[WAIT_SESSION].fd = session_fd(run.session);
		status = follow_session(&run);
	}
	session_close(run.session);
	/* If counting failed or ended early, let the command finish its work. */
	child_reap(true, &run.command_status);
	return status ? status : run.command_status;
}
