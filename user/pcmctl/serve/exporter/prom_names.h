/* SPDX-License-Identifier: GPL-2.0-only */
/* The Prometheus name of each column, by a table, or else by a rule that fits any column. */
#ifndef PCMCTL_SERVE_EXPORTER_PROM_NAMES_H
#define PCMCTL_SERVE_EXPORTER_PROM_NAMES_H

#include "registry.h"
#include "session/column_set.h"

/* How a column's samples make a series. */
enum treatment {
	LEFT_OUT, /* a query gives it from others */
	LATEST,
	HIGHEST, /* of the peak window */
	INTEGRAL, /* of a rate over time */
	SUM, /* of each sample's amount */
};

/* Which of a row's labels it has. */
enum place {
	AT_LEAF,
	AT_PORT, /* a stack that is counted whole stands in for one */
	AT_SOCKET, /* what is below is added up */
};

struct naming {
	struct family family;
	enum treatment treatment;
	enum place place;
	double scale; /* to base units */
	bool audited; /* it also has series of its coverage and its disturbed time */
	struct text labels; /* of the column */
	char *made_name;
};

void naming_choose(struct naming *naming, const struct plan *plan, size_t field);
void naming_release(struct naming *naming);

/* Replaces @labels with those of the row. */
void naming_label_row(struct text *labels, const struct row *row, enum place place);

#endif
