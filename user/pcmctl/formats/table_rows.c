// SPDX-License-Identifier: GPL-2.0-only
/*
 * Applies a layout's folds and its limit to the rows of one block. The sockets always keep their
 * lines.
 */
#include "table_rows.h"
#include "util/memory.h"

/* To be ranked beside the ports, a row without a link is taken to have this capacity, in B/s. */
#define ASSUMED_CAPACITY 32e9
/* A row that has one of these flags needs attention, however little it moves. */
#define ALARMING_FLAGS ROW_LINK_DEGRADED

static bool is_below_socket(const struct row *row)
{
	return row->socket != NO_SOCKET && !row_is(row, PCMON_SCOPE_SOCKET);
}

/* A figure that is disturbed, or that could not be counted this time, may hide traffic. */
static bool shows_no_activity(const struct field *field, const struct pcmon_value *value)
{
	if (value->status == PCMON_STATUS_UNAVAILABLE)
		return (value->flags & (VALUE_LEFT_OUT | VALUE_LACKING)) || field_is_ratio(field) ||
		       field_is_factor(field);
	return value->value == 0 && value->status != PCMON_STATUS_DISTURBED;
}

static bool is_idle(const struct table *table, const struct row *row)
{
	for (size_t i = table->first; i < table->end; i++)
		if (table->widths[i] && row->cells[i].present &&
		    !shows_no_activity(&table->frame->fields[i], &row->cells[i].value))
			return false;
	return !(row->flags & ALARMING_FLAGS);
}

/* Returns the position after the last descendant of the row at @position. */
static size_t end_of_subtree(const struct frame *frame, size_t position)
{
	size_t end = position + 1;

	while (end < frame->row_count && row_is_below(frame->rows[end], frame->rows[position]))
		end++;
	return end;
}

static bool is_empty_stack(const struct frame *frame, size_t position)
{
	const struct row *stack = frame->rows[position];
	size_t end = end_of_subtree(frame, position);

	for (size_t i = position; i < end; i++)
		if (frame->rows[i]->device_count || (i > position && frame->rows[i]->shown))
			return false;
	return row_is(stack, PCMON_SCOPE_STACK);
}

/* Whether some socket has each figure that the top row has. Under --device, none may. */
static bool sockets_cover(const struct table *table, const struct row *top)
{
	for (size_t r = 0; r < table->frame->row_count; r++) {
		const struct row *row = table->frame->rows[r];
		size_t i = table->first;

		if (!row_is(row, PCMON_SCOPE_SOCKET) || !row->shown)
			continue;
		while (i < table->end && (row->cells[i].present || !top->cells[i].present))
			i++;
		if (i == table->end)
			return true;
	}
	return false;
}

/* Returns the layout's fold that leaves out the row at @position, or 0. */
static uint32_t find_fold(const struct table *table, size_t position)
{
	const struct row *row = table->frame->rows[position];

	if (table_folds(table, FOLD_CPUS) && row_is_cpu(row))
		return FOLD_CPUS;
	if (table_folds(table, FOLD_CHANNELS) && row_is(row, PCMON_SCOPE_CHANNEL))
		return FOLD_CHANNELS;
	if (table_folds(table, FOLD_TOP_ROW) && !position && row->socket == NO_SOCKET &&
	    sockets_cover(table, row))
		return FOLD_TOP_ROW;
	if (!is_below_socket(row) || !is_idle(table, row))
		return 0;
	if (table_folds(table, FOLD_IDLE))
		return FOLD_IDLE;
	if (table_folds(table, FOLD_EMPTY) && is_empty_stack(table->frame, position))
		return FOLD_EMPTY;
	return 0;
}

/*
 * If the row at @position is a stack that has no figure that its ports lack, returns how many of
 * them have a line. Otherwise returns 0.
 */
static size_t count_repeated_ports(const struct table *table, const enum row_place *places,
				   size_t position)
{
	const struct frame *frame = table->frame;
	const struct row *stack = frame->rows[position];
	size_t count = 0;

	if (!*stack->stack || *stack->port)
		return 0;
	while (++position < frame->row_count && frame->rows[position]->parent == stack) {
		if (places[position] == PLACE_NONE)
			continue;
		for (size_t i = table->first; i < table->end; i++)
			if (stack->cells[i].present && !frame->rows[position]->cells[i].present)
				return 0;
		count++;
	}
	return count;
}

/* How busy a row is: the use of its link or, in a block without bytes, its highest figure. */
static double load_of(const struct table *table, const struct row *row)
{
	double bytes = -1, other = 0;

	for (size_t i = table->first; i < table->end; i++) {
		const struct cell *cell = &row->cells[i];
		double *most = strcmp(table->frame->fields[i].rate_unit, "B/s") ? &other : &bytes;

		if (table->widths[i] && cell->present &&
		    cell->value.status != PCMON_STATUS_UNAVAILABLE && cell->value.value > *most)
			*most = cell->value.value;
	}
	if (bytes >= 0)
		return bytes / (row->link.capacity > 0 ? row->link.capacity : ASSUMED_CAPACITY);
	return other / ASSUMED_CAPACITY;
}

struct rank {
	size_t position;
	bool alarming;
	double load;
};

static int by_falling_rank(const void *first, const void *second)
{
	const struct rank *a = first, *b = second;

	if (a->alarming != b->alarming)
		return b->alarming - a->alarming;
	if (a->load != b->load)
		return a->load > b->load ? -1 : 1;
	return a->position < b->position ? -1 : 1;
}

/* Keeps the lines of the busiest rows from @start to @end, which are those of one socket. */
static void limit_socket(const struct table *table, enum row_place *places, size_t start,
			 size_t end)
{
	struct rank *ranks = allocate(end - start, sizeof(*ranks));
	size_t count = 0, limit = table->layout->row_limit;

	for (size_t i = start; i < end; i++) {
		const struct row *row = table->frame->rows[i];

		if (places[i] == PLACE_OWN_LINE && is_below_socket(row))
			ranks[count++] = (struct rank){ .position = i,
							.alarming = row->flags & ALARMING_FLAGS,
							.load = load_of(table, row) };
	}
	qsort(ranks, count, sizeof(*ranks), by_falling_rank);
	/* A single row beyond the limit takes no more room than a summary of it would. */
	if (limit && count == limit + 1)
		limit++;
	for (size_t i = limit; i < count; i++)
		places[ranks[i].position] = PLACE_AMONG_OTHERS;
	free(ranks);
}

static void limit_rows(const struct table *table, enum row_place *places)
{
	const struct frame *frame = table->frame;

	for (size_t start = 0, end = 0; start < frame->row_count; start = end) {
		while (end < frame->row_count &&
		       frame->rows[end]->socket == frame->rows[start]->socket)
			end++;
		limit_socket(table, places, start, end);
	}
}

enum row_place *table_place_rows(struct table *table)
{
	const struct frame *frame = table->frame;
	enum row_place *places = allocate(frame->row_count, sizeof(*places));

	for (size_t i = 0; i < frame->row_count; i++) {
		uint32_t fold;

		if (!table_block_has(table, frame->rows[i]))
			continue;
		fold = find_fold(table, i);
		table->folded |= fold;
		places[i] = fold ? PLACE_NONE : PLACE_OWN_LINE;
	}
	/* A stack with one port always shares that port's line. */
	for (size_t i = 0; i < frame->row_count; i++) {
		size_t ports = count_repeated_ports(table, places, i);

		if (ports == 1 || (ports && table_folds(table, FOLD_STACKS)))
			places[i] = PLACE_NONE;
	}
	if (table->layout->row_limit != NO_LIMIT)
		limit_rows(table, places);
	return places;
}
