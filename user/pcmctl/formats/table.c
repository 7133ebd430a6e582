// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table format, which is the default of 'pcmctl watch'.
 *
 * A table is a title, a series of blocks, and footnotes. A block holds as many fields of one
 * section as fit across the screen. Most blocks have a line for each row and a column for each
 * field. Fields that have a struct field.line form a grid instead, with the rows side by side.
 */
#include <inttypes.h>
#include <sys/ioctl.h>

#include "formats.h"
#include "table.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/utf8.h"
#include "writer.h"

#define LABEL_WIDTH 18 /* The least width that is kept for the rows' labels. */
#define STACK_LABEL_WIDTH 12 /* The same, in a block that has no ports. */

/* The ways of shortening a table that is taller than the terminal, in the order they are tried. */
enum brevity {
	IN_FULL,
	COMPACT,
	WITHOUT_CORES,
};

static void end_line(struct text *text)
{
	while (text->length && text->data[text->length - 1] == ' ')
		text->length--;
	text_char(text, '\n');
}

/* Adds @string at exactly @width columns: padded with spaces, or cut and ended with "..". */
static void add_fitted(struct text *text, const char *string, size_t width)
{
	char *cut;

	if (utf8_width(string) <= width) {
		text_align_left(text, string, width);
		return;
	}
	cut = format_string("%.*s..", (int)utf8_fit_columns(string, width - 2), string);
	text_align_left(text, cut, width);
	free(cut);
}

/* Adds a footnote, unless the table has it already. The strings are compared by address. */
static void remember_note(struct table *table, const char *mark, const char *word,
			  const char *reason)
{
	size_t i = 0;

	while (i < table->note_count &&
	       (table->notes[i].word != word || table->notes[i].reason != reason))
		i++;
	if (i == table->note_count && i < MAX_NOTES) {
		table->notes[i].mark = mark;
		table->notes[i].word = word;
		table->notes[i].reason = reason;
		table->note_count++;
	}
}

void table_add_value(struct table *table, const struct field *field,
		     const struct pcmon_value *value, const char *unit, size_t width)
{
	static const char *const marks[] = {
		[PCMON_STATUS_EXACT] = " ",
		[PCMON_STATUS_ESTIMATED] = "~",
		[PCMON_STATUS_DISTURBED] = "!",
		[PCMON_STATUS_UNAVAILABLE] = "n/a",
	};
	bool available = value->status != PCMON_STATUS_UNAVAILABLE;
	struct text *cell = &table->cell;

	cell->length = 0;
	if (value->status != PCMON_STATUS_EXACT)
		remember_note(table, marks[value->status], pcmon_status_name(value->status),
			      value->reason);
	if (available && (value->flags & PCMON_VALUE_UNVERIFIED)) {
		remember_note(table, "?", "unverified",
			      "its encoding or its mapping rests on a guess");
		text_char(cell, '?');
	}
	if (available && field_is_ratio(field))
		text_printf(cell, "%.*f%%", value->value < 9.9995, 100 * value->value);
	else if (available && field_is_factor(field))
		text_printf(cell, "%.*f", value->value > 0 && value->value < 0.1 ? 4 : 2,
			    value->value);
	else if (available && value->value > 0 && strcmp(unit, "s") == 0)
		text_duration(cell, (uint64_t)(value->value * NS_PER_S));
	else if (available)
		text_quantity(cell, value->value, unit);
	text_add(cell, available ? marks[value->status] : "n/a ");
	text_align_right(table->text, text_string(cell), width);
}

/* Whether the row has anything to show in the block being drawn. */
static bool is_in_block(const struct table *table, const struct row *row)
{
	if (table->without_cores && row_is_cpu(row))
		return false;
	for (size_t i = table->first; i < table->end; i++)
		if (table->frame->fields[i].shown && row->cells[i].present)
			return row->shown;
	return false;
}

/* Adds the row's location, such as "Socket 1" or the name of a stack. */
static void add_location(struct text *label, const struct row *row)
{
	if (row->socket == NO_SOCKET)
		text_add(label, row_top_name(row));
	else if (row_is(row, PCMON_SCOPE_SOCKET))
		text_printf(label, "Socket %d", row->socket);
	else
		text_printf(label, "  %s", *row->stack ? row->stack : row->name);
}

/* ---- Bars: shares of one whole, side by side ---- */

#define MIN_BAR_WIDTH 10
#define MAX_BAR_WIDTH 50

/*
 * Ends a row's line with a bar, which has a run of letters for each field of the block that has a
 * struct field.bar. The line has @column columns so far. Adds nothing if there is no room.
 */
static void add_bar(struct table *table, const struct row *row, size_t column)
{
	size_t used = column + strlen(" []"), drawn = 0, width;
	double share = 0;
	bool known = false;

	if (used + MIN_BAR_WIDTH > table->width)
		return;
	width = table->width - used < MAX_BAR_WIDTH ? table->width - used : MAX_BAR_WIDTH;
	for (size_t i = table->first; i < table->end; i++) {
		const struct cell *cell = &row->cells[i];
		char letter = table->frame->fields[i].bar;

		if (!letter || !cell->present || cell->value.status == PCMON_STATUS_UNAVAILABLE)
			continue;
		text_add(table->text, known ? "" : " [");
		known = true;
		share += cell->value.value;
		for (; drawn < width && (double)drawn + 0.5 < share * (double)width; drawn++)
			text_char(table->text, letter);
	}
	if (known)
		text_printf(table->text, "%*s]", (int)(width - drawn), "");
}

/* ---- Blocks with a line for each row and a column for each metric ---- */

#define HEADING_LINES 4
/* Up to this many cards of one model get a line each, which shows their kernel names. */
#define MAX_NAMED_CARDS 8
/* The most lines that list the devices of a port, and of a whole stack such as the chipset's. */
#define PORT_DEVICE_LINES 10
#define STACK_DEVICE_LINES 4

/*
 * Returns one line of a column's heading, which the caller frees. A field that has no heading uses
 * its name, split at the underscores.
 */
static char *heading_line(const struct field *field, size_t line)
{
	const char *rest = field->heading ? field->heading : field->name;
	const char *separator = field->heading ? "\n" : "_";

	for (size_t i = 0; i < line; i++) {
		rest += strcspn(rest, separator);
		rest += *rest != '\0';
	}
	if (line == HEADING_LINES - 1)
		return format_string("%s", rest);
	return format_string("%.*s", (int)strcspn(rest, separator), rest);
}

/* The width of a column, which includes room for a mark on either side of the value. */
static size_t column_width(const struct field *field)
{
	size_t width = field_is_ratio(field) || field_is_factor(field) ? 6 : 9;

	if (!field->shown)
		return 0;
	for (size_t line = 0; line < HEADING_LINES; line++) {
		char *words = heading_line(field, line);

		if (utf8_width(words) > width)
			width = utf8_width(words);
		free(words);
	}
	return width + 2;
}

/*
 * Returns the unit to print after a value. Of a long one, such as "lookups/s", only "/s" is kept.
 */
static const char *short_unit(const char *unit)
{
	const char *divisor = strrchr(unit, '/');

	if (strlen(unit) <= 3)
		return unit;
	return divisor ? divisor : "";
}

/*
 * Whether the row at @position is a stack that has only one port in this block, and no figure that
 * the port lacks. Such a stack gets no line of its own.
 */
static bool repeats_its_port(const struct table *table, size_t position)
{
	const struct frame *frame = table->frame;
	const struct row *stack = frame->rows[position], *port = NULL;

	if (!*stack->stack || *stack->port)
		return false;
	while (++position < frame->row_count && frame->rows[position]->parent == stack) {
		if (!is_in_block(table, frame->rows[position]))
			continue;
		if (port)
			return false;
		port = frame->rows[position];
	}
	for (size_t i = table->first; port && i < table->end; i++)
		if (stack->cells[i].present && !port->cells[i].present)
			return false;
	return port;
}

/* A compact table has no lines for devices, so its label names a device instead of the port. */
static void add_first_device(struct text *label, const struct row *row)
{
	const struct device *device = &row->devices[0];

	text_printf(label, " %s", device_label(device));
	if (row->device_count > 1)
		text_printf(label, " +%zu", row->device_count - 1);
	text_printf(label, " %s", device->name);
}

static void add_label(struct table *table, const struct row *row, bool under_stack)
{
	bool narrow = table->label_width < WIDE_LABEL_WIDTH;
	struct text *label = &table->cell;

	label->length = 0;
	if (under_stack)
		text_add(label, "   ");
	else
		add_location(label, row);
	if (table->compact && row->device_count) {
		add_first_device(label, row);
	} else if (*row->port) {
		text_printf(label, " %s", narrow ? short_address(row->port) : row->port);
		if (row->link.width && !narrow) {
			text_add(label, "  ");
			text_link(label, row->link.speed, row->link.width);
		}
	}
	add_fitted(table->text, text_string(label), table->label_width - 1);
	text_char(table->text, row->flags & ~ROW_UNVERIFIED ? '*' : ' ');
	table->row_flags |= row->flags & ~ROW_UNVERIFIED;
}

static bool is_on_same_bus(const struct device *a, const struct device *b)
{
	const char *slot = strrchr(a->address, ':');

	return slot && strncmp(a->address, b->address, slot - a->address + 1) == 0;
}

/*
 * Returns how many devices, from the first on, share one line. They are neighbours of the same
 * model, such as the functions of one card.
 */
static size_t count_alike(const struct device *devices, size_t count)
{
	size_t model = 1, alike = 1;

	while (model < count && strcmp(devices[model].name, devices->name) == 0)
		model++;
	if (model > MAX_NAMED_CARDS)
		return model;
	while (alike < model &&
	       (!*devices[alike].kernel_names || is_on_same_bus(devices, &devices[alike])))
		alike++;
	return alike;
}

static void add_device_line(struct table *table, const struct device *first, size_t count)
{
	const char *last_names = count > 1 ? first[count - 1].kernel_names : "";
	struct text *line = &table->cell;
	struct device all = *first;

	all.kernel_names =
		format_string("%s%s%s", first->kernel_names, *last_names ? ".." : "", last_names);
	line->length = 0;
	text_printf(line, "      %s ", first->address);
	if (count > 1)
		text_printf(line, "and %zu more: ", count - 1);
	text_device(line, &all);
	free(all.kernel_names);
	add_fitted(table->text, text_string(line), table->width);
	end_line(table->text);
}

/* Lists a row's devices. If they do not all fit, those that have a kernel name are preferred. */
static void add_devices(struct table *table, const struct row *row)
{
	size_t room = *row->port ? PORT_DEVICE_LINES : STACK_DEVICE_LINES;
	size_t lines = 0, named = 0, left_out = 0, alike;

	for (size_t i = 0; i < row->device_count; i += alike, lines++) {
		alike = count_alike(&row->devices[i], row->device_count - i);
		named += *row->devices[i].kernel_names != '\0';
	}
	if (lines > room)
		room--;
	for (size_t i = 0; i < row->device_count; i += alike) {
		bool has_name = *row->devices[i].kernel_names;

		alike = count_alike(&row->devices[i], row->device_count - i);
		named -= has_name;
		if (room > (has_name ? 0 : named)) {
			add_device_line(table, &row->devices[i], alike);
			room--;
		} else {
			left_out += alike;
		}
	}
	if (left_out)
		text_printf(table->text, "      and %zu more: see 'pcmctl topology'\n", left_out);
}

/* Whether an earlier block had a line for the row, and so has listed its devices. */
static bool was_drawn(const struct table *table, const struct row *row)
{
	for (size_t i = 0; i < table->first; i++)
		if (table->frame->fields[i].shown && row->cells[i].present)
			return true;
	return false;
}

static void add_row(struct table *table, const struct row *row, bool under_stack)
{
	size_t start = table->text->length;

	add_label(table, row, under_stack);
	for (size_t i = table->first; i < table->end; i++) {
		const struct field *field = &table->frame->fields[i];

		if (field->shown && row->cells[i].present)
			table_add_value(table, field, &row->cells[i].value,
					short_unit(frame_unit(table->frame, field)),
					column_width(field));
		else
			text_printf(table->text, "%*s", (int)column_width(field), "");
	}
	add_bar(table, row, utf8_width(text_string(table->text) + start));
	end_line(table->text);
	if (!table->compact && !was_drawn(table, row))
		add_devices(table, row);
}

static void add_headings(struct table *table)
{
	for (size_t line = 0; line < HEADING_LINES; line++) {
		size_t start = table->text->length, letters = 0;

		text_printf(table->text, "%*s", (int)table->label_width, "");
		for (size_t i = table->first; i < table->end; i++) {
			const struct field *field = &table->frame->fields[i];
			char *words;

			if (!field->shown)
				continue;
			words = heading_line(field, line);
			text_align_right(table->text, words, column_width(field) - 1);
			text_char(table->text, ' ');
			letters += strlen(words);
			free(words);
		}
		end_line(table->text);
		if (!letters)
			table->text->length = start;
	}
}

/* Draws a block that has a line for each row and a column for each field. */
static void add_columns(struct table *table)
{
	const struct row *stack = NULL;
	int socket = NO_SOCKET;

	add_headings(table);
	for (size_t i = 0; i < table->frame->row_count; i++) {
		const struct row *row = table->frame->rows[i];

		if (!is_in_block(table, row) || repeats_its_port(table, i))
			continue;
		/* Under a filter, a socket has no row of its own, so it needs a heading. */
		if (row->socket != socket && !row_is(row, PCMON_SCOPE_SOCKET))
			text_printf(table->text, "Socket %d\n", row->socket);
		socket = row->socket;
		add_row(table, row, stack && row->parent == stack);
		if (*row->stack && !*row->port)
			stack = row;
	}
}

/* ---- Grids: blocks with a line for each metric, and the rows side by side ---- */

#define CELL_WIDTH 9 /* Room for "?12.3 M~" and a space. */

/**
 * struct grid - a block that is being drawn as a grid
 * @table: The table that it belongs to.
 * @fields: The frame's fields.
 * @headings: The distinct headings of the block's fields. Each row has a cell under each.
 * @heading_count: How many those are.
 * @label_width: The width of the labels at the start of the lines.
 * @rows: The rows that are drawn side by side next.
 * @row_count: How many those are.
 */
struct grid {
	struct table *table;
	const struct field *fields;
	const char **headings;
	size_t heading_count, label_width;
	const struct row **rows;
	size_t row_count;
};

static void measure_grid(struct grid *grid)
{
	for (size_t i = grid->table->first; i < grid->table->end; i++) {
		const struct field *field = &grid->fields[i];
		size_t known = 0;

		while (known < grid->heading_count &&
		       strcmp(grid->headings[known], field->heading) != 0)
			known++;
		if (known == grid->heading_count)
			grid->headings[grid->heading_count++] = field->heading;
		if (utf8_width(field->line) > grid->label_width)
			grid->label_width = utf8_width(field->line);
	}
}

/*
 * Returns the position of the block's first field that has this @line and @heading, or the block's
 * end if there is none. A NULL @heading matches any.
 */
static size_t find_grid_field(const struct grid *grid, const char *line, const char *heading)
{
	size_t i = grid->table->first;

	while (i < grid->table->end && (strcmp(grid->fields[i].line, line) != 0 ||
					(heading && strcmp(grid->fields[i].heading, heading) != 0)))
		i++;
	return i;
}

static void add_grid_headings(const struct grid *grid)
{
	struct table *table = grid->table;
	struct text *text = table->text, *location = &table->cell;

	text_printf(text, "%*s", (int)grid->label_width, "");
	for (size_t r = 0; r < grid->row_count; r++) {
		location->length = 0;
		add_location(location, grid->rows[r]);
		if (grid->heading_count > 1)
			text_char(location, ' ');
		while (grid->heading_count > 1 &&
		       location->length + 3 < grid->heading_count * CELL_WIDTH)
			text_char(location, '-');
		text_printf(text, "%*s ", (int)(grid->heading_count * CELL_WIDTH) - 1,
			    text_string(location));
	}
	end_line(text);
	add_fitted(text, frame_unit(table->frame, &grid->fields[table->first]), grid->label_width);
	for (size_t i = 0; i < grid->row_count * grid->heading_count; i++)
		text_printf(text, "%*s ", CELL_WIDTH - 1, grid->headings[i % grid->heading_count]);
	end_line(text);
}

static void add_grid_line(const struct grid *grid, const char *line)
{
	struct table *table = grid->table;

	add_fitted(table->text, line, grid->label_width);
	for (size_t r = 0; r < grid->row_count; r++) {
		const struct cell *cells = grid->rows[r]->cells;

		for (size_t h = 0; h < grid->heading_count; h++) {
			size_t i = find_grid_field(grid, line, grid->headings[h]);

			if (i < table->end && cells[i].present)
				table_add_value(table, &grid->fields[i], &cells[i].value, "",
						CELL_WIDTH);
			else
				text_printf(table->text, "%*s", CELL_WIDTH, "");
		}
	}
	end_line(table->text);
}

static void add_grid_rows(struct grid *grid)
{
	add_grid_headings(grid);
	for (size_t i = grid->table->first; i < grid->table->end; i++)
		if (find_grid_field(grid, grid->fields[i].line, NULL) == i)
			add_grid_line(grid, grid->fields[i].line);
	grid->row_count = 0;
}

/* Draws a block as a grid. Rows that do not fit side by side continue in another grid below. */
static void add_grid(struct table *table)
{
	const struct frame *frame = table->frame;
	struct grid grid = {
		.table = table,
		.fields = frame->fields,
		.headings = allocate(table->end - table->first, sizeof(void *)),
		.label_width = strlen(frame_unit(frame, &frame->fields[table->first])),
		.rows = allocate(frame->row_count, sizeof(void *)),
	};

	measure_grid(&grid);
	for (size_t i = 0; i < frame->row_count; i++) {
		size_t cells = (grid.row_count + 1) * grid.heading_count;

		if (!is_in_block(table, frame->rows[i]))
			continue;
		if (grid.row_count && grid.label_width + cells * CELL_WIDTH > table->width)
			add_grid_rows(&grid);
		grid.rows[grid.row_count++] = frame->rows[i];
	}
	if (grid.row_count)
		add_grid_rows(&grid);
	free(grid.headings);
	free(grid.rows);
}

/* ---- The whole table ---- */

static bool is_on_ports(const struct frame *frame, size_t field)
{
	for (size_t i = 0; i < frame->row_count; i++)
		if (*frame->rows[i]->port && frame->rows[i]->cells[field].present)
			return true;
	return false;
}

static bool share_a_block(const struct field *field, const struct field *other)
{
	return strcmp(field->section, other->section) == 0 && !field->line == !other->line;
}

/*
 * Sets table->first, table->end and table->label_width for the next block, which takes as many
 * fields of one section as fit. Returns false when no field is left.
 */
static bool next_block(struct table *table)
{
	const struct frame *frame = table->frame;
	size_t room = table->width, min_label_width = STACK_LABEL_WIDTH;
	bool ports = false;

	table->first = table->end;
	while (table->first < frame->field_count && !frame->fields[table->first].shown)
		table->first++;
	for (table->end = table->first; table->end < frame->field_count; table->end++) {
		const struct field *field = &frame->fields[table->end];
		size_t width = field->line ? 0 : column_width(field);

		if (!field->shown || !share_a_block(field, &frame->fields[table->first]))
			break;
		if (is_on_ports(frame, table->end)) {
			ports = true;
			min_label_width =
				table->width < LINE_WIDTH ? LABEL_WIDTH : WIDE_LABEL_WIDTH;
		}
		if (table->end > table->first && room < min_label_width + width)
			break;
		room -= room > width ? width : room;
	}
	min_label_width = ports ? LABEL_WIDTH : STACK_LABEL_WIDTH;
	table->label_width = room < min_label_width ? min_label_width : room;
	if (!ports && room > LABEL_WIDTH)
		table->label_width = LABEL_WIDTH;
	else if (!table->compact && room > WIDE_LABEL_WIDTH + 4)
		table->label_width = WIDE_LABEL_WIDTH + 4;
	return table->end > table->first;
}

static void add_blocks(struct table *table)
{
	const struct field *fields = table->frame->fields;

	while (next_block(table)) {
		if (table->first && !table->compact &&
		    !share_a_block(&fields[table->first], &fields[table->first - 1]))
			text_char(table->text, '\n');
		if (fields[table->first].line)
			add_grid(table);
		else
			add_columns(table);
	}
}

static void add_note(struct table *table, const char *mark, const char *word, const char *reason)
{
	table->cell.length = 0;
	text_printf(&table->cell, "%s%s%s", word, reason ? ": " : "", reason ? reason : "");
	text_add(table->text, mark);
	text_wrap(table->text, text_string(&table->cell), strlen(mark), 4, table->width);
}

static void add_notes(struct table *table)
{
	for (size_t i = 0; i < table->note_count; i++)
		add_note(table, table->notes[i].mark, table->notes[i].word, table->notes[i].reason);
	for (size_t bit = 0; row_flag_texts[bit].name; bit++)
		if (table->row_flags >> bit & 1)
			add_note(table, "*", row_flag_texts[bit].name, row_flag_texts[bit].meaning);
	if (table->without_cores)
		add_note(table, "", "no room for each CPU", "try --socket, --metrics or --count 1");
	if (table->frame->flags & PCMON_SAMPLE_SLOWED)
		add_note(table, "", "slowed", "for more samples, raise " BUDGET_PARAMETER);
}

static void add_title(struct table *table)
{
	const struct frame *frame = table->frame;
	struct text *title = &table->cell;

	title->length = 0;
	text_time(title, frame->unix_ns);
	text_add(title, frame->totals ? "  totals over " : "  rates over ");
	text_duration(title, frame->end_ns - frame->start_ns);
	if (frame->lost)
		text_printf(title, "  (%" PRIu64 " samples lost)", frame->lost);
	text_printf(title, "  %s", frame->machine);
	add_fitted(table->text, text_string(title), table->width);
	end_line(table->text);
}

/* Replaces @text with the whole table, and returns its number of lines. */
static size_t draw(struct text *text, const struct frame *frame, size_t width, enum brevity brevity)
{
	struct table table = {
		.frame = frame,
		.text = text,
		.width = width,
		.compact = brevity >= COMPACT,
		.without_cores = brevity >= WITHOUT_CORES,
	};
	size_t lines = 0;

	text->length = 0;
	add_title(&table);
	if (!frame->row_count)
		text_add(text, "Nothing is plugged in here that could be counted.\n");
	else
		add_blocks(&table);
	add_notes(&table);
	text_free(&table.cell);
	for (size_t i = 0; i < text->length; i++)
		lines += text->data[i] == '\n';
	return lines;
}

static bool has_cores(const struct frame *frame)
{
	for (size_t i = 0; i < frame->row_count; i++)
		if (row_is_cpu(frame->rows[i]))
			return true;
	return false;
}

/*
 * Draws the table over the previous one, line by line, which avoids flicker. A table that is too
 * tall is shortened, so that the screen never scrolls.
 */
static void redraw(struct writer *writer, const struct frame *frame, size_t width, size_t height)
{
	size_t lines = draw(&writer->scratch, frame, width, IN_FULL), shown;
	const char *line;

	if (lines >= height)
		lines = draw(&writer->scratch, frame, width, COMPACT);
	if (lines >= height && has_cores(frame))
		lines = draw(&writer->scratch, frame, width, WITHOUT_CORES);
	shown = lines < height ? lines : height - 2;
	line = text_string(&writer->scratch);
	text_add(&writer->text, writer->frames ? "\033[H" : "\033[H\033[J");
	for (size_t i = 0; i < shown; i++) {
		size_t length = strcspn(line, "\n");

		text_bytes(&writer->text, line, length);
		/*
		 * \033[K erases the rest of the line. After a full line the cursor is still on the
		 * last character, which would be erased too.
		 */
		text_add(&writer->text,
			 utf8_fit_columns(line, width - 1) >= length ? "\033[K\n" : "\n");
		line += length + 1;
	}
	if (shown < lines)
		text_printf(&writer->text, "(%zu more lines: try --socket)\033[K\n", lines - shown);
	text_add(&writer->text, "\033[J");
}

static void render(struct writer *writer, const struct frame *frame)
{
	struct winsize screen = { 0 };
	size_t width = LINE_WIDTH;

	if (!ioctl(writer->fd, TIOCGWINSZ, &screen) && screen.ws_col >= 2 * LABEL_WIDTH &&
	    screen.ws_col < width)
		width = screen.ws_col;
	if (writer->redraw) {
		redraw(writer, frame, width, screen.ws_row > 2 ? screen.ws_row : SIZE_MAX);
		return;
	}
	draw(&writer->scratch, frame, width, IN_FULL);
	text_add(&writer->text, writer->frames ? "\n" : "");
	text_add(&writer->text, text_string(&writer->scratch));
}

const struct format table_format = { .name = "table", .render = render };
