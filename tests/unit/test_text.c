// SPDX-License-Identifier: GPL-2.0-only
/* The string buffer, and the formatting of numbers, UTF-8, JSON and CSV. */
#include <criterion/criterion.h>

#include "util/csv_cell.h"
#include "util/json.h"
#include "util/numbers.h"
#include "util/text.h"
#include "util/utf8.h"

static struct text text;

static void gives(const char *expected)
{
	cr_assert_str_eq(text_string(&text), expected);
	text_free(&text);
}

Test(text, numbers)
{
	text_unsigned(&text, UINT64_MAX);
	gives("18446744073709551615");
	text_number(&text, 999999999.5, 0);
	gives("1000000000");
	text_number(&text, -0.0105, 6);
	gives("-0.0105");
	text_number(&text, 0.9999999, 6);
	gives("1.0");
	text_number(&text, 1e20, 0);
	gives("1e+20");
}

Test(text, fractions_keep_their_leading_zeros_and_drop_the_trailing_ones)
{
	text_number(&text, 1000.000000001, 10);
	gives("1000.000000001");
	text_number(&text, 0.00100, 6);
	gives("0.001");
	text_number(&text, 12.3456, 3);
	gives("12.346");
	text_number(&text, -9e17, 1);
	gives("-900000000000000000.0");
	text_number(&text, -1.7976931348623157e308, 9);
	gives("-1.7976931348623157e+308");
}

Test(text, partial_coverage_never_reads_as_all_or_nothing)
{
	text_coverage(&text, 0.9999999);
	gives("0.9999");
	text_coverage(&text, 1e-9);
	gives("0.0001");
}

Test(text, times_cross_midnight)
{
	text_time(&text, UINT64_C(1709251199999999999));
	gives("2024-02-29T23:59:59.999Z");
	text_time(&text, UINT64_C(1709251200000000000));
	gives("2024-03-01T00:00:00.000Z");
}

Test(text, quoting)
{
	text_csv_cell(&text, "Co., 2.5\" SSD");
	gives("\"Co., 2.5\"\" SSD\"");
	text_duration(&text, 1234 * (3600 * NS_PER_S));
	gives("1234 h");
	json_quote(&text, "a\"\\\n\033");
	gives("\"a\\\"\\\\\\u000a\\u001b\"");
}

Test(text, quantities_keep_three_digits)
{
	text_quantity(&text, 999.6e6, "B/s");
	gives("1.00 GB/s");
	text_quantity(&text, 12345, "B");
	gives("12.3 kB");
	text_quantity(&text, 0, "B/s");
	gives("0 B/s");
}

Test(text, wrapping)
{
	text_wrap(&text, "one two three abcdefghijk", 0, 2, 9);
	gives("  one two\n  three\n  abcdefg\n  hijk\n");
}

Test(text, unsigned_agrees_with_printf_where_the_length_or_the_top_bit_changes)
{
	struct text ours = { 0 }, theirs = { 0 };
	uint64_t power = 1;

	for (unsigned int i = 0; i < 64; i++, power *= 10) {
		const uint64_t numbers[] = { power - 1, power, UINT64_C(1) << i, UINT64_MAX >> i };

		for (size_t n = 0; n < ARRAY_SIZE(numbers); n++) {
			ours.length = theirs.length = 0;
			text_unsigned(&ours, numbers[n]);
			text_printf(&theirs, "%llu", (unsigned long long)numbers[n]);
			cr_assert_str_eq(text_string(&ours), text_string(&theirs));
		}
	}
	text_free(&ours);
	text_free(&theirs);
}

Test(text, an_empty_text_can_be_added_to_another)
{
	struct text empty = { 0 }, copy = { 0 };

	text_bytes(&copy, empty.data, empty.length);
	cr_assert_str_empty(text_string(&copy));
	text_free(&copy);
}

static void prints_as(const char *name, const char *expected)
{
	char *copy = printable_copy(name);

	cr_assert_str_eq(copy, expected);
	free(copy);
}

Test(text, utf8_stays_and_the_rest_is_escaped)
{
	prints_as("解析 é 😀", "解析 é 😀");
	prints_as("\033[2J\t\x7f\xc2\x9b", "\\x1b[2J\\x09\\x7f\\xc2\\x9b");
	/*
	 * An overlong encoding, a surrogate, a code point beyond Unicode, and a truncated
	 * character.
	 */
	prints_as("\xc0\xaf", "\\xc0\\xaf");
	prints_as("\xed\xa0\x80", "\\xed\\xa0\\x80");
	prints_as("\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80");
	prints_as("\xe8\xa7", "\\xe8\\xa7");
	json_quote(&text, "解\x7f\xc2\x9b\xff");
	gives("\"解\\u007f\\u009b\\ufffd\"");
}

Test(text, widths_are_columns_and_no_character_is_cut)
{
	char array[6];

	cr_assert_eq(utf8_width("a解e\u0301"), 4);
	cr_assert_eq(utf8_fit_columns("解析", 3), strlen("解"));
	utf8_copy(array, sizeof(array), "解析");
	cr_assert_str_eq(array, "解");
	text_align_right(&text, "解析", 6);
	gives("  解析");
	text_wrap(&text, "解析发送 a", 0, 0, 5);
	gives("解析\n发送\na\n");
	text_wrap(&text, "解析", 0, 0, 1);
	gives("解\n析\n");
}

Test(text, json_gets_its_commas)
{
	for (int line = 0; line < 2; line++) {
		json_open(&text, NULL, '{');
		json_put_words(&text, "a", "x y", ' ');
		json_put_flag(&text, "b", line);
		json_put_number(&text, "c", __builtin_nan(""), 0);
		json_close_line(&text);
	}
	gives("{\"a\":[\"x\",\"y\"],\"c\":null}\n{\"a\":[\"x\",\"y\"],\"b\":true,\"c\":null}\n");
}
