// SPDX-License-Identifier: GPL-2.0-only
/* A Perfetto trace of track events on CLOCK_MONOTONIC. The numbers are from protos/perfetto/trace. */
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

/* Both are far from the small numbers of other producers, so that traces can be merged. */
#define SEQUENCE 0x3c70
#define FIRST_UUID UINT64_C(0xc700000)

enum {
	ROOT_TRACK = FIRST_UUID,
	RECORDING_TRACK,
	LOSS_TRACK,
	SERIES_TRACKS
};
/* A row's group takes the number from its first series. */
enum track_kind {
	GROUP_TRACK,
	VALUE_TRACK,
	BURST_TRACK,
	STATUS_TRACK,
	TRACK_KINDS
};

/* What the trace last said of a series. */
struct trail {
	double value; /* NaN if nothing */
	enum pcmon_status status;
	uint64_t end_ns;
	bool described[TRACK_KINDS];
};

struct trace {
	struct stats *stats;
	struct output *output;
	struct text *text;
	struct trail *trails; /* by id */
	size_t trail_count;
	size_t packet, payload; /* the messages that are open */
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

/* With a @unit, it is a counter's. */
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

static void describe(struct trace *trace, const struct series *series, enum track_kind kind)
{
	static const char *const suffixes[] = { "", "", " bursts", " status" };
	const struct row_stats *row_stats = series->row_stats;
	uint64_t group = uuid_of(row_stats->series, GROUP_TRACK);
	bool *grouped = &trace->trails[row_stats->series->id].described[GROUP_TRACK];
	char *name;

	if (!*grouped) {
		name = format_string("%s%s%s", row_stats->label, *row_stats->devices ? ": " : "",
				     row_stats->devices);
		add_track(trace, group, ROOT_TRACK, name, NULL);
		free(name);
	}
	*grouped = trace->trails[series->id].described[kind] = true;
	name = format_string("%s%s%s", series->metric->name, suffixes[kind],
			     series->unverified ? " (unverified)" : "");
	add_track(trace, uuid_of(series, kind), group, name,
		  kind == VALUE_TRACK ? series->metric->unit : NULL);
	free(name);
}

/* A track is described when it is first used, so none is empty. */
static inline uint64_t use_track(struct trace *trace, const struct series *series,
				 enum track_kind kind)
{
	if (!trace->trails[series->id].described[kind])
		describe(trace, series, kind);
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

/* The value is @words, or @number for NULL. */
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

/* Leaves the packet open, for annotations. */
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
	const struct recording_info *info = recording_info(stats->recording);
	struct sheet facts = summary_facts(stats);

	add_track(trace, ROOT_TRACK, 0, "pcmon", NULL);
	add_track(trace, RECORDING_TRACK, ROOT_TRACK, "recording", NULL);
	if (stats->lost)
		add_track(trace, LOSS_TRACK, ROOT_TRACK, "lost samples", NULL);
	begin_slice(trace, RECORDING_TRACK, "recording", stats->start_ns);
	for (size_t i = 0; i < facts.count; i += 2)
		annotate(trace, facts.cells[i], facts.cells[i + 1], 0);
	end_packet(trace);
	if (info->trigger_ns >= stats->start_ns && info->trigger_ns <= stats->end_ns) {
		begin_event(trace, RECORDING_TRACK, INSTANT, info->trigger_ns);
		proto_string(trace->text, EVENT_NAME, "trigger");
		end_packet(trace);
	}
	end_slice(trace, RECORDING_TRACK, stats->end_ns);
	sheet_release(&facts);
}

/* From where the trail ends, a slice lies over every run of samples that are not exact. */
static void change_status(struct trace *trace, const struct series *series,
			  enum pcmon_status status)
{
	struct trail *trail = &trace->trails[series->id];
	uint64_t track;

	if (trail->status == status)
		return;
	track = use_track(trace, series, STATUS_TRACK);
	if (trail->status != PCMON_STATUS_EXACT)
		end_slice(trace, track, trail->end_ns);
	trail->status = status;
	if (status == PCMON_STATUS_EXACT)
		return;
	begin_slice(trace, track, pcmon_status_name(status), trail->end_ns);
	if (series->reasons[status])
		annotate(trace, "reason", series->reasons[status], 0);
	end_packet(trace);
}

/* Time in which the row was not in the recording is unavailable. */
static inline void catch_up(struct trace *trace, const struct series *series, uint64_t ns)
{
	struct trail *trail = &trace->trails[series->id];

	if (trail->end_ns && trail->end_ns < ns)
		change_status(trace, series, PCMON_STATUS_UNAVAILABLE);
	trail->end_ns = ns;
}

/* A counter holds a value from its timestamp on, so that is the sample's start. */
static void add_value(struct trace *trace, const struct series *series,
		      const struct pcmon_value *value, const struct frame *frame)
{
	struct trail *trail = &trace->trails[series->id];
	enum pcmon_status status = status_of(value);

	catch_up(trace, series, frame->start_ns);
	change_status(trace, series, status);
	trail->end_ns = frame->end_ns;
	if (!is_usable(status) || value->value == trail->value)
		return;
	trail->value = value->value;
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

static void end_trails(struct trace *trace)
{
	const struct stats *stats = trace->stats;

	for (size_t id = 0; id < trace->trail_count; id++) {
		const struct series *series =
			&stats->rows[id / stats->metric_count]->series[id % stats->metric_count];

		catch_up(trace, series, stats->end_ns);
		change_status(trace, series, PCMON_STATUS_EXACT);
	}
}

int report_perfetto(struct stats *stats, struct output *output)
{
	struct trace trace = { stats, output, &output->text,
			       .trail_count = stats->row_count * stats->metric_count };
	int status;

	trace.trails = allocate(trace.trail_count, sizeof(struct trail));
	for (size_t id = 0; id < trace.trail_count; id++)
		trace.trails[id].value = NAN;
	add_clocks(&trace);
	add_recording(&trace);
	status = stats_scan(stats, add_sample, &trace);
	end_trails(&trace);
	status = status ?: bursts_find(stats, add_burst, &trace);
	free(trace.trails);
	return status;
}
