/* SPDX-License-Identifier: GPL-2.0-only */
/* Prometheus series by name and labels. A counter keeps its total while it is absent. */
#ifndef PCMCTL_SERVE_EXPORTER_REGISTRY_H
#define PCMCTL_SERVE_EXPORTER_REGISTRY_H

#include "util/text.h"

/* A name that ends in _total is a counter, and any other a gauge. */
struct family_def {
	const char *name, *help;
	unsigned int decimals;
};

struct prom_series {
	char *labels; /* as they are written, without the braces */
	long double value; /* whose 64 bits hold any count exactly */
	long double gradual; /* the part of it from prom_series_add_gradually() in this sample */
	uint64_t reading; /* see prom_series_follow() */
	bool followed;
	struct peak_window *window; /* see prom_series_raise() */
	bool wanted; /* since registry_forget_wants() */
	bool dormant; /* it is not written until its owner clears this */

	/* Of a counter, as registry_render() last wrote it. */
	bool ever_served;
	long double served;
	uint64_t kept_until_ns; /* it stays this long, though nothing counts it any more */

	/* Of this sample. */
	bool fresh;
	struct pcmon_value quality; /* the worst of its terms; the value means nothing */
};

/* Starts zeroed. */
struct registry {
	struct family *families; /* one a family */
	size_t family_count;
	bool ever_served; /* a scrape has had some of its series */
};

/* Appends name="value" to a list of labels. */
void labels_add(struct text *labels, const char *name, const char *value);

/* Finds or makes it. It lasts until registry_sweep(). A new one is @dormant if that is set. */
struct prom_series *registry_series(struct registry *registry, const struct family_def *def,
				    const char *labels, bool dormant);
/* Between these two, ask again for the entries that are still wanted. Histories stay anyway. */
void registry_forget_wants(struct registry *registry);
void registry_sweep(struct registry *registry);
/* Makes every entry absent, until one of the calls below. */
void registry_begin_sample(struct registry *registry);
/* Adds the sample's length to the inexact time of each family of counters that had an inexact one. */
void registry_end_sample(struct registry *registry, double seconds);
/*
 * Appends the text format for a scrape at @now_ns, and remembers what it has served. Counters lack
 * the share @held_back of what this sample added gradually.
 */
void registry_render(struct registry *registry, struct text *text, uint64_t now_ns,
		     double held_back);
void registry_release(struct registry *registry);

/* Makes it part of this sample. An entry with an unavailable term is absent from that sample. */
void prom_series_refresh(struct prom_series *series, const struct pcmon_value *quality);
void prom_series_set(struct prom_series *series, const struct pcmon_value *value);
/* Both add only what is positive. The second is for an amount that freshness.h interpolates. */
void prom_series_add(struct prom_series *series, long double amount);
void prom_series_add_gradually(struct prom_series *series, long double amount);
/*
 * Follows a running count, which may start again from 0, in units of @scale. What it had reached
 * at first is left out, or Prometheus would count that again each time the exporter restarts.
 */
void prom_series_follow(struct prom_series *series, uint64_t reading, long double scale);
/* Sets it to the highest of the latest @window_ns, and of at most a sixtieth more. */
void prom_series_raise(struct prom_series *series, const struct pcmon_value *value, uint64_t now_ns,
		       uint64_t window_ns);

#endif
