/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The Prometheus series, found by name and labels. For each sample, call registry_begin_sample(),
 * update the series that have a value, and call registry_end_sample(). A series that was not
 * updated is absent from scrapes, but an absent counter keeps its total.
 */
#ifndef PCMCTL_SERVE_EXPORTER_REGISTRY_H
#define PCMCTL_SERVE_EXPORTER_REGISTRY_H

#include "util/text.h"

/* Describes a metric family. A name that ends in _total is a counter, and any other is a gauge. */
struct family_def {
	const char *name, *help;
	unsigned int decimals;
};

/**
 * struct prom_series - one Prometheus series
 * @labels: Its labels as they are printed, without the braces.
 * @value: Its value. A long double holds any 64-bit count exactly.
 * @gradual: The part of @value that prom_series_add_gradually() added in this sample.
 * @reading: The last reading that prom_series_track_total() was given.
 * @tracks_total: prom_series_track_total() has been called, so @reading is valid.
 * @window: The recent peaks, or NULL if prom_series_add_peak() has never had one.
 * @in_use: registry_series() has returned it since the last registry_mark_unused().
 * @hidden: It is left out of scrapes until its owner clears this.
 * @ever_served: It is a counter that some scrape has included.
 * @served: The counter's value in the last scrape.
 * @kept_until_ns: A counter that is no longer counted is still served until this time.
 * @fresh: It has been updated in this sample.
 * @quality: The worst status, and the flags, of its terms in this sample. The value is unused.
 */
struct prom_series {
	char *labels;
	long double value;
	long double gradual;
	uint64_t reading;
	bool tracks_total;
	struct peak_window *window;
	bool in_use;
	bool hidden;

	bool ever_served;
	long double served;
	uint64_t kept_until_ns;

	bool fresh;
	struct pcmon_value quality;
};

/**
 * struct registry - all the series; it starts zeroed
 * @families: The series, grouped by metric name.
 * @family_count: The number of @families.
 * @ever_served: A scrape has included at least one series.
 */
struct registry {
	struct family *families;
	size_t family_count;
	bool ever_served;
};

/* Appends name="value" to a list of labels. */
void labels_add(struct text *labels, const char *name, const char *value);

/*
 * Finds or creates a series, and marks it as in use. The pointer is valid until a registry_sweep()
 * that finds it unused. @hidden applies only if the series is new.
 */
struct prom_series *registry_series(struct registry *registry, const struct family_def *def,
				    const char *labels, bool hidden);

/*
 * These two drop the series that have gone. Mark all as unused, call registry_series() for each
 * that is still needed, and then sweep. The sweep keeps counters and peaks in any case.
 */
void registry_mark_unused(struct registry *registry);
void registry_sweep(struct registry *registry);

/* Makes every series absent, until one of the prom_series_ calls below updates it. */
void registry_begin_sample(struct registry *registry);

/*
 * Ends a sample that lasted @seconds. That time is added to the inexact time of each family in
 * which a counter was not exact.
 */
void registry_end_sample(struct registry *registry, double seconds);

/*
 * Appends the text for a scrape at @now_ns, and records what it has served. The share @held_back of
 * what this sample added gradually is left out of each counter: see server/freshness.h.
 */
void registry_render(struct registry *registry, struct text *text, uint64_t now_ns,
		     double held_back);
void registry_release(struct registry *registry);

/*
 * Makes the series present in this sample, and lowers its status to that of @quality. If any term
 * of a series is unavailable, the series is absent from the sample.
 */
void prom_series_refresh(struct prom_series *series, const struct pcmon_value *quality);

/* Sets a gauge, and makes it present in this sample. */
void prom_series_set(struct prom_series *series, const struct pcmon_value *value);

/*
 * These add to a counter, and ignore an amount that is not positive. An amount that is added
 * gradually is served bit by bit during the next interval: see server/freshness.h.
 */
void prom_series_add(struct prom_series *series, long double amount);
void prom_series_add_gradually(struct prom_series *series, long double amount);

/*
 * Makes a counter track a running total that may restart from 0. Each rise is multiplied by @scale.
 * The first reading is not added, or Prometheus would count it again after each restart of the
 * exporter.
 */
void prom_series_track_total(struct prom_series *series, uint64_t reading, long double scale);

/*
 * Adds a peak, and sets the series to the highest of the last @window_ns. The window moves in steps
 * of a sixtieth of its length, so it can be that much longer.
 */
void prom_series_add_peak(struct prom_series *series, const struct pcmon_value *value,
			  uint64_t now_ns, uint64_t window_ns);

#endif
