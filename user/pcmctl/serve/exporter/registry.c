// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stores the Prometheus series, and renders them in the text format. It also renders the two
 * families that say which series are not exact.
 */
#include <math.h>

#include "registry.h"
#include "util/memory.h"
#include "util/numbers.h"

#define WINDOW_PARTS 60
#define COUNTER_SUFFIX "_total"
#define INEXACT "pcmon_value_inexact"
#define INEXACT_TIME "pcmon_value_inexact_seconds_total"
/* How long a counter that has stopped is still served. Scrapers that come once a minute see it. */
#define KEEP_NS (75 * NS_PER_S)

/* The peaks of the recent past, as a ring of time slots. The latest slot is still filling. */
struct peak_window {
	uint64_t latest; /* the number of the latest slot, counted from the clock's start */
	double peaks[WINDOW_PARTS + 1];
	uint8_t statuses[WINDOW_PARTS + 1];
};

/**
 * struct family - all the series that have one metric name
 * @name: The name.
 * @heading: Its HELP and TYPE lines.
 * @decimals: How many decimals its values are printed with.
 * @is_counter: It is a counter, and not a gauge.
 * @series: Its series.
 * @count: The number of @series.
 * @inexact_seconds: For each status, the total length of the samples in which a series had it.
 */
struct family {
	char *name, *heading;
	unsigned int decimals;
	bool is_counter;
	struct prom_series **series;
	size_t count;
	double inexact_seconds[PCMON_STATUS_UNAVAILABLE + 1];
};

static const struct pcmon_value exact = PCMON_VALUE_ZERO;

static void add_escaped(struct text *text, const char *string, const char *special)
{
	for (; *string; string++) {
		if (strchr(special, *string))
			text_char(text, '\\');
		text_char(text, (char)(*string == '\n' ? 'n' : *string));
	}
}

void labels_add(struct text *labels, const char *name, const char *value)
{
	text_printf(labels, "%s%s=\"", labels->length ? "," : "", name);
	add_escaped(labels, value, "\\\n\"");
	text_char(labels, '"');
}

static struct family *family_of(struct registry *registry, const struct family_def *def)
{
	const char *suffix = strrchr(def->name, '_');
	bool is_counter = suffix && strcmp(suffix, COUNTER_SUFFIX) == 0;
	struct text heading = { 0 };

	for (size_t i = 0; i < registry->family_count; i++)
		if (strcmp(registry->families[i].name, def->name) == 0)
			return &registry->families[i];
	text_printf(&heading, "# HELP %s ", def->name);
	add_escaped(&heading, def->help, "\\\n");
	text_printf(&heading, "\n# TYPE %s %s\n", def->name, is_counter ? "counter" : "gauge");
	registry->families =
		reallocate(registry->families, registry->family_count + 1, sizeof(struct family));
	registry->families[registry->family_count] =
		(struct family){ .name = format_string("%s", def->name),
				 .heading = format_string("%s", text_string(&heading)),
				 .decimals = def->decimals,
				 .is_counter = is_counter };
	text_free(&heading);
	return &registry->families[registry->family_count++];
}

struct prom_series *registry_series(struct registry *registry, const struct family_def *def,
				    const char *labels, bool hidden)
{
	struct family *family = family_of(registry, def);
	size_t i = 0;

	while (i < family->count && strcmp(family->series[i]->labels, labels) != 0)
		i++;
	if (i == family->count) {
		family->series = reallocate(family->series, ++family->count, sizeof(void *));
		family->series[i] = allocate(1, sizeof(struct prom_series));
		family->series[i]->labels = format_string("%s", labels);
		family->series[i]->hidden = hidden;
	}
	family->series[i]->in_use = true;
	return family->series[i];
}

void registry_mark_unused(struct registry *registry)
{
	for (size_t p = 0; p < registry->family_count; p++)
		for (size_t i = 0; i < registry->families[p].count; i++)
			registry->families[p].series[i]->in_use = false;
}

static void free_series(struct prom_series *series)
{
	free(series->labels);
	free(series->window);
	free(series);
}

/*
 * Counters and peaks are kept even if unused, since their history matters if they come back. Their
 * labels name places in the machine, so their number is bounded.
 */
void registry_sweep(struct registry *registry)
{
	for (size_t p = 0; p < registry->family_count; p++) {
		struct family *family = &registry->families[p];
		size_t kept = 0;

		for (size_t i = 0; i < family->count; i++) {
			if (family->series[i]->in_use || family->series[i]->window ||
			    family->is_counter)
				family->series[kept++] = family->series[i];
			else
				free_series(family->series[i]);
		}
		family->count = kept;
	}
}

void registry_begin_sample(struct registry *registry)
{
	for (size_t p = 0; p < registry->family_count; p++) {
		for (size_t i = 0; i < registry->families[p].count; i++) {
			registry->families[p].series[i]->fresh = false;
			registry->families[p].series[i]->quality = exact;
			registry->families[p].series[i]->gradual = 0;
		}
	}
}

void registry_release(struct registry *registry)
{
	for (size_t p = 0; p < registry->family_count; p++) {
		struct family *family = &registry->families[p];

		for (size_t i = 0; i < family->count; i++)
			free_series(family->series[i]);
		free(family->series);
		free(family->name);
		free(family->heading);
	}
	free(registry->families);
}

void prom_series_refresh(struct prom_series *series, const struct pcmon_value *quality)
{
	series->fresh = true;
	pcmon_value_add(&series->quality, quality);
	if (!isfinite(quality->value))
		pcmon_value_degrade(&series->quality, PCMON_STATUS_UNAVAILABLE, NULL);
}

void prom_series_set(struct prom_series *series, const struct pcmon_value *value)
{
	prom_series_refresh(series, value);
	series->value = value->value;
}

void prom_series_add(struct prom_series *series, long double amount)
{
	if (isfinite(amount) && amount > 0)
		series->value += amount;
}

void prom_series_add_gradually(struct prom_series *series, long double amount)
{
	long double before = series->value;

	prom_series_add(series, amount);
	series->gradual += series->value - before;
}

void prom_series_track_total(struct prom_series *series, uint64_t reading, long double scale)
{
	uint64_t step = reading < series->reading ? reading : reading - series->reading;

	prom_series_refresh(series, &exact);
	prom_series_add_gradually(series, series->tracks_total ? step * scale : 0);
	series->tracks_total = true;
	series->reading = reading;
}

/*
 * Moves the window on to @slot, and clears the slots in between. Returns @slot's index in the ring.
 */
static size_t advance(struct peak_window *window, uint64_t slot)
{
	const size_t size = ARRAY_SIZE(window->peaks);

	for (size_t i = 0; i < size && window->latest + i < slot; i++) {
		window->peaks[(slot - i) % size] = 0;
		window->statuses[(slot - i) % size] = PCMON_STATUS_EXACT;
	}
	window->latest = slot;
	return slot % size;
}

void prom_series_add_peak(struct prom_series *series, const struct pcmon_value *value,
			  uint64_t now_ns, uint64_t window_ns)
{
	struct peak_window *window;
	size_t slot;

	prom_series_refresh(series, value);
	if (series->quality.status == PCMON_STATUS_UNAVAILABLE)
		return;
	if (!series->window)
		series->window = allocate(1, sizeof(*series->window));
	window = series->window;
	slot = advance(window, now_ns / ((window_ns + WINDOW_PARTS - 1) / WINDOW_PARTS));
	if (value->value > window->peaks[slot])
		window->peaks[slot] = value->value;
	if (value->status > window->statuses[slot])
		window->statuses[slot] = value->status;

	/* An inexact sample anywhere in the window may have hidden a higher peak. */
	series->value = 0;
	for (size_t i = 0; i < ARRAY_SIZE(window->peaks); i++) {
		if (window->peaks[i] > series->value)
			series->value = window->peaks[i];
		pcmon_value_degrade(&series->quality, window->statuses[i], NULL);
	}
}

static bool is_present(const struct prom_series *series)
{
	return series->fresh && !series->hidden &&
	       series->quality.status != PCMON_STATUS_UNAVAILABLE;
}

/*
 * Returns whether a counter that is no longer counted should still be served. It is kept for a
 * while if it has risen since the last scrape, because that rise would otherwise never be seen. The
 * counters of the module's own overhead are not kept.
 */
static bool keep_if_unserved(struct prom_series *series, uint64_t now_ns)
{
	if (series->value > series->served && !series->hidden && !series->tracks_total)
		series->kept_until_ns = now_ns + KEEP_NS;
	return now_ns < series->kept_until_ns;
}

/*
 * Sets series->served to the value for this scrape. Returns false if the counter is absent from it.
 */
static bool serve_counter(const struct registry *registry, struct prom_series *series,
			  uint64_t now_ns, double held_back)
{
	if (is_present(series))
		series->kept_until_ns = 0;
	else if (!keep_if_unserved(series, now_ns))
		return false;
	/* increase() ignores a series' first value, so a series that appears late starts at 0. */
	if (series->ever_served || !registry->ever_served)
		series->served = fmaxl(series->served, series->value - series->gradual * held_back);
	series->ever_served = true;
	return true;
}

static void render_series(const struct family *family, const struct prom_series *series,
			  struct text *text)
{
	long double value = family->is_counter ? series->served : series->value;

	text_add(text, family->name);
	if (*series->labels) {
		text_char(text, '{');
		text_add(text, series->labels);
		text_char(text, '}');
	}
	text_char(text, ' ');
	if (family->is_counter && !family->decimals && value < (long double)UINT64_MAX)
		text_unsigned(text, (uint64_t)value);
	else
		text_number(text, (double)value, family->decimals);
	text_char(text, '\n');
}

/* Adds a line of pcmon_value_inexact, and its heading first if the text still ends at @start. */
static void render_inexact_line(const struct family *family, const struct prom_series *series,
				const char *status, struct text *text, size_t start)
{
	if (text->length == start)
		text_add(text,
			 "# HELP " INEXACT
			 " A series that is estimated, disturbed, unavailable or unverified.\n"
			 "# TYPE " INEXACT " gauge\n");
	text_add(text, INEXACT "{metric=\"");
	text_add(text, family->name);
	text_add(text, "\",status=\"");
	text_add(text, status);
	text_add(text, *series->labels ? "\"," : "\"");
	text_add(text, series->labels);
	text_add(text, "} 1\n");
}

static void render_inexact_lines(const struct family *family, struct text *text, size_t start,
				 uint64_t now_ns)
{
	for (size_t i = 0; i < family->count; i++) {
		const struct prom_series *series = family->series[i];

		if (now_ns < series->kept_until_ns)
			render_inexact_line(family, series,
					    pcmon_status_name(PCMON_STATUS_UNAVAILABLE), text,
					    start);
		if (!is_present(series))
			continue;
		if (series->quality.status != PCMON_STATUS_EXACT)
			render_inexact_line(family, series,
					    pcmon_status_name(series->quality.status), text, start);
		if (series->quality.flags & PCMON_VALUE_UNVERIFIED)
			render_inexact_line(family, series, "unverified", text, start);
	}
}

/* A series that has never had a value is one that this machine lacks. It is not a missing one. */
static bool is_expected(const struct prom_series *series)
{
	return is_present(series) || (series->fresh && series->ever_served);
}

void registry_end_sample(struct registry *registry, double seconds)
{
	for (size_t p = 0; p < registry->family_count; p++) {
		struct family *family = &registry->families[p];
		bool seen[ARRAY_SIZE(family->inexact_seconds)] = { false };

		for (size_t i = 0; family->is_counter && i < family->count; i++)
			if (is_expected(family->series[i]))
				seen[family->series[i]->quality.status] = true;
		for (size_t status = PCMON_STATUS_ESTIMATED; status < ARRAY_SIZE(seen); status++)
			family->inexact_seconds[status] += seen[status] ? seconds : 0;
	}
}

static bool has_fresh_series(const struct family *family)
{
	for (size_t i = 0; i < family->count; i++)
		if (family->series[i]->fresh)
			return true;
	return false;
}

/*
 * Adds a family's lines of inexact time, and their heading first if the text still ends at @start.
 */
static void render_inexact_time(const struct family *family, struct text *text, size_t start)
{
	if (!family->is_counter || !has_fresh_series(family))
		return;
	if (text->length == start)
		text_add(
			text,
			"# HELP " INEXACT_TIME
			" The total length of the samples in which any series of a counter had that status.\n"
			"# TYPE " INEXACT_TIME " counter\n");
	for (uint32_t status = PCMON_STATUS_ESTIMATED; status <= PCMON_STATUS_UNAVAILABLE;
	     status++) {
		text_printf(text, INEXACT_TIME "{metric=\"%s\",status=\"%s\"} ", family->name,
			    pcmon_status_name(status));
		text_number(text, family->inexact_seconds[status], 3);
		text_char(text, '\n');
	}
}

/* Returns whether it wrote anything. */
static bool render_family(const struct registry *registry, const struct family *family,
			  struct text *text, uint64_t now_ns, double held_back)
{
	size_t start = text->length;

	for (size_t i = 0; i < family->count; i++) {
		struct prom_series *series = family->series[i];

		if (family->is_counter ? !serve_counter(registry, series, now_ns, held_back) :
					 !is_present(series))
			continue;
		if (text->length == start)
			text_add(text, family->heading);
		render_series(family, series, text);
	}
	return text->length > start;
}

void registry_render(struct registry *registry, struct text *text, uint64_t now_ns,
		     double held_back)
{
	bool served = false;
	size_t start;

	for (size_t p = 0; p < registry->family_count; p++)
		served |= render_family(registry, &registry->families[p], text, now_ns, held_back);
	registry->ever_served |= served;
	start = text->length;
	for (size_t p = 0; p < registry->family_count; p++)
		render_inexact_lines(&registry->families[p], text, start, now_ns);
	start = text->length;
	for (size_t p = 0; p < registry->family_count; p++)
		render_inexact_time(&registry->families[p], text, start);
}
