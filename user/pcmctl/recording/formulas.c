// SPDX-License-Identifier: GPL-2.0-only
/* Finds the formula of each derived field, and applies it again; see formulas.h. */
#include <math.h>

#include "formulas.h"
#include "gap_reason.h"
#include "model/view.h"
#include "util/memory.h"
#include "views/views.h"

#define NO_PARENT SIZE_MAX

struct formula {
	const struct column *column;
	size_t field;
	size_t inputs[MAX_INPUTS], input_count;
};

static const struct column *find_derived_column(const char *name)
{
	for (const struct view *const *view = views; *view; view++)
		for (size_t i = 0; i < (*view)->column_count; i++)
			if ((*view)->columns[i].derive && !strcmp((*view)->columns[i].name, name))
				return &(*view)->columns[i];
	return NULL;
}

static bool is_derived(const struct formulas *formulas, size_t field)
{
	for (size_t i = 0; i < formulas->count; i++)
		if (formulas->items[i].field == field)
			return true;
	return false;
}

/*
 * Adds a column's formula if all its inputs are known, and returns whether it did. A field without
 * a formula is treated as counted. That is right for the columns that a view makes at run time,
 * which only add up the events of one box.
 */
static bool add_formula(struct formulas *formulas, const struct frame *frame, size_t field,
			const struct column *column)
{
	struct formula formula = { .column = column, .field = field };

	while (formula.input_count < MAX_INPUTS && column->inputs[formula.input_count]) {
		const char *name = column->inputs[formula.input_count];
		int input = frame_find_field(frame, name);

		if (input < 0 || (find_derived_column(name) && !is_derived(formulas, input)))
			return false;
		formula.inputs[formula.input_count++] = input;
	}
	formulas->items = reallocate(formulas->items, formulas->count + 1, sizeof(formula));
	formulas->items[formulas->count++] = formula;
	return true;
}

static void find_formulas(struct formulas *formulas, const struct frame *frame)
{
	for (bool added = true; added;) {
		added = false;
		for (size_t field = 0; field < frame->field_count; field++) {
			const struct column *column =
				find_derived_column(frame->fields[field].name);

			if (column && !is_derived(formulas, field))
				added |= add_formula(formulas, frame, field, column);
		}
	}
}

static size_t find_parent(const struct frame *frame, size_t row)
{
	for (size_t above = row; above--;)
		if (frame->rows[above] == frame->rows[row]->parent)
			return above;
	return NO_PARENT;
}

/* A rate adds up over rows, and a ratio or a level does not. */
static bool adds_up(const struct field *field)
{
	return strcmp(field->rate_unit, field->total_unit) != 0;
}

static void find_counted_cells(struct formulas *formulas, const struct frame *frame, size_t field)
{
	bool *has_terms = allocate(frame->row_count, sizeof(bool));

	for (size_t row = frame->row_count; row--;) {
		bool present = frame->rows[row]->cells[field].present;
		size_t parent = formulas->parents[row];

		formulas->counted[cell_index(frame, row, field)] = present && !has_terms[row];
		if (parent != NO_PARENT && adds_up(&frame->fields[field]))
			has_terms[parent] |= present || has_terms[row];
	}
	free(has_terms);
}

void formulas_init(struct formulas *formulas, const struct frame *frame)
{
	*formulas = (struct formulas){
		.parents = allocate(frame->row_count, sizeof(size_t)),
		.counted = allocate(frame->row_count * frame->field_count, sizeof(bool)),
	};
	find_formulas(formulas, frame);
	for (size_t row = 0; row < frame->row_count; row++)
		formulas->parents[row] = find_parent(frame, row);
	for (size_t field = 0; field < frame->field_count; field++)
		if (!is_derived(formulas, field))
			find_counted_cells(formulas, frame, field);
}

/*
 * As in a live sample, an idle unattributed row stays out of the sums, unless it is the stack's
 * only row.
 */
static bool is_summed(const struct frame *frame, size_t position)
{
	const struct row *row = frame->rows[position];

	if (!(row->flags & ROW_UNATTRIBUTED) || row->shown)
		return true;
	for (size_t i = 0; i < frame->row_count; i++)
		if (i != position && frame->rows[i]->parent == row->parent)
			return false;
	return true;
}

/* A cell that was recorded as disturbed or unavailable stays so, unless the cause was a gap. */
static bool can_be_computed(const struct cell *cell)
{
	return cell->present &&
	       (cell->value.status <= PCMON_STATUS_ESTIMATED || is_gap(&cell->value));
}

static void clear_sums_above(const struct formulas *formulas, const struct frame *frame, size_t row,
			     size_t field, bool *changed)
{
	while ((row = formulas->parents[row]) != NO_PARENT) {
		struct cell *cell = &frame->rows[row]->cells[field];

		if (!can_be_computed(cell))
			continue;
		cell->value = (struct pcmon_value)PCMON_VALUE_ZERO;
		changed[cell_index(frame, row, field)] = true;
	}
}

static void add_to_sums_above(const struct formulas *formulas, const struct frame *frame,
			      size_t row, size_t field, const bool *changed)
{
	const struct pcmon_value *term = &frame->rows[row]->cells[field].value;

	while ((row = formulas->parents[row]) != NO_PARENT)
		if (changed[cell_index(frame, row, field)])
			pcmon_value_add(&frame->rows[row]->cells[field].value, term);
}

static void compute_sums(const struct formulas *formulas, const struct frame *frame, size_t field,
			 bool *changed)
{
	bool any = false;

	for (size_t row = 0; row < frame->row_count; row++) {
		size_t index = cell_index(frame, row, field);

		if (formulas->counted[index] && changed[index]) {
			clear_sums_above(formulas, frame, row, field, changed);
			any = true;
		}
	}
	for (size_t row = 0; any && row < frame->row_count; row++)
		if (formulas->counted[cell_index(frame, row, field)] && is_summed(frame, row))
			add_to_sums_above(formulas, frame, row, field, changed);
}

static void derive_cell(const struct formulas *formulas, const struct formula *formula,
			const struct frame *frame, size_t row, bool *changed)
{
	struct derivation from = { .frame = frame,
				   .row = frame->rows[row],
				   .field = formula->field,
				   .input_count = formula->input_count };
	struct pcmon_value *result = &frame->rows[row]->cells[formula->field].value;
	bool outdated = false;

	for (size_t i = 0; i < formula->input_count; i++) {
		size_t field = formula->inputs[i], holder = row;

		while (i && formula->column->inherits &&
		       !frame->rows[holder]->cells[field].present &&
		       formulas->parents[holder] != NO_PARENT)
			holder = formulas->parents[holder];
		if (!frame->rows[holder]->cells[field].present)
			return;
		from.inputs[i] = &frame->rows[holder]->cells[field].value;
		outdated |= changed[cell_index(frame, holder, field)];
	}
	if (!outdated)
		return;
	*result = (struct pcmon_value)PCMON_VALUE_ZERO;
	formula->column->derive(&from, result);
	/* As in a live sample, an estimate cannot fill a link beyond its capacity. */
	if (from.row->link.capacity > 0 && field_is_ratio(&frame->fields[formula->field]) &&
	    result->status == PCMON_STATUS_ESTIMATED && result->value > 1)
		result->value = 1;
	changed[cell_index(frame, row, formula->field)] = true;
}

static void drop_non_numbers(const struct frame *frame, const bool *changed)
{
	for (size_t row = 0; row < frame->row_count; row++) {
		for (size_t field = 0; field < frame->field_count; field++) {
			struct pcmon_value *value = &frame->rows[row]->cells[field].value;

			if (changed[cell_index(frame, row, field)] && !isfinite(value->value))
				pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE,
						    NO_DIVISOR_REASON);
		}
	}
}

void formulas_apply(const struct formulas *formulas, const struct frame *frame, bool *changed)
{
	for (size_t field = 0; field < frame->field_count; field++)
		if (adds_up(&frame->fields[field]))
			compute_sums(formulas, frame, field, changed);
	for (size_t i = 0; i < formulas->count; i++)
		for (size_t row = 0; row < frame->row_count; row++)
			if (can_be_computed(&frame->rows[row]->cells[formulas->items[i].field]))
				derive_cell(formulas, &formulas->items[i], frame, row, changed);
	drop_non_numbers(frame, changed);
}

void formulas_release(struct formulas *formulas)
{
	free(formulas->items);
	free(formulas->parents);
	free(formulas->counted);
}
