/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A view is a named set of columns, such as "pcie" or "memory". This file has the types, and views/
 * has the views. session/column_set.h turns the columns of the chosen views into a frame's fields.
 */
#ifndef PCMCTL_MODEL_VIEW_H
#define PCMCTL_MODEL_VIEW_H

#include "frame.h"

#define MAX_INPUTS 16

struct filter;
struct view;

/**
 * struct derivation - what a derived column's formula is given to compute one cell
 * @frame: The frame that is being filled.
 * @row: The cell's row.
 * @field: The index of the cell's field.
 * @inputs: The values of the column's inputs, in the order in which the column lists them.
 * @input_count: How many those are.
 */
struct derivation {
	const struct frame *frame;
	const struct row *row;
	size_t field;
	const struct pcmon_value *inputs[MAX_INPUTS];
	size_t input_count;
};

/**
 * struct column - the definition of one metric of a view
 * @name: The metric's name.
 * @heading: See struct field.
 * @section: See struct field. If it is NULL, the view's name is used.
 * @line: See struct field.
 * @description: The text for 'pcmctl list'. It is NULL for a metric that the module describes.
 * @unit: The unit of a rate. If it is NULL, the units come from the module's metric.
 * @total_unit: The unit of a total. If it is NULL, it is the same as @unit.
 * @decimals: See struct field.
 * @mode: Whether the module may multiplex the metric. session/subscribe.c has the exceptions.
 * @raw: If set, the module counts this raw event instead of a named metric.
 * @one_box: Only one box of each socket counts @raw.
 * @box_index: The index of that box.
 * @bar: See struct field.
 * @must_count: Count the metric even if the inbound bytes must then be multiplexed.
 * @names_inputs: Naming it in --metrics counts as naming its inputs.
 * @pin_to_record: In a recording it prefers a pinned counter, whatever @mode says.
 * @peaks: --resolution adds columns for its peak and for its time above a threshold.
 * @sums_only: A row below a socket is not shown just because it has this column.
 * @hidden: It is never shown, and is counted only if a derived column needs it.
 * @inherits: If a row lacks an input other than the first, take it from the nearest row above.
 * @inputs: The names of the columns, in any chosen view, or of the module's metrics that @derive
 *	needs.
 * @derive: Computes one cell from the inputs. Its result starts as an exact zero.
 * @applies: Optional: says which rows get the derived column, of those that have all its inputs.
 *
 * A column with @derive is computed from other columns of the same row, and one with @raw is
 * counted by the module. Any other column is filled by the view's provider, if there is one, and is
 * otherwise the module's metric of that name.
 */
struct column {
	const char *name;
	const char *heading, *section, *line;
	const char *description;
	const char *unit, *total_unit;
	unsigned int decimals;
	enum pcmon_mode mode;
	const struct pcmon_raw_event *raw;
	bool one_box;
	unsigned int box_index;
	char bar;
	bool must_count;
	bool names_inputs;
	bool pin_to_record;
	bool peaks;
	bool sums_only;
	bool hidden;
	bool inherits;

	const char *inputs[MAX_INPUTS];
	void (*derive)(const struct derivation *from, struct pcmon_value *result);
	bool (*applies)(const struct row *row);
};

/**
 * struct provider - fills a view's columns with values that do not come from the module
 * @open: Creates the state that the other calls get. The view and the filter outlive that state.
 * @prepare: Optional: gets ready to count what the frame's fields need. The frame has no rows yet.
 * @start: Optional: starts counting. It is called as the first sample begins, so it must be fast.
 * @lay_out: Adds its rows below the top row, and enables its cells. It is called again at each
 *	change of layout.
 * @sample: Reads the counters. It is called once for each sample, before @fill.
 * @rows_changed: Optional: whether @sample has found that @lay_out must be called again.
 * @fill: Sets its cells to rates, or to totals if the frame is one of totals.
 * @close: Frees the state.
 * @takes_devices: It narrows its rows to those that --device chooses.
 *
 * The calls that return an int return 0 or an exit status. If the session also uses the module,
 * @sample is called when the module's sample arrives.
 */
struct provider {
	int (*open)(const struct view *view, const struct filter *filter, void **state);
	int (*prepare)(void *state, struct frame *frame);
	void (*start)(void *state);
	void (*lay_out)(void *state, struct frame *frame);
	int (*sample)(void *state);
	bool (*rows_changed)(const void *state);
	void (*fill)(void *state, struct frame *frame);
	void (*close)(void *state);
	bool takes_devices;
};

/**
 * struct columns - the columns that a view has on this machine
 * @items: The columns.
 * @count: How many those are.
 * @remark: A note to print before the first sample, or NULL.
 * @why_not: Why the view does not work on this machine, and what to do; or NULL if it works.
 * @strings: The allocated strings that the columns point to. See columns_keep().
 * @string_count: How many those are.
 */
struct columns {
	struct column *items;
	size_t count;
	const char *remark;
	const char *why_not;
	char **strings;
	size_t string_count;
};

/**
 * struct view - a named set of columns
 * @name: The name that the user types, as in 'pcmctl watch pcie'.
 * @summary: One line that describes it.
 * @help: Optional: paragraphs for --help.
 * @columns: The columns that it has on every machine.
 * @column_count: How many those are.
 * @adapt: Optional: adds or replaces columns, or refuses the view, to suit the module's metrics.
 * @provider: Optional: fills the columns that the module does not count.
 * @named_by_user: The user chose the columns' names, so they may clash with those of another view.
 */
struct view {
	const char *name, *summary;
	const char *help;
	const struct column *columns;
	size_t column_count;
	void (*adapt)(struct columns *columns, struct pcmon_metric *const *catalogue);
	const struct provider *provider;
	bool named_by_user;
};

/*
 * Fills @columns, which must be zeroed, with the view's columns on this machine. @catalogue is the
 * module's list of metrics, or NULL if the module is not in use. It must outlive @columns.
 */
void view_make_columns(const struct view *view, struct pcmon_metric *const *catalogue,
		       struct columns *columns);

/* Appends a copy of @column, and returns it. The pointer is valid until the next one is added. */
struct column *columns_add(struct columns *columns, const struct column *column);
/* Adds a column for each of the module's metrics in @group, in a section of that name. */
void columns_add_group(struct columns *columns, struct pcmon_metric *const *catalogue,
		       const char *group);
/* Takes ownership of an allocated string, and returns it. columns_release() frees it. */
const char *columns_keep(struct columns *columns, char *string);
const struct column *columns_find(const struct columns *columns, const char *name);
void columns_release(struct columns *columns);
/* Appends @name to the column's inputs. It exits if there are more than MAX_INPUTS. */
void column_add_input(struct column *column, const char *name);

/*
 * Steps through the rows of @scope, at or below the cell's row, that have all of its inputs, and
 * sets @next to the derivation on each. @position starts at 0. The column must not inherit.
 */
bool derivation_next(const struct derivation *from, enum pcmon_scope scope, size_t *position,
		     struct derivation *next);
/* Returns an input as a rate per second, also in a frame of totals. */
double derivation_rate(const struct derivation *from, size_t input);

/* Formulas for a column's @derive. Each gives the result the worst status of the inputs. */
void derive_sum(const struct derivation *from, struct pcmon_value *sum);
/* The first input minus the second, but never below zero. */
void derive_excess(const struct derivation *from, struct pcmon_value *excess);
/* The first input divided by the second. */
void derive_quotient(const struct derivation *from, struct pcmon_value *quotient);

#endif
