// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "text.h"

#define READ_SIZE 16384

void text_grow(struct text *text, size_t more)
{
	text->capacity = 2 * (text->length + more) + 64;
	text->data = reallocate(text->data, text->capacity, 1);
}

void text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}

#define DECADE(tens) \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
#define FOUR_POWERS(first) \
	UINT64_C(first), UINT64_C(first##0), UINT64_C(first##00), UINT64_C(first##000)

/* Writes exactly @count digits, two for each division. */
static inline void add_digits(struct text *text, uint64_t number, size_t count)
{
	static const char pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4")
		DECADE("5") DECADE("6") DECADE("7") DECADE("8") DECADE("9");
	char *start = text_extend(text, count);

	for (; count >= 2; count -= 2, number /= 100)
		memcpy(start + count - 2, pairs + number % 100 * 2, 2);
	if (count)
		*start = (char)('0' + number % 10);
}

void text_unsigned(struct text *text, uint64_t number)
{
	static const uint64_t powers[] = { FOUR_POWERS(1), FOUR_POWERS(10000),
					   FOUR_POWERS(100000000), FOUR_POWERS(1000000000000),
					   FOUR_POWERS(10000000000000000) };
	/* 1233 / 4096 is just under log10(2), so this is the count or one less. */
	size_t count = (size_t)(64 - __builtin_clzll(number | 1)) * 1233 / 4096;

	add_digits(text, number, count + ((number | 1) >= powers[count]));
}

void text_number(struct text *text, double number, unsigned int decimals)
{
	uint64_t scale = 1, scaled, fraction;

	for (unsigned int i = 0; i < decimals; i++)
		scale *= 10;
	if (number < 0) {
		text_char(text, '-');
		number = -number;
	}
	if (!(number * (double)scale < (double)INT64_MAX)) {
		text_printf(text, "%.17g", number);
		return;
	}
	scaled = llrint(number * (double)scale);
	if (!decimals) {
		text_unsigned(text, scaled);
		return;
	}
	text_unsigned(text, scaled / scale);
	for (fraction = scaled % scale; decimals > 1 && fraction % 10 == 0; decimals--)
		fraction /= 10;
	text_char(text, '.');
	add_digits(text, fraction, decimals);
}

void text_coverage(struct text *text, double coverage)
{
	if (coverage >= 1)
		text_add(text, "1.0");
	else if (coverage <= 0)
		text_add(text, "0.0");
	else if (coverage > 0.9999)
		text_add(text, "0.9999");
	else
		text_number(text, coverage < 0.0001 ? 0.0001 : coverage, 4);
}

void text_time(struct text *text, uint64_t unix_ns)
{
	/* The calendar is consulted once a day. */
	static _Thread_local char date[sizeof("2026-01-02T")];
	static _Thread_local time_t date_start = -1;
	uint64_t second = unix_ns / NS_PER_S % 86400;
	time_t midnight = (time_t)(unix_ns / NS_PER_S - second);

	if (midnight != date_start) {
		struct tm calendar;

		strftime(date, sizeof(date), "%Y-%m-%dT", gmtime_r(&midnight, &calendar));
		date_start = midnight;
	}
	text_bytes(text, date, sizeof(date) - 1);
	add_digits(text, second / 3600, 2);
	text_char(text, ':');
	add_digits(text, second / 60 % 60, 2);
	text_char(text, ':');
	add_digits(text, second % 60, 2);
	text_char(text, '.');
	add_digits(text, unix_ns / NS_PER_MS % 1000, 3);
	text_char(text, 'Z');
}

int text_read_file(struct text *text, const char *path, size_t limit)
{
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
	int error = 0;

	if (!file)
		return errno;
	while (!error && !feof(file) && text->length <= limit) {
		size_t got = fread(text_extend(text, READ_SIZE), 1, READ_SIZE, file);

		text->length -= READ_SIZE - got;
		error = ferror(file) ? errno : 0;
	}
	if (file != stdin)
		fclose(file);
	text_string(text);
	return error;
}

char *printable_copy(const char *string)
{
	char *copy = format_string("%s", string);

	for (char *byte = copy; *byte; byte++)
		if (*byte < ' ' || *byte > '~')
			*byte = '?';
	return copy;
}

void text_json_string(struct text *text, const char *string)
{
	text_char(text, '"');
	for (; *string; string++) {
		unsigned char byte = *string;

		if (byte < ' ') {
			text_add(text, byte < 16 ? "\\u000" : "\\u001");
			text_char(text, "0123456789abcdef"[byte % 16]);
			continue;
		}
		if (byte == '"' || byte == '\\')
			text_char(text, '\\');
		text_char(text, *string);
	}
	text_char(text, '"');
}

void text_json_open(struct text *text, const char *key, char bracket)
{
	text_json_key(text, key);
	text_char(text, bracket);
}

void text_json_add_string(struct text *text, const char *key, const char *string)
{
	text_json_key(text, key);
	text_json_string(text, string);
}

void text_json_add_optional(struct text *text, const char *key, const char *string)
{
	if (string && *string)
		text_json_add_string(text, key, string);
}

void text_json_add_unsigned(struct text *text, const char *key, uint64_t number)
{
	text_json_key(text, key);
	text_unsigned(text, number);
}

void text_json_add_words(struct text *text, const char *key, const char *words, char separator)
{
	char *copy = printable_copy(words), *rest = copy;

	text_json_open(text, key, '[');
	while (rest)
		text_json_add_optional(text, NULL, strsep(&rest, (char[]){ separator, '\0' }));
	text_char(text, ']');
	free(copy);
}

void text_csv_cell(struct text *text, const char *string)
{
	const char *quote = strpbrk(string, ",\"\r\n") ? "\"" : "";
	char first = string[strspn(string, " ")];

	text_add(text, quote);
	/* A spreadsheet runs a cell that starts like a formula, even in quotes. */
	if (first && strchr("=+-@\t\r", first))
		text_char(text, '\'');
	for (; *string; string++) {
		if (*string == '"')
			text_char(text, '"');
		text_char(text, *string);
	}
	text_add(text, quote);
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	length = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	va_start(arguments, format);
	vsnprintf(text_extend(text, length), length + 1, format, arguments);
	va_end(arguments);
}

void text_quantity(struct text *text, double number, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t prefix = 0;
	int decimals = 0;

	for (; number >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
		number /= 1000;
	if (number != 0 && number < 99.95)
		decimals = number < 9.995 ? 2 : 1;
	text_printf(text, "%.*f%s%s%s", decimals, number, prefix || *unit ? " " : "",
		    prefixes[prefix], unit);
}

void text_duration(struct text *text, uint64_t ns)
{
	static const struct unit {
		const char *name;
		uint64_t from_ns, ns;
	} units[] = {
		{ "h", 3600 * NS_PER_S, 3600 * NS_PER_S },
		{ "min", 120 * NS_PER_S, 60 * NS_PER_S },
		{ "s", NS_PER_S - NS_PER_MS / 2, NS_PER_S },
		{ "ms", NS_PER_MS - 500, NS_PER_MS },
		{ "us", 0, 1000 },
	};
	const struct unit *unit = units;

	while (ns < unit->from_ns)
		unit++;
	text_printf(text, ns / unit->ns < 999 ? "%.3g %s" : "%.0f %s",
		    (double)ns / (double)unit->ns, unit->name);
}

void text_wrap(struct text *text, const char *words, size_t column, size_t indent, size_t width)
{
	do {
		size_t length = strlen(words), room;

		for (; column < indent; column++)
			text_char(text, ' ');
		room = width > column ? width - column : 1;
		if (length > room) {
			const char *space = memrchr(words, ' ', room + 1);

			length = space ? (size_t)(space - words) : room;
		}
		text_bytes(text, words, length);
		text_char(text, '\n');
		words += length + strspn(words + length, " ");
		column = 0;
	} while (*words);
}
