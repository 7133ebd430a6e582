// SPDX-License-Identifier: GPL-2.0-only
/* A table for people. Columns that do not fit side by side go in further blocks below. */
#include <inttypes.h>
#include <sys/ioctl.h>

#include "table.h"
#include "writer.h"

#define LABEL_WIDTH 18 /* the least that columns leave for the rows' labels */
#define STACK_LABEL_WIDTH 12 /* likewise, in a block without ports */

/* What a table gives up to fit a terminal, in this order. */
enum brevity {
	IN_FULL,
	COMPACT,
	WITHOUT_CORES,
};

void table_end_line(struct text *text)
{
	while (text->length && text->data[text->length - 1] == ' ')
		text->length--;
	text_char(text, '\n');
}

void table_add_fitted(struct text *text, const char *string, size_t width)
{
	if (strlen(string) > width)
		text_printf(text, "%.*s..", (int)width - 2, string);
	else
		text_printf(text, "%-*s", (int)width, string);
}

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
	static const char *const marks[] = { " ", "~", "!", "n/a" };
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
	text_printf(table->text, "%*s", (int)width, text_string(cell));
}

bool table_in_block(const struct table *table, const struct row *row)
{
	if (table->without_cores && row_is_cpu(row))
		return false;
	for (size_t i = table->first; i < table->end; i++)
		if (table->frame->fields[i].shown && row->cells[i].present)
			return row->shown;
	return false;
}

void table_add_place(struct text *label, const struct row *row)
{
	if (row->socket == NO_SOCKET)
		text_add(label, row_top_name(row));
	else if (row_is(row, PCMON_SCOPE_SOCKET))
		text_printf(label, "Socket %d", row->socket);
	else
		text_printf(label, "  %s", *row->stack ? row->stack : row->name);
}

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

/* Takes as many of one section's columns as fit. Returns false when none is left. */
static bool next_block(struct table *table)
{
	const struct frame *frame = table->frame;
	size_t room = table->width, least = STACK_LABEL_WIDTH;
	bool ports = false;

	table->first = table->end;
	while (table->first < frame->field_count && !frame->fields[table->first].shown)
		table->first++;
	for (table->end = table->first; table->end < frame->field_count; table->end++) {
		const struct field *field = &frame->fields[table->end];
		size_t width = field->line ? 0 : table_column_width(field);

		if (!field->shown || !share_a_block(field, &frame->fields[table->first]))
			break;
		if (is_on_ports(frame, table->end)) {
			ports = true;
			least = table->width < LINE_WIDTH ? LABEL_WIDTH : WIDE_LABEL_WIDTH;
		}
		if (table->end > table->first && room < least + width)
			break;
		room -= room > width ? width : room;
	}
	least = ports ? LABEL_WIDTH : STACK_LABEL_WIDTH;
	table->label_width = room < least ? least : room;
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
			table_add_grid(table);
		else
			table_add_columns(table);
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
	table_add_fitted(table->text, text_string(title), table->width);
	table_end_line(table->text);
}

/* Returns the number of lines. */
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

/* Overwrites the screen line by line, which does not flicker, and never lets it scroll. */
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
		/* After a full line the cursor is still on its last character, which this would erase. */
		text_add(&writer->text, length < width ? "\033[K\n" : "\n");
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
