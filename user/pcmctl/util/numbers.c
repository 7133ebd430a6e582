// SPDX-License-Identifier: GPL-2.0-only
/* Formats numbers and times. See numbers.h. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "numbers.h"

/* clang-format off */
#define TEN(s) s "0" s "1" s "2" s "3" s "4" s "5" s "6" s "7" s "8" s "9"
#define HUNDRED(s) TEN(s "0") TEN(s "1") TEN(s "2") TEN(s "3") TEN(s "4") \
		   TEN(s "5") TEN(s "6") TEN(s "7") TEN(s "8") TEN(s "9")
/* clang-format on */

#define THOUSAND 1000
#define MILLION 1000000
#define BILLION 1000000000

/* The three digits of each number below 1000. Taking digits in threes saves most divisions. */
static const char triples[3 * THOUSAND + 4] = HUNDRED("0") HUNDRED("1") HUNDRED("2") HUNDRED("3")
	HUNDRED("4") HUNDRED("5") HUNDRED("6") HUNDRED("7") HUNDRED("8") HUNDRED("9");

/* Writes the last @count digits of a number below 1000. It copies four bytes, which is one move. */
static inline char *put_digits(char *at, size_t number, size_t count)
{
	memcpy(at, triples + 3 * number + 3 - count, 4);
	return at + count;
}

static inline char *put_six_digits(char *at, uint32_t number)
{
	return put_digits(put_digits(at, number / THOUSAND, 3), number % THOUSAND, 3);
}

static inline char *put_nine_digits(char *at, uint32_t number)
{
	return put_six_digits(put_digits(at, number / MILLION, 3), number % MILLION);
}

static inline char *put_below_thousand(char *at, uint32_t number)
{
	if (number < 10)
		return put_digits(at, number, 1);
	return put_digits(at, number, number < 100 ? 2 : 3);
}

static inline char *put_below_billion(char *at, uint32_t number)
{
	if (number < THOUSAND)
		return put_below_thousand(at, number);
	if (number < MILLION)
		return put_digits(put_below_thousand(at, number / THOUSAND), number % THOUSAND, 3);
	return put_six_digits(put_below_thousand(at, number / MILLION), number % MILLION);
}

static NEVER_INLINE char *put_many_billions(char *at, uint64_t billions)
{
	if (billions < BILLION)
		return put_below_billion(at, billions);
	return put_nine_digits(put_below_thousand(at, billions / BILLION), billions % BILLION);
}

static char *put_unsigned(char *at, uint64_t number)
{
	uint64_t billions;

	if (number < BILLION)
		return put_below_billion(at, number);
	billions = number / BILLION;
	if (billions < THOUSAND)
		at = put_below_thousand(at, billions);
	else
		at = put_many_billions(at, billions);
	return put_nine_digits(at, number - billions * BILLION);
}

void text_unsigned(struct text *text, uint64_t number)
{
	text_end_at(text, put_unsigned(text_reserve(text, NUMBER_ROOM), number));
}

/* Writes the point and nine decimals, and drops the trailing zeros after the first decimal. */
static char *put_fraction(char *at, uint32_t billionths)
{
	char *end;

	*at++ = '.';
	end = put_nine_digits(at, billionths);
	while (end > at + 1 && end[-1] == '0')
		end--;
	return end;
}

static NEVER_INLINE char *put_any_number(char *at, double number, unsigned int decimals)
{
	static const double powers[] = { 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
	uint64_t scale = decimals < ARRAY_SIZE(powers) ? (uint64_t)powers[decimals] : BILLION;
	uint64_t scaled;

	if (number < 0) {
		*at++ = '-';
		number = -number;
	}
	if (!(number * (double)scale < (double)INT64_MAX))
		return at + snprintf(at, NUMBER_ROOM - 1, "%.17g", number);
	scaled = llrint(number * (double)scale);
	at = put_unsigned(at, scaled / scale);
	return decimals ? put_fraction(at, scaled % scale * (BILLION / scale)) : at;
}

char *put_number(char *at, double number, unsigned int decimals)
{
	/* Most cells of a sample are whole numbers. */
	if (!decimals && number >= 0 && number < (double)INT64_MAX)
		return put_unsigned(at, llrint(number));
	return put_any_number(at, number, decimals);
}

void text_number(struct text *text, double number, unsigned int decimals)
{
	text_end_at(text, put_number(text_reserve(text, NUMBER_ROOM), number, decimals));
}

char *put_coverage(char *at, double coverage)
{
	if (coverage >= 1)
		return put_string(at, "1.0");
	if (coverage <= 0)
		return put_string(at, "0.0");
	if (coverage > 0.9999)
		return put_string(at, "0.9999");
	return put_number(at, coverage < 0.0001 ? 0.0001 : coverage, 4);
}

void text_coverage(struct text *text, double coverage)
{
	text_end_at(text, put_coverage(text_reserve(text, NUMBER_ROOM), coverage));
}

void text_time(struct text *text, uint64_t unix_ns)
{
	/* gmtime_r() and strftime() are slow, so the date is formatted only when it changes. */
	static _Thread_local char date[sizeof("2026-01-02T")];
	static _Thread_local time_t date_start = -1;
	uint64_t second = unix_ns / NS_PER_S % 86400;
	time_t midnight = (time_t)(unix_ns / NS_PER_S - second);
	char *at;

	if (midnight != date_start) {
		struct tm calendar;

		strftime(date, sizeof(date), "%Y-%m-%dT", gmtime_r(&midnight, &calendar));
		date_start = midnight;
	}
	at = mempcpy(text_reserve(text, NUMBER_ROOM), date, sizeof(date) - 1);
	at = put_digits(at, second / 3600, 2);
	*at++ = ':';
	at = put_digits(at, second / 60 % 60, 2);
	*at++ = ':';
	at = put_digits(at, second % 60, 2);
	*at++ = '.';
	at = put_digits(at, unix_ns / NS_PER_MS % 1000, 3);
	*at++ = 'Z';
	text_end_at(text, at);
}

void text_quantity(struct text *text, double number, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t prefix = 0;
	int decimals = 0;
	bool has_prefix = strcmp(unit, "ns") == 0;

	for (; !has_prefix && number >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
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
