// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a report as a Perfetto trace of track events, with times on CLOCK_MONOTONIC.
 *
 * Each row is a group of tracks. Each series has a counter track for its values, a track of slices
 * for its bursts, and one for the times in which it was not exact. The enums below are the field
 * numbers and values of Perfetto's messages, as defined in its protos/perfetto/trace.
 */
#include "firings.h"
#include "output.h"
#include "perfetto.h"
#include "protobuf.h"
#include "summary.h"
#include "util/memory.h"

enum {
	TRACE_PACKET = 1
};
enum {
	PACKET_CLOCK_SNAPSHOT = 6,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_CLOCK_ID = 58,
	PACKET_TRACK_DESCRIPTOR = 60,
};
enum {
	SEQUENCE_STATE_CLEARED = 1
};
enum {
	SNAPSHOT_CLOCKS = 1,
	SNAPSHOT_PRIMARY_CLOCK = 2
};
enum {
	READING_CLOCK_ID = 1,
	READING_TIMESTAMP = 2
};
enum {
	BUILTIN_REALTIME = 1,
	BUILTIN_MONOTONIC = 3
};
enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8
};
enum {
	COUNTER_UNIT_NAME = 6
};
enum {
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_NAME = 23,
	EVENT_DOUBLE_VALUE = 44,
};
enum event_type {
	SLICE_BEGIN = 1,
	SLICE_END = 2,
	INSTANT = 3,
	COUNTER = 4
};
enum {
	ANNOTATION_DOUBLE = 5,
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10
};

/* Both numbers are far from the small ones that other producers use, so traces can be merged. */
#define SEQUENCE 0x3c70
#define FIRST_UUID UINT64_C(0xc700000)

enum {
	ROOT_TRACK = FIRST_UUID,
	RECORDING_TRACK,
	LOSS_TRACK,
	SERIES_TRACKS
};
/* The tracks of one series. A row's group track takes its UUID from the row's first series. */
enum track_kind {
	GROUP_TRACK,
	VALUE_TRACK,
	BURST_TRACK,
	STATUS_TRACK,
	TRACK_KINDS
};

/**
 * struct progress - what has been written of one series so far
 * @value: Its counter's latest value, or NaN if there is none.
 * @status: Its current status. Unless that is exact, a slice is open on its status track.
 * @end_ns: The time that it has reached, or 0 before its first sample.
 * @described: Which of its tracks have a descriptor.
 */
struct progress {
	double value;
	enum pcmon_status status;
	uint64_t end_ns;
	bool described[TRACK_KINDS];
};

/**
 * struct trace - the state while a trace is written
 * @stats: The recording's statistics.
 * @output: Where the trace goes.
 * @text: The buffer of @output.
 * @progress: The progress of each series, by its id.
 * @series_count: How many those are.
 * @packet: What proto_begin() returned for the open packet.
 * @payload: The same for the message inside that packet.
 */
struct trace {
	struct stats *stats;
	struct output *output;
	struct text *text;
	struct progress *progress;
	size_t series_count;
	size_t packet, payload;
};

static void begin_packet(struct trace *trace)
{
	trace->packet = proto_begin(trace->text, TRACE_PACKET);
	proto_unsigned(trace->text, PACKET_SEQUENCE_ID, SEQUENCE);
}

static inline void end_packet(struct trace *trace)
{
	proto_end(trace->text, trace->payload);
	proto_end(trace->text, trace->packet);
}

static void add_clock(struct text *text, unsigned int clock, uint64_t ns)
{
	size_t start = proto_begin(text, SNAPSHOT_CLOCKS);

	proto_unsigned(text, READING_CLOCK_ID, clock);
	proto_unsigned(text, READING_TIMESTAMP, ns);
	proto_end(text, start);
}

static void add_clocks(struct trace *trace)
{
	begin_packet(trace);
	proto_unsigned(trace->text, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
	trace->payload = proto_begin(trace->text, PACKET_CLOCK_SNAPSHOT);
	add_clock(trace->text, BUILTIN_MONOTONIC, trace->stats->start_ns);
	add_clock(trace->text, BUILTIN_REALTIME, trace->stats->start_unix_ns);
	proto_unsigned(trace->text, SNAPSHOT_PRIMARY_CLOCK, BUILTIN_MONOTONIC);
	end_packet(trace);
}

/* Adds a track's descriptor. If @unit is not NULL, the track is a counter in that unit. */
static void add_track(struct trace *trace, uint64_t uuid, uint64_t parent, const char *name,
		      const char *unit)
{
	struct text *text = trace->text;

	begin_packet(trace);
	trace->payload = proto_begin(text, PACKET_TRACK_DESCRIPTOR);
	proto_unsigned(text, TRACK_UUID, uuid);
	if (parent)
		proto_unsigned(text, TRACK_PARENT, parent);
	proto_string(text, TRACK_NAME, name);
	if (unit) {
		size_t counter = proto_begin(text, TRACK_COUNTER);

		proto_string(text, COUNTER_UNIT_NAME, unit);
		proto_end(text, counter);
	}
	end_packet(trace);
}

static uint64_t uuid_of(const struct series *series, enum track_kind kind)
{
	return SERIES_TRACKS + series->id * TRACK_KINDS + kind;
}

static void describe_track(struct trace *trace, const struct series *series, enum track_kind kind)
{
	static const char *const suffixes[] = {
		[VALUE_TRACK] = "",
		[BURST_TRACK] = " bursts",
		[STATUS_TRACK] = " status",
	};
	const struct row_stats *row_stats = series->row_stats;
	uint64_t group = uuid_of(row_stats->series, GROUP_TRACK);
	bool *grouped = &trace->progress[row_stats->series->id].described[GROUP_TRACK];
	char *name;

	if (!*grouped) {
		name = format_string("%s%s%s", row_stats->label, *row_stats->devices ? ": " : "",
				     row_stats->devices);
		add_track(trace, group, ROOT_TRACK, name, NULL);
		free(name);
	}
	*grouped = trace->progress[series->id].described[kind] = true;
	name = format_string("%s%s%s", series->metric->name, suffixes[kind],
			     series->unverified ? " (unverified)" : "");
	add_track(trace, uuid_of(series, kind), group, name,
		  kind == VALUE_TRACK ? series->metric->unit : NULL);
	free(name);
}

/* Returns a track's UUID. A track is described when it is first used, so that none is empty. */
static inline uint64_t use_track(struct trace *trace, const struct series *series,
				 enum track_kind kind)
{
	if (!trace->progress[series->id].described[kind])
		describe_track(trace, series, kind);
	return uuid_of(series, kind);
}

static void begin_event(struct trace *trace, uint64_t track, enum event_type type, uint64_t ns)
{
	struct text *text = trace->text;

	begin_packet(trace);
	proto_unsigned(text, PACKET_TIMESTAMP, ns);
	proto_unsigned(text, PACKET_CLOCK_ID, BUILTIN_MONOTONIC);
	trace->payload = proto_begin(text, PACKET_TRACK_EVENT);
	proto_unsigned(text, EVENT_TYPE, type);
	proto_unsigned(text, EVENT_TRACK, track);
}

/* Adds an annotation to the open event. Its value is @words, or @number if @words is NULL. */
static void annotate(struct trace *trace, const char *name, const char *words, double number)
{
	size_t start = proto_begin(trace->text, EVENT_ANNOTATION);

	proto_string(trace->text, ANNOTATION_NAME, name);
	if (words)
		proto_string(trace->text, ANNOTATION_STRING, words);
	else
		proto_double(trace->text, ANNOTATION_DOUBLE, number);
	proto_end(trace->text, start);
}

/* Starts a slice. The caller may add annotations, and must then call end_packet(). */
static void begin_slice(struct trace *trace, uint64_t track, const char *name, uint64_t ns)
{
	begin_event(trace, track, SLICE_BEGIN, ns);
	proto_string(trace->text, EVENT_NAME, name);
}

static void end_slice(struct trace *trace, uint64_t track, uint64_t ns)
{
	begin_event(trace, track, SLICE_END, ns);
	end_packet(trace);
}

static void add_recording(struct trace *trace)
{
	const struct stats *stats = trace->stats;
	struct firings firings = reported_firings(stats);
	struct sheet facts = summary_facts(stats);

	add_track(trace, ROOT_TRACK, 0, "pcmon", NULL);
	add_track(trace, RECORDING_TRACK, ROOT_TRACK, "recording", NULL);
	if (stats->lost)
		add_track(trace, LOSS_TRACK, ROOT_TRACK, "lost samples", NULL);
	begin_slice(trace, RECORDING_TRACK, "recording", stats->start_ns);
	for (size_t i = 0; i < facts.count; i += 2)
		annotate(trace, facts.cells[i], facts.cells[i + 1], 0);
	end_packet(trace);
	for (size_t i = 0; i < firings.count; i++) {
		begin_event(trace, RECORDING_TRACK, INSTANT, firings.times_ns[i]);
		proto_string(trace->text, EVENT_NAME, "trigger");
		end_packet(trace);
	}
	end_slice(trace, RECORDING_TRACK, stats->end_ns);
	sheet_release(&facts);
}

/*
 * Changes the series' status at the time that it has reached. Each run of samples with the same
 * status gets a slice, unless that status is exact.
 */
static void change_status(struct trace *trace, const struct series *series,
			  enum pcmon_status status)
{
	struct progress *progress = &trace->progress[series->id];
	uint64_t track;

	if (progress->status == status)
		return;
	track = use_track(trace, series, STATUS_TRACK);
	if (progress->status != PCMON_STATUS_EXACT)
		end_slice(trace, track, progress->end_ns);
	progress->status = status;
	if (status == PCMON_STATUS_EXACT)
		return;
	begin_slice(trace, track, pcmon_status_name(status), progress->end_ns);
	if (series->reasons[status])
		annotate(trace, "reason", series->reasons[status], 0);
	end_packet(trace);
}

/* Advances a series to @ns. If that skips time, the row was missing then, and is unavailable. */
static inline void advance_to(struct trace *trace, const struct series *series, uint64_t ns)
{
	struct progress *progress = &trace->progress[series->id];

	if (progress->end_ns && progress->end_ns < ns)
		change_status(trace, series, PCMON_STATUS_UNAVAILABLE);
	progress->end_ns = ns;
}

/*
 * Adds one sample of a series. Perfetto shows a counter's value from its timestamp onwards, so the
 * timestamp is the sample's start. A value that has not changed is left out.
 */
static void add_value(struct trace *trace, const struct series *series,
		      const struct pcmon_value *value, const struct frame *frame)
{
	struct progress *progress = &trace->progress[series->id];
	enum pcmon_status status = status_of(value);

	advance_to(trace, series, frame->start_ns);
	change_status(trace, series, status);
	progress->end_ns = frame->end_ns;
	if (!is_usable(status) || value->value == progress->value)
		return;
	progress->value = value->value;
	begin_event(trace, use_track(trace, series, VALUE_TRACK), COUNTER, frame->start_ns);
	proto_double(trace->text, EVENT_DOUBLE_VALUE, value->value);
	end_packet(trace);
}

static int add_sample(void *context, const struct frame *frame)
{
	struct trace *trace = context;
	const struct stats *stats = trace->stats;

	if (frame->lost) {
		begin_slice(trace, LOSS_TRACK, "lost", frame->start_ns);
		annotate(trace, "samples", NULL, (double)frame->lost);
		end_packet(trace);
		end_slice(trace, LOSS_TRACK, frame->end_ns);
	}
	for (size_t i = 0; i < stats->cell_count; i++) {
		const struct pcmon_value *value = bound_value(&stats->cells[i], frame);
		const struct series *series = stats->cells[i].series;

		if (series->row_stats->included &&
		    (series->visibility == SERIES_LISTED || series->visibility == SERIES_UNKNOWN))
			add_value(trace, series, value, frame);
	}
	return output_drain(trace->output);
}

static int add_burst(void *context, const struct series *series, const struct burst *burst)
{
	struct trace *trace = context;
	uint64_t track = use_track(trace, series, BURST_TRACK);

	begin_slice(trace, track, burst->estimated ? "burst (estimated)" : "burst",
		    burst->start_ns);
	annotate(trace, "peak", NULL, burst->peak);
	if (series->metric->amount_unit)
		annotate(trace, "amount", NULL, burst->amount);
	end_packet(trace);
	end_slice(trace, track, burst->end_ns);
	return output_drain(trace->output);
}

static void end_all_series(struct trace *trace)
{
	const struct stats *stats = trace->stats;

	for (size_t id = 0; id < trace->series_count; id++) {
		const struct series *series =
			&stats->rows[id / stats->metric_count]->series[id % stats->metric_count];

		advance_to(trace, series, stats->end_ns);
		change_status(trace, series, PCMON_STATUS_EXACT);
	}
}

int report_perfetto(struct stats *stats, struct output *output)
{
	struct trace trace = {
		.stats = stats,
		.output = output,
		.text = &output->text,
		.series_count = stats->row_count * stats->metric_count,
	};
	int status;

	trace.progress = allocate(trace.series_count, sizeof(struct progress));
	for (size_t id = 0; id < trace.series_count; id++)
		trace.progress[id].value = NAN;
	add_clocks(&trace);
	add_recording(&trace);
	status = stats_scan(stats, add_sample, &trace);
	end_all_series(&trace);
	if (!status)
		status = bursts_find(stats, add_burst, &trace);
	free(trace.progress);
	return status;
}
