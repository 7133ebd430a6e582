/* SPDX-License-Identifier: GPL-2.0-only */
/* A view is a named set of columns. This file has the types, and views/ has the views. */
#ifndef PCMCTL_MODEL_VIEW_H
#define PCMCTL_MODEL_VIEW_H

#include "frame.h"

#define MAX_INPUTS 16

struct filter;
struct view;

struct derivation {
	const struct frame *frame;
	const struct row *row;
	size_t field; /* the column's own */
	const struct pcmon_value *inputs[MAX_INPUTS]; /* as the column lists them */
	size_t input_count;
};

/*
 * A column with @derive is computed from other columns of the same row. Any other is filled by
 * the view's source if it has one, and is otherwise the module's metric of that name.
 */
struct column {
	const char *name;
	const char *heading, *section, *line; /* see struct field; the section may be NULL */
	const char *description; /* the module describes its own metrics */
	const char *unit, *total_unit; /* for a module's metric, its unit with and without "/s" */
	unsigned int decimals;
	enum pcmon_mode mode;
	const struct pcmon_raw_event *raw; /* if set, the module counts this for it */
	char bar; /* see struct field */
	bool insists; /* it is counted even where that makes the inbound bytes take turns */
	bool peaks; /* --resolution adds its peak and its time above a threshold */
	bool sums_only; /* it alone does not make a row below a socket worth showing */
	bool hidden; /* it is only the input of others, and counted only for them */
	bool inherits; /* an input that a row lacks, other than the first, is that of a row above */

	const char *inputs[MAX_INPUTS]; /* columns of any chosen view, or metrics of the module */
	/* @result starts as an exact zero. */
	void (*derive)(const struct derivation *from, struct pcmon_value *result);
	/* Optional: narrows the rows, which must in any case have all the inputs. */
	bool (*applies)(const struct row *row);
};

/* Where values come from, if not from the module. The module's samples, if any, set the pace. */
struct provider {
	/* Creates the state that the other calls get. @view and @filter outlive that state. */
	int (*open)(const struct view *view, const struct filter *filter, void **state);
	/* Optional: gets ready to count what the frame's fields need. It has no rows yet. */
	int (*prepare)(void *state, struct frame *frame);
	/* Optional: starts counting, at the instant that the first sample begins. It must be quick. */
	void (*start)(void *state);
	/* Adds rows and enables cells, at each change of layout. The first row is already there. */
	void (*lay_out)(void *state, struct frame *frame);
	/* Called once a sample, before any fill(). */
	int (*sample)(void *state);
	/* Sets its cells to rates, or to totals if the frame says so. */
	void (*fill)(void *state, struct frame *frame);
	void (*close)(void *state);
};

/* A view's columns on one machine. */
struct columns {
	struct column *items;
	size_t count;
	const char *remark; /* what the user should be told before the first sample, or NULL */
	const char *refusal; /* why this machine cannot have the view, and what to do; or NULL */
	char **strings;
	size_t string_count;
};

struct view {
	const char *name, *summary;
	const char *help; /* optional paragraphs for --help */
	const struct column *columns;
	size_t column_count;
	/* Optional: adds to those columns, or replaces them, to suit the module's catalogue. */
	void (*adapt)(struct columns *columns, struct pcmon_metric *const *catalogue);
	const struct provider *provider;
	bool named_by_user; /* its columns are, so their names may clash with those of others */
};

/* @columns starts zeroed. @catalogue, which is NULL without a module, must outlive it. */
void view_make_columns(const struct view *view, struct pcmon_metric *const *catalogue,
		       struct columns *columns);

/* Returns the copy, which moves when the next one is added. */
struct column *columns_add(struct columns *columns, const struct column *column);
/* Adds a column for each metric of the module's @group, in a section of that name. */
void columns_add_group(struct columns *columns, struct pcmon_metric *const *catalogue,
		       const char *group);
/* Takes over an allocated string, to free it with the columns. */
const char *columns_keep(struct columns *columns, char *string);
const struct column *columns_find(const struct columns *columns, const char *name);
void columns_release(struct columns *columns);
void column_add_input(struct column *column, const char *name);

/* For a column's derive(). */
void derive_sum(const struct derivation *from, struct pcmon_value *sum);
/* The first input less the second, but never below zero. */
void derive_excess(const struct derivation *from, struct pcmon_value *excess);
/* The first input over the second. */
void derive_quotient(const struct derivation *from, struct pcmon_value *quotient);

#endif
