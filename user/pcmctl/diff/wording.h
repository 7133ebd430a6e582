/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A comparison in words. The text and the HTML page show the same words, and differ only in how they
 * lay them out. All strings are printable UTF-8.
 */
#ifndef PCMCTL_DIFF_WORDING_H
#define PCMCTL_DIFF_WORDING_H

#include "comparison.h"

/* A sentence, with a word or two before it that says what kind it is. The label may be empty. */
struct labelled_line {
	char *label, *words;
};

struct lines {
	struct labelled_line *items;
	size_t count;
};

enum figure_column {
	COLUMN_WHERE,
	COLUMN_METRIC,
	COLUMN_BEFORE,
	COLUMN_AFTER,
	COLUMN_CHANGE,
	COLUMN_MARGIN,
	COLUMN_REMARK,
	FIGURE_COLUMNS,
};

extern const char *const figure_headings[FIGURE_COLUMNS];

/* One line of the table of figures. The first cell is empty if it would repeat the one above. */
struct figure_line {
	const struct compared_figure *figure;
	char *cells[FIGURE_COLUMNS];
};

/**
 * struct wording - all that is said of a comparison
 * @headline: One sentence that sums it up.
 * @recordings: A line for each side.
 * @findings: The findings that changed, and the problems that did not.
 * @devices: The differences between the machines.
 * @figures: The table of figures.
 * @figure_count: How many lines that has.
 * @unjudged: What could not be compared, and why.
 * @legend: What was left out, and what the marks mean.
 */
struct wording {
	char *headline;
	struct lines recordings, findings, devices;
	struct figure_line *figures;
	size_t figure_count;
	struct lines unjudged, legend;
};

/* If @is_brief, each list is cut so that the whole takes about one screen. */
void wording_make(struct wording *wording, const struct comparison *comparison, bool is_brief);
void wording_release(struct wording *wording);

#endif
