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
enum label_level {
	AT_LEAF,
	AT_PORT, /* a stack that is counted whole stands in for one */
	AT_SOCKET, /* what is below is added up */
};

struct prom_name {
	struct family_def family;
	enum treatment treatment;
	enum label_level level;
	double scale; /* to base units */
	bool audited; /* it also has series of its coverage and its disturbed time */
	struct text labels; /* of the column */
	char *made_name;
};

void prom_name_choose(struct prom_name *prom_name, const struct column_set *column_set,
		      size_t field);
void prom_name_release(struct prom_name *prom_name);

/* Replaces @labels with those of the row. */
void prom_label_row(struct text *labels, const struct row *row, enum label_level level);

#endif
