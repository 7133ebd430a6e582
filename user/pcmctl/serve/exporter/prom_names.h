/* SPDX-License-Identifier: GPL-2.0-only */
/* Says how each column is exported to Prometheus: its name, its labels, and its kind of series. */
#ifndef PCMCTL_SERVE_EXPORTER_PROM_NAMES_H
#define PCMCTL_SERVE_EXPORTER_PROM_NAMES_H

#include "registry.h"
#include "session/column_set.h"

/* How a column's samples are combined into a series. */
enum aggregation {
	AGGREGATE_NONE, /* not exported, since a query can compute it from other series */
	AGGREGATE_LATEST, /* a gauge of the latest value */
	AGGREGATE_MAX, /* a gauge of the highest value in the peak window */
	AGGREGATE_INTEGRAL, /* a counter that adds each rate times its sample's length */
	AGGREGATE_SUM, /* a counter that adds each sample's value */
};

/* Which of a row's labels a series has. */
enum label_level {
	AT_LEAF, /* all that the row has */
	AT_PORT, /* a stack that is counted whole has its own name as the port */
	AT_SOCKET, /* only the socket; the rows below it are summed */
};

/**
 * struct prom_name - how one column is exported
 * @family: The metric family's name and help.
 * @aggregation: How the column's samples make a series.
 * @level: Which of a row's labels the series has.
 * @scale: Converts a value to base units.
 * @has_quality_series: Each series also has series for its coverage and for each enum gap.
 * @labels: The labels that come from the column, such as its direction.
 * @allocated_name: The family's name if it had to be allocated, or NULL.
 */
struct prom_name {
	struct family_def family;
	enum aggregation aggregation;
	enum label_level level;
	double scale;
	bool has_quality_series;
	struct text labels;
	char *allocated_name;
};

/* Fills in @prom_name for one field of @column_set. Free it with prom_name_release(). */
void prom_name_choose(struct prom_name *prom_name, const struct column_set *column_set,
		      size_t field);
void prom_name_release(struct prom_name *prom_name);

/* Replaces @labels with the labels that name @row at @level. */
void prom_label_row(struct text *labels, const struct row *row, enum label_level level);

#endif
