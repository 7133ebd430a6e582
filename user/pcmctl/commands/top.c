// SPDX-License-Identifier: GPL-2.0-only
/*
 * 'pcmctl top': its options and its event loop, which waits for samples, keys and signals. The
 * model and the drawing are in top/.
 */
#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "diagnose/live.h"
#include "session/run_loop.h"
#include "top/help.h"
#include "top/layout.h"
#include "top/notes.h"
#include "top/request.h"
#include "top/terminal.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/process.h"

/* After this long, a backlog of samples must wait for the screen and the keys. */
#define LONGEST_READING_NS (50 * NS_PER_MS)

enum {
	WAIT_SESSION,
	WAIT_SIGNAL,
	WAIT_KEYS,
	WAITS,
};

/**
 * struct top - the state of 'pcmctl top'
 * @options: What to count, and how often.
 * @session: The current session, or NULL before the first is opened.
 * @diagnosis: Finds the problems in the session's frames, or is NULL.
 * @selection: The nodes that the filter matched. They are kept from one session to the next.
 * @waits: The descriptors to poll, indexed by WAIT_SESSION and the rest.
 * @model: The figures on the screen, and their history.
 * @controls: What the user has chosen with the keys.
 * @canvas: The screen that is being drawn.
 * @interrupted: Samples were skipped, so the history has a gap before the next one.
 * @notice: A message to show until a key is pressed, or NULL.
 */
struct top {
	struct run_loop_options options;
	struct session *session;
	struct live_diagnosis *diagnosis;
	struct node_selection selection;
	struct pollfd waits[WAITS];
	struct top_model model;
	struct controls controls;
	struct canvas canvas;
	bool interrupted;
	const char *notice;
};

static void print_help(void)
{
	printf("Usage: pcmctl top [OPTIONS]\n\n"
	       "Shows the PCIe links live, the busiest first, with the IOTLB misses of their stacks and\n"
	       "each socket's DDIO hit ratios and memory bandwidth. Above them stand the problems that those\n"
	       "figures show; 'pcmctl diagnose' checks more, and gives the evidence.\n\n"
	       "Options:\n"
	       "  -i, --interval TIME   between samples, from 10ms: 0.5, 500ms, 2s (default 1s)\n" FILTER_OPTIONS_HELP
		       BACKEND_OPTION_HELP "  -h, --help            show this help\n\n"
	       "Keys:\n%s\n"
	       "Values are marked as ~ estimated, ! disturbed by another program, or ? unverified.\n"
	       "Set NO_COLOR for a screen without colour.\n",
	       top_keys_help);
}

static int take_option(void *context, int option, const char *value)
{
	struct run_loop_options *options = context;

	if (option != 'i')
		return run_loop_take_option(options, option, value);
	return take_time("--interval", value, TOP_MIN_INTERVAL_NS, ANY_TIME,
			 &options->session.interval_ns);
}

static int parse_arguments(struct top *top, int argc, char **argv)
{
	static const struct option options[] = {
		{ "interval", required_argument, NULL, 'i' },
		{ "socket", required_argument, NULL, 's' },
		{ "device", required_argument, NULL, 'd' },
		BACKEND_OPTION,
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.print_help = print_help,
	};
	int status = run_loop_parse(&top->options, &syntax, argc, argv, &top->options);

	if (!status && top->options.command)
		return fail_usage("top runs no command; 'pcmctl watch pcie -- COMMAND' does");
	return status;
}

/* A diagnosis needs unbroken samples, so it starts again after a pause or with a new session. */
static void restart_diagnosis(struct top *top)
{
	live_diagnosis_close(top->diagnosis);
	top->diagnosis = live_diagnosis_open(
		&(struct live_options){ .filter = &top->options.session.filter });
}

static void take_frame(struct top *top, const struct frame *frame)
{
	top_model_take(&top->model, frame);
	if (live_diagnosis_take(top->diagnosis, frame)) {
		findings_release(&top->model.findings);
		live_diagnosis_conclude(top->diagnosis, &top->model.findings);
	}
}

/*
 * Opens a session, in place of the current one if there is one. A subscription's interval is fixed,
 * so a new interval needs a new session.
 */
static int open_session(struct top *top)
{
	int status;

	if (top->session)
		session_close(top->session);
	top->options.session.interval_ns = top->controls.interval_ns;
	top->interrupted = true;
	restart_diagnosis(top);
	status = session_open(&top->options.session, &top->session);
	if (!status)
		top->waits[WAIT_SESSION].fd = session_fd(top->session);
	return status;
}

/* Reads the samples that have arrived. During a pause they are discarded, so that none queue up. */
static int read_samples(struct top *top)
{
	uint64_t deadline_ns = monotonic_ns() + LONGEST_READING_NS;

	do {
		const struct pcmon_sample *sample;
		int status = session_read(top->session, &sample);

		if (status || !sample)
			return status;
		if (top->controls.paused) {
			top->interrupted = true;
			continue;
		}
		if (top->interrupted || sample->lost)
			top_model_interrupt(&top->model);
		top->interrupted = false;
		take_frame(top, session_frame(top->session, false));
	} while (monotonic_ns() < deadline_ns);
	return 0;
}

static int read_keys(struct top *top)
{
	bool was_paused = top->controls.paused;
	int key;

	while (!top->controls.quit && (key = terminal_key()) != NO_KEY) {
		controls_press(&top->controls, key);
		top->notice = NULL;
	}
	if (top->waits[WAIT_KEYS].revents & (POLLHUP | POLLERR | POLLNVAL))
		top->controls.quit = true;
	if (top->controls.interval_ns != top->options.session.interval_ns)
		return open_session(top);
	if (was_paused && !top->controls.paused)
		restart_diagnosis(top);
	return 0;
}

static void draw(struct top *top)
{
	top->notice = notes_take() ?: top->notice;
	terminal_prepare(&top->canvas);
	layout_draw(&top->canvas, &top->model, &top->controls, top->notice);
	terminal_show(&top->canvas);
}

static int event_loop(struct top *top)
{
	int status = 0;

	while (!status && !top->controls.quit && !signals_want_stop()) {
		draw(top);
		status = terminal_poll(top->waits, WAITS, session_buffered(top->session));
		if (top->waits[WAIT_SIGNAL].revents)
			signals_acknowledge();
		if (!status)
			status = read_samples(top);
		if (!status)
			status = read_keys(top);
	}
	return status;
}

static void leave_screen(void)
{
	terminal_close();
	notes_release();
}

static int show(struct top *top)
{
	struct text view_names = { 0 }, metrics = { 0 };
	int status = top_request(&view_names, &metrics);

	top->options.session.views = text_string(&view_names);
	top->options.session.metrics = text_string(&metrics);
	top->options.session.yielding = true;
	top->options.session.selection = &top->selection;
	top->controls.interval_ns = top->options.session.interval_ns;
	/* Restores the terminal if something calls exit(), as a failed allocation does. */
	atexit(leave_screen);
	if (!status)
		status = signals_catch(&top->waits[WAIT_SIGNAL].fd);
	if (!status)
		status = notes_hold();
	if (!status)
		status = open_session(top);
	if (!status)
		status = terminal_open();
	if (!status)
		status = event_loop(top);
	leave_screen();
	if (top->session)
		session_close(top->session);
	live_diagnosis_close(top->diagnosis);
	node_selection_release(&top->selection);
	top_model_release(&top->model);
	canvas_release(&top->canvas);
	text_free(&view_names);
	text_free(&metrics);
	return status;
}

static int run(int argc, char **argv)
{
	struct top top = {
		.options.session.interval_ns = NS_PER_S,
		.waits = { [WAIT_SESSION] = { .events = POLLIN },
			   [WAIT_SIGNAL] = { .events = POLLIN },
			   [WAIT_KEYS] = { .fd = STDIN_FILENO, .events = POLLIN } },
	};
	int status = parse_arguments(&top, argc, argv);

	if (!status)
		status = terminal_check();
	if (!status)
		status = show(&top);
	filter_release(&top.options.session.filter);
	return status;
}

const struct command top_command = {
	.name = "top",
	.summary = "show the busiest PCIe links on a live screen",
	.run = run,
};
