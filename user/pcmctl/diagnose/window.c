// SPDX-License-Identifier: GPL-2.0-only
/* Adds frames up into a window. See window.h. */
#include <math.h>

#include "model/device_metrics.h"
#include "util/memory.h"
#include "window.h"

/* Longer samples, or longer windows of the module's peaks, say nothing of bursts. */
#define LONGEST_PEAK_NS (20 * NS_PER_MS)
/* The module's time above a threshold is used only if that is near to FULL_SHARE. */
#define LEAST_THRESHOLD_SHARE 0.79

const struct figure_source figure_sources[FIGURES] = {
	[FIGURE_DMA] = { .view = "pcie", .metric = "inbound_write" },
	{ .view = "pcie", .metric = "inbound_read" },
	[FIGURE_LINK] = { .view = "pcie", .metric = "link_to_host" },
	{ .view = "pcie", .metric = "link_to_device" },
	[FIGURE_PEAK] = { .view = "pcie", .metric = "inbound_write_peak", .is_implied = true },
	{ .view = "pcie", .metric = "inbound_read_peak", .is_implied = true },
	[FIGURE_FULL] = { .view = "pcie", .metric = "inbound_write_above", .is_implied = true },
	{ .view = "pcie", .metric = "inbound_read_above", .is_implied = true },
	[FIGURE_OWN] = { .view = DEVICES_SECTION, .metric = METRIC_TO_HOST, .is_implied = true },
	{ .view = DEVICES_SECTION, .metric = METRIC_TO_DEVICE, .is_implied = true },
	[FIGURE_PEER_SOURCE] = { .view = "pcie",
				 .metric = "peer_source_write",
				 .is_implied = true },
	{ .view = "pcie", .metric = "peer_source_read", .is_implied = true },
	[FIGURE_PEER_TARGET] = { .view = "pcie",
				 .metric = "peer_target_write",
				 .is_implied = true },
	{ .view = "pcie", .metric = "peer_target_read", .is_implied = true },
	[FIGURE_CACHE] = { .view = "ddio", .metric = "ddio_write" },
	{ .view = "ddio", .metric = "ddio_read" },
	[FIGURE_HITS] = { .view = "ddio", .metric = "ddio_write_hit_ratio" },
	{ .view = "ddio", .metric = "ddio_read_hit_ratio" },
	[FIGURE_LOCAL] = { .view = "numa", .metric = "numa_write_local" },
	{ .view = "numa", .metric = "numa_read_local" },
	[FIGURE_REMOTE] = { .view = "numa", .metric = "numa_write_remote" },
	{ .view = "numa", .metric = "numa_read_remote" },
	[FIGURE_IOTLB_MISSES] = { .view = "iio", .metric = "iotlb_miss" },
	[FIGURE_IOTLB_RATIO] = { .view = "iio", .metric = "iotlb_miss_ratio" },
	[FIGURE_MEMORY] = { .view = "memory", .metric = "memory_total" },
	[FIGURE_MEMORY_SHARE] = { .view = "memory", .metric = "memory_utilisation" },
	[FIGURE_WRITE_LATENCY] = { .view = "latency", .metric = "write_latency" },
	[FIGURE_MEMORY_LATENCY] = { .view = "latency", .metric = "memory_latency" },
};

/* A device that a place lists. */
struct member {
	char address[24];
	bool is_own_row;
	const struct place *place;
};

static int scope_of(const struct row *row)
{
	static const enum pcmon_scope scopes[] = { PCMON_SCOPE_SOCKET, PCMON_SCOPE_STACK,
						   PCMON_SCOPE_PORT, PCMON_SCOPE_DEVICE };

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++)
		if (row_is(row, scopes[i]))
			return (int)scopes[i];
	return -1;
}

bool window_fits(const struct window *window, const struct frame *frame)
{
	if (!window->places || window->count != frame->row_count)
		return false;
	for (size_t i = 0; window->layout != frame->layout && i < frame->row_count; i++)
		if (strcmp(window->places[i].name, frame->rows[i]->name) != 0 ||
		    window->places[i].scope != scope_of(frame->rows[i]))
			return false;
	return true;
}

static void make_places(struct window *window, const struct frame *frame)
{
	free(window->places);
	window->count = frame->row_count;
	window->places = allocate(window->count, sizeof(*window->places));
	window->seconds = 0;
	for (size_t figure = 0; figure < FIGURES; figure++)
		window->fields[figure] = frame_find_field(frame, figure_sources[figure].metric);
	window->threshold_field = frame_find_field(frame, "threshold");
	for (size_t i = 0; i < window->count; i++) {
		const struct row *row = frame->rows[i];
		struct place *place = &window->places[i];

		place->scope = scope_of(row);
		place->socket = row->socket;
		memcpy(place->name, row->name, sizeof(place->name));
		/* Rows come depth first, so the parent is the previous row or one above that. */
		place->parent = i ? place - 1 : NULL;
		while (place->parent && frame->rows[place->parent - window->places] != row->parent)
			place->parent = place->parent->parent;
	}
}

static int compare_members(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return strcmp(a->address, b->address) ?: a->is_own_row - b->is_own_row;
}

static void list_members(struct window *window, const struct frame *frame)
{
	size_t count = 0;

	for (size_t i = 0; i < frame->row_count; i++)
		count += frame->rows[i]->device_count;
	window->members = reallocate(window->members, count, sizeof(*window->members));
	window->member_count = 0;
	for (size_t i = 0; i < frame->row_count; i++) {
		for (size_t device = 0; device < frame->rows[i]->device_count; device++) {
			struct member *member = &window->members[window->member_count++];

			memcpy(member->address, frame->rows[i]->devices[device].address,
			       sizeof(member->address));
			member->place = &window->places[i];
			member->is_own_row = member->place->scope == PCMON_SCOPE_DEVICE;
		}
	}
	qsort(window->members, count, sizeof(*window->members), compare_members);
	window->layout = frame->layout;
}

static const struct place *find_member(const struct window *window, const char *address,
				       bool is_own_row)
{
	struct member key = { .is_own_row = is_own_row }, *found = NULL;

	memcpy(key.address, address, strnlen(address, sizeof(key.address) - 1));
	if (window->member_count)
		found = bsearch(&key, window->members, window->member_count, sizeof(key),
				compare_members);
	return found ? found->place : NULL;
}

const struct place *window_counter_of(const struct window *window, const char *address)
{
	return find_member(window, address, false);
}

const struct place *window_row_of(const struct window *window, const char *address)
{
	return find_member(window, address, true);
}

/* Returns a row's value of a figure in this frame. If that is NaN, it also notes the reason. */
static double read_cell(const struct window *window, const struct row *row, struct place *place,
			enum figure figure)
{
	const struct cell *cell =
		window->fields[figure] < 0 ? NULL : &row->cells[window->fields[figure]];

	if (!cell || !cell->present)
		return NAN;
	place->tallies[figure].present = true;
	if (cell->value.status <= PCMON_STATUS_ESTIMATED && cell->value.value >= 0)
		return cell->value.value;
	place->tallies[figure].reason = cell->value.reason;
	return NAN;
}

/* Without the module's peaks, short samples serve as their windows. */
static void find_bursts(double *values, const struct frame *frame, const struct row *row,
			enum direction way, int threshold_field)
{
	double seconds = frame_seconds(frame), rate = values[FIGURE_DMA + way];
	double capacity = row->link.capacity;

	if (!isnan(values[FIGURE_PEAK + way])) {
		bool is_near =
			threshold_field >= 0 && capacity > 0 &&
			row->cells[threshold_field].value.value >= LEAST_THRESHOLD_SHARE * capacity;

		values[FIGURE_FULL + way] = is_near ? values[FIGURE_FULL + way] / seconds : NAN;
	} else if (frame->end_ns - frame->start_ns <= LONGEST_PEAK_NS && !isnan(rate)) {
		values[FIGURE_PEAK + way] = rate;
		values[FIGURE_FULL + way] =
			capacity > 0 ? (double)(rate > FULL_SHARE * capacity) : NAN;
	}
}

static bool is_peak(size_t figure)
{
	return figure >= FIGURE_PEAK && figure < FIGURE_PEAK + DIRECTIONS;
}

static void add_row(struct window *window, const struct frame *frame, size_t position)
{
	const struct row *row = frame->rows[position];
	struct place *place = &window->places[position];
	double values[FIGURES], seconds = frame_seconds(frame);

	place->flags |= row->flags;
	if (row->link.capacity > place->capacity)
		place->capacity = row->link.capacity;
	for (size_t figure = 0; figure < FIGURES; figure++)
		values[figure] = read_cell(window, row, place, figure);

	/* Ratios become bytes, so that a busy frame weighs more than an idle one. */
	for (enum direction way = 0; way < DIRECTIONS; way++) {
		values[FIGURE_LINK + way] *= row->link.capacity;
		if (isnan(values[FIGURE_LINK + way]))
			values[FIGURE_LINK + way] = values[FIGURE_DMA + way];
		values[FIGURE_HITS + way] *= values[FIGURE_CACHE + way];
		if (values[FIGURE_CACHE + way] == 0)
			values[FIGURE_HITS + way] = 0;
		if (frame->resolution_ns > LONGEST_PEAK_NS) {
			values[FIGURE_PEAK + way] = NAN;
			place->tallies[FIGURE_PEAK + way].reason =
				"the module's CPU budget made its windows too long to show bursts";
		}
		find_bursts(values, frame, row, way, window->threshold_field);
	}
	for (size_t figure = 0; figure < FIGURES; figure++) {
		struct tally *tally = &place->tallies[figure];

		if (isnan(values[figure]))
			continue;
		tally->seconds += seconds;
		if (!is_peak(figure))
			tally->sum += values[figure] * seconds;
		else if (values[figure] > tally->sum)
			tally->sum = values[figure];
	}
}

void window_add(struct window *window, const struct frame *frame)
{
	bool fits = window_fits(window, frame);

	if (!fits)
		make_places(window, frame);
	if (!fits || window->layout != frame->layout)
		list_members(window, frame);
	for (size_t i = 0; i < window->count; i++)
		if (window->places[i].scope >= 0)
			add_row(window, frame, i);
	window->frames = window->seconds > 0 ? window->frames + 1 : 1;
	window->seconds += frame_seconds(frame);
	window->peak_ns =
		frame->resolution_ns ?: (uint64_t)(window->seconds * NS_PER_S) / window->frames;
}

double window_figure(const struct window *window, const struct place *place, enum figure figure)
{
	const struct tally *tally = place ? &place->tallies[figure] : NULL;

	if (!tally || !tally->seconds || tally->seconds < window->seconds / 2)
		return NAN;
	return is_peak(figure) ? tally->sum : tally->sum / tally->seconds;
}

void window_restart(struct window *window)
{
	for (size_t i = 0; i < window->count; i++) {
		struct place *place = &window->places[i];

		place->flags = 0;
		place->capacity = 0;
		memset(place->tallies, 0, sizeof(place->tallies));
	}
	window->seconds = 0;
}

void window_release(struct window *window)
{
	free(window->places);
	free(window->members);
}
