// SPDX-License-Identifier: GPL-2.0-only
/* Builds the list of a view's columns, and has the common formulas for derived columns. */
#include "util/memory.h"
#include "util/message.h"
#include "view.h"

void view_make_columns(const struct view *view, struct pcmon_metric *const *catalogue,
		       struct columns *columns)
{
	for (size_t i = 0; i < view->column_count; i++)
		columns_add(columns, &view->columns[i]);
	if (view->adapt)
		view->adapt(columns, catalogue);
}

struct column *columns_add(struct columns *columns, const struct column *column)
{
	columns->items = reallocate(columns->items, columns->count + 1, sizeof(*column));
	columns->items[columns->count] = *column;
	return &columns->items[columns->count++];
}

void columns_add_group(struct columns *columns, struct pcmon_metric *const *catalogue,
		       const char *group)
{
	for (; *catalogue; catalogue++)
		if (strcmp((*catalogue)->group, group) == 0)
			columns_add(columns, &(struct column){ .name = (*catalogue)->name,
							       .section = group,
							       .must_count = true });
}

const char *columns_keep(struct columns *columns, char *string)
{
	columns->strings = reallocate(columns->strings, columns->string_count + 1, sizeof(string));
	columns->strings[columns->string_count++] = string;
	return string;
}

const struct column *columns_find(const struct columns *columns, const char *name)
{
	for (size_t i = 0; i < columns->count; i++)
		if (strcmp(columns->items[i].name, name) == 0)
			return &columns->items[i];
	return NULL;
}

void columns_release(struct columns *columns)
{
	for (size_t i = 0; i < columns->string_count; i++)
		free(columns->strings[i]);
	free(columns->strings);
	free(columns->items);
}

void column_add_input(struct column *column, const char *name)
{
	size_t count = 0;

	while (count < MAX_INPUTS && column->inputs[count])
		count++;
	if (count == MAX_INPUTS)
		exit(fail("the module has too many metrics that make up %s; update pcmctl",
			  column->name));
	column->inputs[count] = name;
}

/* Fills in the derivation of the same cell on another row. Returns false if that lacks an input. */
static bool move_derivation(const struct derivation *from, const struct row *row,
			    struct derivation *moved)
{
	*moved = *from;
	moved->row = row;
	for (size_t i = 0; i < from->input_count; i++) {
		size_t field = 0;

		while (&from->row->cells[field].value != from->inputs[i])
			field++;
		if (!row->cells[field].present)
			return false;
		moved->inputs[i] = &row->cells[field].value;
	}
	return true;
}

bool derivation_next(const struct derivation *from, enum pcmon_scope scope, size_t *position,
		     struct derivation *next)
{
	if (row_is(from->row, scope)) {
		*next = *from;
		return (*position)++ == 0;
	}
	while (*position < from->frame->row_count) {
		const struct row *row = from->frame->rows[(*position)++];

		if (row_is(row, scope) && row_is_below(row, from->row) &&
		    move_derivation(from, row, next))
			return true;
	}
	return false;
}

/* Each box starts counting a little before the frame does, so a total has a span of its own. */
double derivation_rate(const struct derivation *from, size_t input)
{
	const struct cell *cell =
		(const void *)((const char *)from->inputs[input] - offsetof(struct cell, value));

	if (!from->frame->totals)
		return cell->value.value;
	return cell->value.value /
	       (cell->span_ns ? (double)cell->span_ns / NS_PER_S : frame_seconds(from->frame));
}

void derive_sum(const struct derivation *from, struct pcmon_value *sum)
{
	for (size_t i = 0; i < from->input_count; i++)
		pcmon_value_add(sum, from->inputs[i]);
}

void derive_excess(const struct derivation *from, struct pcmon_value *excess)
{
	double difference = from->inputs[0]->value - from->inputs[1]->value;

	derive_sum(from, excess);
	excess->value = difference < 0 ? 0 : difference;
}

void derive_quotient(const struct derivation *from, struct pcmon_value *quotient)
{
	derive_sum(from, quotient);
	quotient->value = from->inputs[0]->value / from->inputs[1]->value;
}
