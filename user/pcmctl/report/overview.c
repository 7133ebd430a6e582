// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the sections of a report, and ranks the devices. See overview.h. */
#include "bursts.h"
#include "diagnose/recorded.h"
#include "overview.h"
#include "util/memory.h"

/* A device is busy with this share of the busiest one's bytes, or a peak at this share of its link. */
#define BUSY_SHARE 0.01

struct choice {
	const struct stats *stats;
	struct overview *overview;
};

static struct section *add_section(struct sections *sections, enum section_kind kind,
				   struct row_stats *row)
{
	sections->items = reallocate(sections->items, ++sections->count, sizeof(struct section));
	sections->items[sections->count - 1] = (struct section){ .kind = kind, .row = row };
	return &sections->items[sections->count - 1];
}

static void add_series(struct section *section, struct series *series)
{
	section->series = reallocate(section->series, ++section->count, sizeof(void *));
	section->series[section->count - 1] = series;
}

/* Adds a series unless it is idle. A ratio of hits or misses is news even if it is zero. */
static void offer(const struct choice *choice, struct section *section, struct series *series)
{
	enum role role = series_role(choice->stats, choice->overview, series);
	bool zero_is_news = role_explains_bytes(role) && field_is_ratio(series->metric->field);

	if (role == ROLE_DETAIL || !series_present_ns(series))
		return;
	choice->overview->matters[series->id] = true;
	if (series_is_active(series) || (zero_is_news && series->histogram.weight))
		add_series(section, series);
}

/* ---- Devices ---- */

static bool is_own_count(const struct row_stats *row)
{
	return row_stats_is(row, PCMON_SCOPE_DEVICE);
}

/* Whether the row has a metric of bytes, and if @usable is set, a usable sample of one. */
static bool has_bytes(const struct choice *choice, const struct row_stats *row, bool usable)
{
	for (size_t i = 0; i < choice->stats->metric_count; i++)
		if (choice->overview->roles[i] == ROLE_BYTES &&
		    (usable ? row->series[i].histogram.weight : series_present_ns(&row->series[i])))
			return true;
	return false;
}

static bool is_sum_of_ports(const struct choice *choice, const struct row_stats *row)
{
	for (size_t i = 0; i < choice->stats->row_count && !row->seen_count; i++)
		if (choice->stats->rows[i]->parent == row && !is_own_count(choice->stats->rows[i]))
			return true;
	return false;
}

/*
 * A device that is alone on its port can have two rows: the port's, and one with its own count.
 * Given either, this returns the other, or NULL.
 */
static struct row_stats *find_twin(const struct stats *stats, const struct row_stats *row)
{
	for (size_t i = 0; i < stats->row_count && row->seen_count == 1; i++) {
		struct row_stats *other = stats->rows[i];

		if (other->seen_count == 1 &&
		    strcmp(other->seen->device.address, row->seen->device.address) == 0 &&
		    is_own_count(other) != is_own_count(row))
			return other;
	}
	return NULL;
}

static bool stands_for_devices(const struct choice *choice, const struct row_stats *row)
{
	const struct row_stats *twin;

	if (!row_is_on_pcie(row) || !has_bytes(choice, row, false))
		return false;
	if (!is_own_count(row))
		return !is_sum_of_ports(choice, row);
	twin = find_twin(choice->stats, row);
	return !twin || !has_bytes(choice, twin, true);
}

/* A device's own row is not below its port in the tree, so this goes by the names. */
static struct row_stats *find_around(const struct stats *stats, const struct row_stats *row,
				     enum pcmon_scope scope)
{
	for (size_t i = 0; i < stats->row_count; i++) {
		struct row_stats *other = stats->rows[i];

		if (other->socket == row->socket && row_stats_is(other, scope) &&
		    (!*other->stack || strcmp(other->stack, row->stack) == 0) &&
		    (!*other->port || strcmp(other->port, row->port) == 0))
			return other;
	}
	return NULL;
}

/* Adds what is counted only for the device's whole port, stack or socket, from the nearest one. */
static void offer_surroundings(const struct choice *choice, struct section *section)
{
	static const enum pcmon_scope scopes[] = { PCMON_SCOPE_PORT, PCMON_SCOPE_STACK,
						   PCMON_SCOPE_SOCKET };
	const struct stats *stats = choice->stats;
	bool *found = allocate(stats->metric_count, sizeof(bool));

	for (size_t i = 0; i < stats->metric_count; i++)
		found[i] = series_present_ns(&section->row->series[i]);
	for (size_t level = 0; level < ARRAY_SIZE(scopes); level++) {
		struct row_stats *row = find_around(stats, section->row, scopes[level]);
		bool takes_all = scopes[level] == PCMON_SCOPE_STACK && !is_own_count(section->row);

		for (size_t i = 0; row && i < stats->metric_count; i++) {
			if (found[i] || !series_present_ns(&row->series[i]))
				continue;
			found[i] = true;
			if (takes_all || role_explains_bytes(choice->overview->roles[i]))
				offer(choice, section, &row->series[i]);
		}
	}
	free(found);
}

static void add_device(const struct choice *choice, struct row_stats *row)
{
	struct section *section = add_section(&choice->overview->devices, SECTION_DEVICE, row);
	struct row_stats *twin = is_own_count(row) ? NULL : find_twin(choice->stats, row);
	const enum role *roles = choice->overview->roles;

	for (size_t i = 0; i < choice->stats->metric_count; i++) {
		offer(choice, section, &row->series[i]);
		if (roles[i] == ROLE_BYTES && row->series[i].amount > 0)
			section->bytes += row->series[i].amount;
	}
	for (size_t i = 0; twin && i < choice->stats->metric_count; i++)
		if (roles[i] == ROLE_ERRORS)
			offer(choice, section, &twin->series[i]);
	offer_surroundings(choice, section);
}

static bool is_named_by(const struct finding *finding, const struct row_stats *row)
{
	for (size_t i = 0; i < finding->device_count; i++)
		for (size_t seen = 0; seen < row->seen_count; seen++)
			if (strcmp(finding->devices[i].address, row->seen[seen].device.address) ==
			    0)
				return true;
	return false;
}

static bool is_busy(const struct overview *overview, const struct section *device,
		    double most_bytes)
{
	for (size_t i = 0; i < device->count; i++) {
		const struct series *series = device->series[i];
		double capacity = series_capacity(series);

		if (series->row_stats == device->row && capacity > 0 &&
		    series->histogram.most >= BUSY_SHARE * capacity)
			return true;
		if (series_has_wanted_bursts(series) && *series->row_stats->stack)
			return true;
	}
	if (device->bytes == 0)
		return false;
	for (size_t i = 0; i < overview->findings.count; i++)
		if (is_named_by(&overview->findings.items[i], device->row))
			return true;
	return device->bytes >= BUSY_SHARE * most_bytes;
}

static int compare_devices(const void *one, const void *other)
{
	const struct section *left = one, *right = other;

	if (left->is_busy != right->is_busy)
		return left->is_busy ? -1 : 1;
	if (left->bytes != right->bytes)
		return left->bytes > right->bytes ? -1 : 1;
	return left->row->series->id < right->row->series->id ? -1 : 1;
}

static void choose_devices(const struct choice *choice)
{
	struct overview *overview = choice->overview;
	struct sections *devices = &overview->devices;
	double most_bytes = 0;

	for (size_t i = 0; i < choice->stats->row_count; i++)
		if (stands_for_devices(choice, choice->stats->rows[i]))
			add_device(choice, choice->stats->rows[i]);
	for (size_t i = 0; i < devices->count; i++)
		most_bytes = fmax(most_bytes, devices->items[i].bytes);
	for (size_t i = 0; i < devices->count; i++) {
		devices->items[i].is_busy = is_busy(overview, &devices->items[i], most_bytes);
		overview->busy_count += devices->items[i].is_busy;
	}
	if (devices->count)
		qsort(devices->items, devices->count, sizeof(struct section), compare_devices);
}

/* ---- Sockets and other places ---- */

/* The rows on which a metric is shown, apart from the sections of devices. */
enum level {
	LEVEL_NONE,
	LEVEL_TOP,
	LEVEL_SOCKET,
	LEVEL_PCIE, /* stacks, ports and devices */
	LEVEL_OTHER, /* channels, links and CPUs */
};

static enum level level_of_row(const struct row_stats *row)
{
	if (row_is_on_pcie(row))
		return LEVEL_PCIE;
	if (!row->parent && row->socket == NO_SOCKET)
		return LEVEL_TOP;
	return row_stats_is(row, PCMON_SCOPE_SOCKET) ? LEVEL_SOCKET : LEVEL_OTHER;
}

/* The sum of the devices' bytes is worth a line once two of them add to it. */
static bool has_sum_worth_showing(const struct overview *overview, size_t metric)
{
	size_t terms = 0;

	for (size_t i = 0; i < overview->devices.count; i++)
		terms += series_is_active(&overview->devices.items[i].row->series[metric]);
	return overview->roles[metric] == ROLE_BYTES && terms > 1;
}

static enum level level_of_metric(const struct choice *choice, size_t metric)
{
	bool has[LEVEL_OTHER + 1] = { 0 };

	for (size_t i = 0; i < choice->stats->row_count; i++)
		if (series_present_ns(&choice->stats->rows[i]->series[metric]))
			has[level_of_row(choice->stats->rows[i])] = true;
	if (has[LEVEL_PCIE] && choice->overview->devices.count)
		return has_sum_worth_showing(choice->overview, metric) ? LEVEL_TOP : LEVEL_NONE;
	if (has[LEVEL_PCIE])
		return LEVEL_PCIE;
	if (has[LEVEL_SOCKET])
		return LEVEL_SOCKET;
	return has[LEVEL_TOP] ? LEVEL_TOP : LEVEL_OTHER;
}

/* Adds the rows of the levels from @first to @last that have something to show. */
static void add_places(const struct choice *choice, const enum level *levels, enum level first,
		       enum level last)
{
	struct sections *places = &choice->overview->places;

	for (size_t position = 0; position < choice->stats->row_count; position++) {
		struct row_stats *row = choice->stats->rows[position];
		struct section section = { .kind = SECTION_PLACE, .row = row };
		enum level level = level_of_row(row);

		for (size_t i = 0; i < choice->stats->metric_count; i++) {
			struct series *series = &row->series[i];
			bool belongs = level >= first && level <= last && level == levels[i];

			if (level == LEVEL_PCIE && series->visibility == SERIES_REPEATED)
				continue;
			if (belongs || (series->bursts.is_named && series->bursts.count &&
					!choice->overview->matters[series->id]))
				offer(choice, &section, series);
		}
		if (section.count)
			*add_section(places, SECTION_PLACE, row) = section;
	}
}

/* There may be hundreds of CPUs, so they are shown only if the recording has nothing else. */
static void choose_places(const struct choice *choice)
{
	enum level *levels = allocate(choice->stats->metric_count, sizeof(*levels));

	for (size_t i = 0; i < choice->stats->metric_count; i++)
		levels[i] = level_of_metric(choice, i);
	add_places(choice, levels, LEVEL_TOP, LEVEL_PCIE);
	if (!choice->overview->places.count && !choice->overview->devices.count)
		add_places(choice, levels, LEVEL_OTHER, LEVEL_OTHER);
	free(levels);
}

static void add_whole_rows(const struct stats *stats, struct sections *rows)
{
	for (size_t position = 0; position < stats->row_count; position++) {
		struct row_stats *row = stats->rows[position];
		struct section *section;

		if (!row->included)
			continue;
		section = add_section(rows, SECTION_WHOLE_ROW, row);
		for (size_t i = 0; i < stats->metric_count; i++)
			if (row->series[i].visibility == SERIES_LISTED)
				add_series(section, &row->series[i]);
	}
}

int overview_make(struct stats *stats, struct overview *overview)
{
	const struct choice choice = { stats, overview };
	int status = diagnose_recording(stats->recording, &stats->window, NULL, &overview->findings,
					NULL);
	const struct recording_snapshots *snapshots = recording_snapshots(stats->recording);

	if (!status)
		status = bursts_find(stats, NULL, NULL);
	if (status)
		return status;
	if (snapshots->first.time_ns && !snapshots->last.time_ns)
		findings_add_unchecked(&overview->findings, "link-errors",
				       "the report ends before the errors were read a second time",
				       NULL);
	overview->roles = roles_assign(stats);
	overview->matters = allocate(stats->row_count * stats->metric_count, sizeof(bool));
	choose_devices(&choice);
	choose_places(&choice);
	if (stats->list_all)
		add_whole_rows(stats, &overview->rows);
	return 0;
}

static void release_sections(struct sections *sections)
{
	for (size_t i = 0; i < sections->count; i++)
		free(sections->items[i].series);
	free(sections->items);
}

void overview_release(struct overview *overview)
{
	findings_release(&overview->findings);
	release_sections(&overview->devices);
	release_sections(&overview->places);
	release_sections(&overview->rows);
	free(overview->roles);
	free(overview->matters);
}
