// SPDX-License-Identifier: GPL-2.0-only
/* Formats numbers and times. See numbers.h. */
#include <math.h>
#include <time.h>

#include "numbers.h"

#define DECADE(tens) \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
#define FOUR_POWERS(first) \
	UINT64_C(first), UINT64_C(first##0), UINT64_C(first##00), UINT64_C(first##000)

/* Writes exactly @count digits. Taking them in pairs halves the number of divisions. */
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
	/* 1233 / 4096 is just under log10(2), so this is the number of digits, or one less. */
	size_t count = (size_t)(64 - __builtin_clzll(number | 1)) * 1233 / 4096;

	add_digits(text, number, count + ((number | 1) >= powers[count]));
}

void text_number(struct text *text, double number, unsigned int decimals)
{
	uint64_t scale = 1, scaled, fraction;

	/* Most cells of a sample are whole numbers, and many of them are zero. */
	if (!decimals && number >= 0 && number < (double)INT64_MAX) {
		if (number == 0)
			text_char(text, '0');
		else
			text_unsigned(text, llrint(number));
		return;
	}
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
	/* gmtime_r() and strftime() are slow, so the date is formatted only when it changes. */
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
		{ .name = "h", .from_ns = 3600 * NS_PER_S, .ns = 3600 * NS_PER_S },
		{ .name = "min", .from_ns = 120 * NS_PER_S, .ns = 60 * NS_PER_S },
		{ .name = "s", .from_ns = NS_PER_S - NS_PER_MS / 2, .ns = NS_PER_S },
		{ .name = "ms", .from_ns = NS_PER_MS - 500, .ns = NS_PER_MS },
		{ .name = "us", .from_ns = 0, .ns = 1000 },
	};
	const struct unit *unit = units;

	while (ns < unit->from_ns)
		unit++;
	text_printf(text, ns / unit->ns < 999 ? "%.3g %s" : "%.0f %s",
		    (double)ns / (double)unit->ns, unit->name);
}
