// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses the CSV file of libpcmon's regions. A spreadsheet may have saved the file again, so this
 * accepts other delimiters, decimal commas, title lines, columns of remarks and a row of totals.
 */
#include <csv.h>
#include <math.h>
#include <strings.h>

#include "calls.h"
#include "count.h"
#include "util/memory.h"
#include "util/text.h"
#include "util/utf8.h"

#define MAX_COLUMNS 256
#define MAX_REGIONS 4096
#define MAX_TITLE_LINES 100
/* The arguments of "%.*s" for a cell that a message quotes. A long cell is cut. */
#define QUOTED(cell) (int)utf8_fit_bytes(cell, 60), (cell)
#define NOT_A_COUNT \
	"'%.*s' in column %s is not a whole number of 0 or more; correct it, or delete its row"

/*
 * What a column holds. A number of 0 or more is instead an index into a call's values: 0 for the
 * duration, and 1 + n for event n.
 */
enum {
	COLUMN_UNNAMED = -1,
	COLUMN_UNUSED = -2,
	COLUMN_REGION = -3,
};

/**
 * struct reader - the state of one attempt to parse the file
 * @calls: The result.
 * @line: The number of the current line.
 * @decimal_mark: '.' or ',', or 0 if it is not known.
 * @row: The cells of the current row, each ended by a NUL.
 * @starts: The offset of each cell in @row.
 * @cell_count: How many cells the row has so far.
 * @has_header: The header has been found. Lines before it are skipped as titles.
 * @columns: What each column holds.
 * @region_column: The column of the regions' names.
 * @duration_column: The column of the durations.
 * @saw_point: Some number is valid only with a decimal point.
 * @saw_comma: Some number is valid only with a decimal comma.
 * @ambiguity: The error message for the first number whose value depends on the decimal mark.
 * @first_word: For each event, the error message for its first cell that is text. A column that has
 *	only text is taken for remarks and left out, without an error.
 * @has_number: For each event, whether its column has a number.
 * @call_count: The number of calls so far.
 * @total_ns: The sum of their durations, by which a row of totals is recognised.
 */
struct reader {
	struct calls *calls;
	size_t line;
	char decimal_mark;

	struct text row;
	size_t starts[MAX_COLUMNS], cell_count;

	bool has_header;
	int columns[MAX_COLUMNS];
	size_t region_column, duration_column;

	bool saw_point, saw_comma;
	char *ambiguity;

	char *first_word[PCMON_REGION_MAX_EVENTS];
	bool has_number[PCMON_REGION_MAX_EVENTS];

	size_t call_count;
	double total_ns;
};

/* Records @message as the error, unless there is one already, and frees it. */
static void refuse(struct reader *reader, char *message)
{
	if (!reader->calls->error)
		reader->calls->error = format_string("line %zu: %s", reader->line, message);
	free(message);
}

static const char *cell(const struct reader *reader, size_t column)
{
	return column < reader->cell_count ? reader->row.data + reader->starts[column] : "";
}

/* Returns the column of the current row that holds @name, or MAX_COLUMNS if there is none. */
static size_t find_cell(const struct reader *reader, const char *name)
{
	for (size_t i = 0; i < reader->cell_count; i++)
		if (strcasecmp(cell(reader, i), name) == 0)
			return i;
	return MAX_COLUMNS;
}

static int header_column(struct reader *reader, size_t column)
{
	const char *name = cell(reader, column);
	struct calls *calls = reader->calls;

	if (!*name)
		return COLUMN_UNNAMED;
	if (find_cell(reader, name) != column)
		refuse(reader,
		       format_string("two columns are named '%.*s'; remove one", QUOTED(name)));
	if (column == reader->region_column)
		return COLUMN_REGION;
	if (column == reader->duration_column)
		return 0;
	if (strcasecmp(name, "thread") == 0 || strcasecmp(name, "start_ns") == 0)
		return COLUMN_UNUSED;
	if (calls->event_count == PCMON_REGION_MAX_EVENTS) {
		refuse(reader, format_string("more than %d events", PCMON_REGION_MAX_EVENTS));
		return COLUMN_UNUSED;
	}
	calls->events[calls->event_count++] = printable_copy(name);
	return (int)calls->event_count;
}

static void take_header(struct reader *reader)
{
	reader->region_column = find_cell(reader, "region");
	reader->duration_column = find_cell(reader, "duration_ns");
	reader->has_header =
		reader->region_column < MAX_COLUMNS && reader->duration_column < MAX_COLUMNS;
	for (size_t i = 0; reader->has_header && i < MAX_COLUMNS; i++)
		reader->columns[i] = header_column(reader, i);
}

/* Files that were concatenated repeat their header. Each repeat must name the same events. */
static void check_repeated_header(struct reader *reader)
{
	for (size_t i = 0; i < MAX_COLUMNS; i++) {
		/* The events' names are stored with escapes, so they must be compared with them. */
		char *name = printable_copy(cell(reader, i));
		int column = reader->columns[i];

		if ((column > 0 && strcmp(name, reader->calls->events[column - 1]) != 0) ||
		    (column == COLUMN_UNNAMED && *name))
			refuse(reader,
			       format_string(
				       "a second header has other events; split the file here"));
		free(name);
	}
}

static double take_value(struct reader *reader, const char *string, const char *column)
{
	struct count point, comma;
	bool by_point = reader->decimal_mark != ',' && count_parse(string, '.', &point);
	bool by_comma = reader->decimal_mark != '.' && count_parse(string, ',', &comma);
	const struct count *count = by_point ? &point : &comma;

	if (by_point && by_comma && point.value != comma.value) {
		if (!reader->ambiguity)
			reader->ambiguity = format_string(
				"line %zu: '%s' in column %s is %.15g or %.15g; add '--decimal point' or '--decimal comma', or save it without thousands separators",
				reader->line, string, column, point.value, comma.value);
		return 0;
	}
	if ((!by_point && !by_comma) || !count->whole) {
		refuse(reader, format_string(NOT_A_COUNT, QUOTED(string), column));
		return 0;
	}
	reader->saw_point |= !by_comma;
	reader->saw_comma |= !by_point;
	reader->calls->rounded += count->rounded;
	return count->value;
}

static double take_count(struct reader *reader, const char *string, size_t event)
{
	const char *name = reader->calls->events[event];

	if (*string >= '0' && *string <= '9')
		reader->has_number[event] = true;
	if (strchr("+-.,0123456789", *string))
		return take_value(reader, string, name);
	if (!reader->first_word[event])
		reader->first_word[event] =
			format_string("line %zu: " NOT_A_COUNT, reader->line, QUOTED(string), name);
	return NAN;
}

static void remove_event(struct calls *calls, size_t event)
{
	size_t width = 1 + calls->event_count;

	for (size_t i = 0; i < calls->region_count; i++) {
		double *values = calls->regions[i].values, *kept = values;

		for (size_t at = 0; at < calls->regions[i].count * width; at++)
			if (at % width != 1 + event)
				*kept++ = values[at];
	}
	calls->text_columns[calls->text_column_count++] = calls->events[event];
	memmove(calls->events + event, calls->events + event + 1,
		(--calls->event_count - event) * sizeof(char *));
}

static void drop_text_columns(struct reader *reader)
{
	for (size_t event = reader->calls->event_count; event--;) {
		char *message = reader->first_word[event];

		if (message && !reader->has_number[event])
			remove_event(reader->calls, event);
		else if (message && !reader->calls->error)
			reader->calls->error = format_string("%s", message);
		free(message);
	}
}

static struct region *find_region(struct calls *calls, const char *name)
{
	for (size_t i = 0; i < calls->region_count; i++)
		if (strcmp(calls->regions[i].name, name) == 0)
			return &calls->regions[i];
	if (calls->region_count == MAX_REGIONS)
		return NULL;
	calls->regions = reallocate(calls->regions, calls->region_count + 1, sizeof(struct region));
	calls->regions[calls->region_count] = (struct region){ .name = format_string("%s", name) };
	return &calls->regions[calls->region_count++];
}

static double *add_call(struct calls *calls, struct region *region)
{
	double *values;

	if (region->count == region->capacity) {
		region->capacity = 2 * region->capacity + 1;
		region->values = reallocate(region->values, region->capacity,
					    (1 + calls->event_count) * sizeof(double));
	}
	values = call_values(calls, region, region->count++);
	for (size_t i = 0; i <= calls->event_count; i++)
		values[i] = NAN;
	return values;
}

/* Whether the current row is one that a spreadsheet has added for the sums of the columns. */
static bool is_total(const struct reader *reader, const char *name, double ns)
{
	return reader->call_count > 1 && ns == reader->total_ns &&
	       (strcasestr(name, "total") || strcasestr(name, "sum"));
}

static void take_call(struct reader *reader)
{
	const char *name = cell(reader, reader->region_column);
	const char *duration = cell(reader, reader->duration_column);
	struct calls *calls = reader->calls;
	struct region *region;
	double *values, ns;

	if (!*name || !*duration) {
		refuse(reader, format_string("this row has no %s; delete it",
					     *name ? "duration_ns" : "region"));
		return;
	}
	ns = take_value(reader, duration, "duration_ns");
	if (is_total(reader, name, ns))
		return;
	reader->call_count++;
	reader->total_ns += ns;
	region = find_region(calls, name);
	if (!region) {
		refuse(reader, format_string("more than %d regions", MAX_REGIONS));
		return;
	}
	values = add_call(calls, region);
	values[0] = ns;
	for (size_t i = 0; i < reader->cell_count; i++) {
		const char *string = cell(reader, i);
		int column = reader->columns[i];

		if (*string && column > 0)
			values[column] = take_count(reader, string, column - 1);
		else if (*string && column == COLUMN_UNNAMED)
			refuse(reader,
			       format_string(
				       "'%.*s' is in column %zu, which has no name; delete it, or quote a number that has commas",
				       QUOTED(string), i + 1));
	}
}

static void on_cell(void *bytes, size_t length, void *context)
{
	struct reader *reader = context;
	const char *string = bytes;

	while (length && *string == ' ')
		string++, length--;
	while (length && string[length - 1] == ' ')
		length--;
	if (length && memchr(string, '\0', length))
		refuse(reader,
		       format_string("this is not text, or it is UTF-16; save it as CSV in UTF-8"));
	if (reader->cell_count == MAX_COLUMNS) {
		if (length)
			refuse(reader, format_string("more than %d columns", MAX_COLUMNS));
		return;
	}
	reader->starts[reader->cell_count++] = reader->row.length;
	text_bytes(&reader->row, length ? string : "", length);
	text_char(&reader->row, '\0');
}

static void on_row(int terminator UNUSED, void *context)
{
	struct reader *reader = context;
	bool blank = reader->row.length == reader->cell_count;

	if (!reader->has_header)
		take_header(reader);
	else if (strcasecmp(cell(reader, reader->duration_column), "duration_ns") == 0)
		check_repeated_header(reader);
	else if (!blank)
		take_call(reader);
	reader->row.length = reader->cell_count = 0;
}

/* Returns the length of the first line, including its LF, CRLF or CR. */
static size_t line_length(const char *data, size_t size)
{
	size_t length = 1;

	while (length < size && data[length - 1] != '\n' &&
	       (data[length - 1] != '\r' || data[length] == '\n'))
		length++;
	return length;
}

/* Parses the file with one delimiter. libcsv does not count lines, so it gets one at a time. */
static void read_rows(struct reader *reader, const char *data, size_t size, char delimiter)
{
	struct csv_parser parser;

	csv_init(&parser, 0);
	csv_set_delim(&parser, delimiter);
	while (size && !reader->calls->error &&
	       (reader->has_header || reader->line < MAX_TITLE_LINES)) {
		size_t length = line_length(data, size);

		reader->line++;
		if (csv_parse(&parser, data, length, on_cell, on_row, reader) != length)
			refuse(reader, format_string("%s", csv_strerror(csv_error(&parser))));
		data += length;
		size -= length;
	}
	csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
	if (!size && csv_fini(&parser, on_cell, on_row, reader) && reader->has_header)
		refuse(reader, format_string("the file ends inside quotes; close the open one"));
	csv_free(&parser);
	text_free(&reader->row);
	drop_text_columns(reader);
}

/*
 * Parses the file. If a number such as 1,234 is ambiguous, but other numbers show which decimal
 * mark the file uses, returns that mark so that the caller can parse again. Otherwise returns 0.
 */
static char read_text(struct calls *calls, const char *data, size_t size, char decimal_mark)
{
	struct reader reader = { 0 };

	/* Try each delimiter until one gives a valid header. */
	for (const char *delimiter = ",;\t|"; *delimiter && !reader.has_header; delimiter++) {
		calls_release(calls);
		reader = (struct reader){ .calls = calls, .decimal_mark = decimal_mark };
		read_rows(&reader, data, size, *delimiter);
	}
	if (!reader.has_header && !calls->error)
		calls->error = format_string(
			"no header names the columns 'region' and 'duration_ns'; give the CSV that libpcmon's regions wrote");
	if (calls->error || !reader.ambiguity) {
		free(reader.ambiguity);
		return 0;
	}
	calls->error = reader.ambiguity;
	if (reader.saw_point == reader.saw_comma)
		return 0;
	return reader.saw_point ? '.' : ',';
}

static bool starts_with(const char *data, size_t size, const char *prefix)
{
	return size >= strlen(prefix) && memcmp(data, prefix, strlen(prefix)) == 0;
}

bool calls_parse(struct calls *calls, const char *data, size_t size, char decimal_mark)
{
	*calls = (struct calls){ 0 };
	/* A spreadsheet starts a file with the byte-order mark of its encoding. */
	if (starts_with(data, size, "\xff\xfe") || starts_with(data, size, "\xfe\xff")) {
		calls->error = format_string("this file is in UTF-16; save it as UTF-8");
		return false;
	}
	if (starts_with(data, size, "\xef\xbb\xbf")) {
		data += 3;
		size -= 3;
	}
	decimal_mark = read_text(calls, data, size, decimal_mark);
	if (decimal_mark)
		read_text(calls, data, size, decimal_mark);
	return !calls->error;
}

void calls_release(struct calls *calls)
{
	for (size_t i = 0; i < calls->event_count; i++)
		free(calls->events[i]);
	for (size_t i = 0; i < calls->text_column_count; i++)
		free(calls->text_columns[i]);
	for (size_t i = 0; i < calls->region_count; i++) {
		free(calls->regions[i].name);
		free(calls->regions[i].values);
	}
	free(calls->regions);
	free(calls->error);
	*calls = (struct calls){ 0 };
}
