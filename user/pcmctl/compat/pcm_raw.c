// SPDX-License-Identifier: GPL-2.0-only
/* Emulates PCM's pcm-raw from the raw view. This has its flags, and pcm_raw_layout.c its output. */
#include <stdio.h>
#include <unistd.h>

#include "events/options.h"
#include "events/words.h"
#include "host/boxes.h"
#include "options.h"
#include "pcm_raw_layout.h"
#include "pcm_raw_topology.h"
#include "program.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/message.h"
#include "views/raw.h"

#define EDP_INTERVAL_NS (200 * NS_PER_MS)
/* PCM's folder of files that say which bits each field of Intel's lists goes to. */
#define DECLARATIONS "PMURegisterDeclarations"

static struct {
	struct event_options options;
	struct event_selection selection;
	struct pcm_event *events;
	struct raw_view raw;
	const char *cores;
	struct text preamble; /* what goes before the first sample */
} state;

/* Prints the events of Intel's lists for -?. As in PCM, having no lists is not a failure. */
static int describe_events(struct perfmon *perfmon)
{
	struct text text = { 0 };

	if (!perfmon_load(perfmon, PERFMON_EXPERIMENTAL, &text)) {
		if (perfmon->folder)
			return fail_events(&text);
		note("%s", text_string(&text));
		text.length = 0;
	}
	for (size_t i = 0; i < perfmon->event_count; i++) {
		text_printf(&text, "%s\nBriefDescription : ", perfmon->events[i].name);
		json_quote(&text, perfmon->events[i].description);
		text_add(&text, "\nPublicDescription : ");
		json_quote(&text, perfmon->events[i].details);
		text_add(&text, "\n\n");
	}
	fputs(text_string(&text), stdout);
	text_free(&text);
	return 0;
}

static void note_encodings(const struct event_selection *selection)
{
	struct text text = { 0 };

	for (size_t i = 0; i < selection->count; i++) {
		const struct choice *choice = &selection->choices[i];

		for (size_t k = 0; !choice->why_uncounted && k < choice->event_count; k++) {
			text.length = 0;
			event_add_encoding(&text, &choice->events[k]);
			note("%s is %s", choice->label, text_string(&text));
		}
	}
	text_free(&text);
}

/* Tells of each input that would make PCM do more than this program does. */
static void note_differences(const struct pcm_run *run, const struct perfmon *perfmon)
{
	char *declarations = format_string("%s/" DECLARATIONS, perfmon->folder ?: ".");

	if (perfmon->event_count && access(declarations, F_OK) == 0)
		note("%s is not read; -v shows each event's encoding", declarations);
	free(declarations);
	if (run->flags & RAW_RTM_ABORT)
		note("-force-rtm-abort-mode is left to Linux, which sets that mode when it needs the counter");
}

/* As in PCM, the topology goes to stderr, or to the file of -out. */
static int start_edp(struct pcm_run *run)
{
	struct cpus cpus = { 0 };
	int status = cpus_read(&cpus, SYSFS_DEVICES);

	if (!run->loop.interval_given)
		run->loop.session.interval_ns = EDP_INTERVAL_NS;
	if (!status && !(run->flags & PCM_SILENT))
		pcm_raw_add_topology(&state.preamble, &cpus, SYSFS_DEVICES);
	if (!(run->flags & RAW_OUT)) {
		fputs(text_string(&state.preamble), stderr);
		state.preamble.length = 0;
	}
	cpus_release(&cpus);
	return status;
}

/*
 * As in PCM, an event has no cells if the machine has none of its boxes, such as links with only one
 * socket. This also reports the boxes' other events without cells, and returns how many have some.
 */
static size_t skip_absent_boxes(struct event_selection *selection)
{
	struct pcmon_topology *topology = NULL;
	size_t left = selection->count;

	for (size_t i = 0; i < selection->count; i++) {
		struct choice *choice = &selection->choices[i];
		const struct unit *unit = choice->events[0].unit;

		if (unit == &core_unit)
			continue;
		topology = topology ?: fetch_boxes();
		if (!topology)
			break;
		if (!choice->why_uncounted && !has_box(topology, unit->name))
			choice->why_uncounted = format_string("no %s box was found", unit->name);
		if (!choice->why_uncounted)
			continue;
		note("%s has no cells: %s", choice->label, choice->why_uncounted);
		left--;
	}
	pcmon_topology_free(topology);
	return left;
}

static int arrange_events(struct pcm_run *run, struct event_selection *selection)
{
	struct core_counters core = core_counters_here();

	if (!skip_absent_boxes(selection))
		return fail("none of the events can be counted on this machine");
	state.events = pcm_raw_split_groups(selection, &core);
	for (size_t i = 1; i < selection->count; i++)
		if (state.events[i].part > state.events[i - 1].part)
			note("a group does not fit the counters, so a new one starts at %s",
			     selection->choices[i].label);
	return pcm_raw_layout_open(run, state.events, selection->count, state.cores);
}

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue UNUSED)
{
	struct event_selection *selection = &state.selection;
	int status;

	state.options.like_pcm = true;
	state.options.folder_flag = "-ep";
	if (!state.options.folder && access(PERFMON_MAPFILE, F_OK) == 0)
		state.options.folder = ".";
	status = selection_open(selection, &state.options);
	if (status)
		return status;
	if (run->flags & PCM_LIST)
		return describe_events(&selection->perfmon);
	if (!state.options.argument_count)
		return fail_usage("name an event with -e, or a file of them with -el");
	status = arrange_events(run, selection);
	if (!status && (run->flags & RAW_EDP))
		status = start_edp(run);
	if (status)
		return status;
	if (run->flags & RAW_VERBOSE)
		note_encodings(selection);
	note_differences(run, &selection->perfmon);
	perfmon_release(&selection->perfmon);
	raw_view_make(&state.raw, selection, false);
	run->loop.session.runtime_view = &state.raw.view;
	return 0;
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	if (!run->writer.frames)
		text_add(text, text_string(&state.preamble));
	pcm_raw_render(run, frame, text);
}

static void release(void)
{
	text_free(&state.preamble);
	pcm_raw_layout_release();
	free(state.events);
	raw_view_release(&state.raw);
	selection_release(&state.selection);
	event_options_release(&state.options);
}

static int take_event(struct pcm_run *run UNUSED, const char *value)
{
	event_options_add(&state.options, value, false);
	return 0;
}

static int take_list(struct pcm_run *run UNUSED, const char *value)
{
	event_options_add(&state.options, value, true);
	return 0;
}

static int take_folder(struct pcm_run *run UNUSED, const char *value)
{
	state.options.folder = value;
	return 0;
}

static int take_cores(struct pcm_run *run UNUSED, const char *list)
{
	state.cores = list;
	return pcm_check_cores(list, false);
}

static const struct pcm_flag flags[] = {
	{ .name = "e", .take = take_event },
	{ .name = "el", .take = take_list },
	{ .name = "ep", .take = take_folder },
	{ .name = "?", .sets = PCM_LIST },
	{ .name = "yc", .take = take_cores },
	{ .name = "-yescores", .take = take_cores },
	{ .name = "pid", .take = pcm_take_process },
	{ .name = "tr", .sets = RAW_TRANSPOSED },
	{ .name = "ext", .sets = RAW_EXTENDED },
	{ .name = "single-header", .sets = RAW_SINGLE_HEADER },
	{ .name = "s", .sets = RAW_SEPARATED },
	{ .name = "edp", .sets = RAW_EDP | RAW_TRANSPOSED | RAW_SEPARATED },
	{ .name = "tab", .sets = RAW_TABS },
	{ .name = "l", .sets = RAW_LOCALE | RAW_TABS },
	{ .name = "json", .sets = RAW_JSON | RAW_TRANSPOSED },
	{ .name = "json=", .sets = RAW_JSON | RAW_TRANSPOSED, .take = pcm_take_file },
	{ .name = "out", .sets = RAW_OUT, .take = pcm_take_file },
	{ .name = "v", .sets = RAW_VERBOSE },
	{ .name = "force-rtm-abort-mode", .sets = RAW_RTM_ABORT },
	/* These change nothing: no counter needs a reset, and each sample is written at once. */
	{ .name = "r" },
	{ .name = "reset" },
	{ .name = "-reset" },
	{ .name = "f" },
	{ 0 },
};

const struct pcm_program pcm_raw_program = {
	.name = "pcm-raw",
	.summary = "any events' counts on each CPU and box",
	.help = "  -e EVENT          count this event: a name, or UNIT/config=N[,config1=N][,name=LABEL]/.\n"
		"                    It may be repeated\n"
		"  -el FILE          read events from FILE, one on each line, with ';' after each group\n"
		"  -ep DIR           Intel's event lists (default: the current folder if it has " PERFMON_MAPFILE
		",\n"
		"                    or else $" PERFMON_VARIABLE ")\n"
		"  -?                describe the events of those lists\n"
		"  -yc, --yescores LIST\n"
		"                    show only these CPUs, as in 0,2,5\n"
		"  -pid PID          count the cores' events for this process only; the boxes count everything\n"
		"  -tr               print a line for each event; this is implied if there are several groups\n"
		"  -ext              with -tr, add two lines of header, and a column for every CPU and box\n"
		"  -single-header    with -ext, print the header as one line\n"
		"  -s                with -tr, print a line of '-' between groups, and of '=' after a sample\n"
		"  -edp              print the CPUs' topology, and then as with -tr -s, by default every 0.2 s\n"
		"  -tab              separate the cells with tabs (default: commas)\n"
		"  -l                use tabs, and group the digits as the locale says\n"
		"  -json, -json=FILE write a JSON object for each event and sample to stdout, or to FILE\n"
		"  -out FILE         write to this file (default: stdout)\n"
		"  -v                print each event's encoding on stderr\n"
		"  -r, -reset, --reset, -f, -force-rtm-abort-mode\n"
		"                    these are accepted, and change nothing\n\n"
		"Counts are per interval, which is 1 s by default. The count of a multiplexed event is scaled to\n"
		"the whole interval. A file's group is split where it does not fit the counters.\n",
	.flags = flags,
	.default_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = render,
	.release = release,
};
