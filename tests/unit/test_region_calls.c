// SPDX-License-Identifier: GPL-2.0-only
/* Tests the parser of the regions' CSV file, on what libpcmon and spreadsheets write. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "regions/calls.h"

#define HEADER "region,duration_ns,a\n"

static void reads_as_the_clean_file(const char *data, size_t size, char decimal_mark)
{
	struct calls calls;

	cr_assert(calls_parse(&calls, data, size, decimal_mark), "%s: %s", data, calls.error);
	cr_assert(calls.region_count == 2 && calls.event_count == 1, "%s", data);
	cr_assert_str_eq(calls.events[0], "a");
	cr_assert_str_eq(calls.regions[1].name, "y");
	cr_assert(calls.regions[0].values[0] == 123000 && calls.regions[0].values[1] == 0, "%s",
		  data);
	cr_assert(calls.regions[1].values[0] == 1234567 && isnan(calls.regions[1].values[1]));
	calls_release(&calls);
}

Test(region_calls, spreadsheets_change_nothing)
{
	static const char *const files[] = {
		"region,thread,start_ns,duration_ns,a\nx,1,5,123000,0\ny,1,6,1234567,\n",
		"\xef\xbb\xbf\"region\",\"duration_ns\",\"a\"\r\n\"x\",\"123000\",0\r\ny,1234567",
		"sep=;\rRegion;Duration_ns;a;;\r;;;;\r\rx;1,23E+05;0,00;;\r y ;1234567,0;;;\r",
		"My run\na\tregion\tduration_ns\n0.0\tx\t1.23E+05\n\ty\t1\u202f234\u202f567\n",
		"region,duration_ns,a\nx,\"123,000\",0\nregion,duration_ns,a\ny,\"1,234,567\",\n",
		"region;duration_ns;a\nx;123.000;0\ny;1.234.567;\n",
		"region,note,duration_ns,a\nx,odd,123000,0\ny,,1234567,\nTotal,,1357567,0\n",
	};
	static const char ambiguous[] = "region;duration_ns;a\nx;123.000;0\ny;1234567;\n";

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		reads_as_the_clean_file(files[i], strlen(files[i]), 0);
	reads_as_the_clean_file(ambiguous, strlen(ambiguous), ',');
}

Test(region_calls, a_repeated_header_may_have_names_that_need_escapes)
{
	static const char file[] = "region,duration_ns,a\033\377\nx,1,2\n"
				   "region,duration_ns,a\033\377\nx,3,4\n";
	struct calls calls;

	cr_assert(calls_parse(&calls, file, strlen(file), 0), "%s", calls.error);
	cr_assert_str_eq(calls.events[0], "a\\x1b\\xff");
	cr_assert_eq(calls.regions[0].count, 2);
	calls_release(&calls);
}

Test(region_calls, what_cannot_be_read_right_is_refused_with_its_line)
{
	static const char *const cases[][2] = {
		{ "", "no header" },
		{ HEADER "\r\nx,1.000,0\n", "line 3: '1.000' in column duration_ns is 1 or 1000" },
		{ HEADER "x,1,234,5\n", "line 2: '5' is in column 4" },
		{ HEADER "x,1,-3\n", "line 2: '-3' in column a" },
		{ HEADER "x,1,2.5\n", "line 2: '2.5'" },
		{ HEADER "x,1,1e999\n", "line 2: '1e999'" },
		{ HEADER "x,1,###\nx,1,2\n", "line 2: '###'" },
		{ HEADER "x,,2\n", "line 2: this row has no duration_ns" },
		{ HEADER "x,1,\"2\n", "inside quotes" },
		{ HEADER "region,duration_ns,b\n", "line 2: a second header" },
		{ "region,duration_ns,a,a\n", "line 1: two columns" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct calls calls;

		cr_assert_not(calls_parse(&calls, cases[i][0], strlen(cases[i][0]), 0), "%zu", i);
		cr_assert(strstr(calls.error, cases[i][1]), "%s", calls.error);
		calls_release(&calls);
	}
}

Test(region_calls, utf16_is_refused_by_name)
{
	static const uint16_t wide[] = u"\ufeffregion\tduration_ns\ta\r\nx\t123000\t0\r\n";

	/* With and without the byte-order mark. */
	for (size_t skipped = 0; skipped <= 2; skipped += 2) {
		struct calls calls;

		cr_assert_not(calls_parse(&calls, (const char *)wide + skipped,
					  sizeof(wide) - 2 - skipped, 0));
		cr_assert(strstr(calls.error, "UTF-16"), "%s", calls.error);
		calls_release(&calls);
	}
}

Test(region_calls, a_text_column_is_named_and_utf8_stays)
{
	static const char file[] = "region,备注,duration_ns,周期\n解析,odd,1,2\n发送,,3,4\n";
	struct calls calls;

	cr_assert(calls_parse(&calls, file, strlen(file), 0));
	cr_assert(calls.text_column_count == 1 && calls.event_count == 1);
	cr_assert_str_eq(calls.text_columns[0], "备注");
	cr_assert_str_eq(calls.events[0], "周期");
	cr_assert_str_eq(calls.regions[0].name, "解析");
	cr_assert_str_eq(calls.regions[1].name, "发送");
	calls_release(&calls);
}
