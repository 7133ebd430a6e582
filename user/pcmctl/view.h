/* SPDX-License-Identifier: GPL-2.0-only */
/* A view is a table of columns. To add one, write a file in views/ and list it in view.c. */
#ifndef PCMCTL_VIEW_H
#define PCMCTL_VIEW_H

#include "frame.h"

#define MAX_INPUTS 8

struct feed_options;

struct derivation {
	const struct frame *frame;
	const struct row *row;
	const struct pcmon_value *inputs[MAX_INPUTS]; /* as the column lists them; then NULL */
};

/*
 * A column with @derive is computed from other columns of the same row. Any other is filled by
 * the view's source if it has one, and is otherwise the module's metric of that name.
 */
struct column {
	const char *name;
	const char *heading; /* see struct field */
	const char *description; /* the module describes its own metrics */
	const char *unit, *total_unit; /* for a module's metric, its unit with and without "/s" */
	unsigned int decimals;
	enum pcmon_mode mode;

	const char *inputs[MAX_INPUTS]; /* columns of any chosen view, or metrics of the module */
	/* @result starts as an exact zero. */
	void (*derive)(const struct derivation *from, struct pcmon_value *result);
	/* Optional: narrows the rows, which must in any case have all the inputs. */
	bool (*applies)(const struct row *row);
};

/* Where values come from, if not from the module. The module's samples, if any, set the pace. */
struct source {
	int (*open)(const struct feed_options *options, void **state);
	/* Adds rows and enables cells, at each change of layout. The first row is already there. */
	void (*lay_out)(void *state, struct frame *frame);
	/* Called once a sample, before any fill(). */
	int (*sample)(void *state);
	/* Sets its cells to rates, or to totals if the frame says so. */
	void (*fill)(void *state, struct frame *frame);
	void (*close)(void *state);
};

struct view {
	const char *name, *summary;
	const char *help; /* optional paragraphs for --help */
	const struct column *columns;
	size_t column_count;
	const char *group; /* optional: the module's other metrics of this group are columns too */
	const struct source *source;
};

extern const struct view pcie_view;

/* Ends with NULL. */
extern const struct view *const views[];

const struct view *view_find(const char *name);
const struct column *view_find_column(const struct view *view, const char *name);

#endif
