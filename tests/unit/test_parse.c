// SPDX-License-Identifier: GPL-2.0-only
/* The parsers of the values that users type. */
#include <criterion/criterion.h>

#include "util/base.h"
#include "util/parse.h"

Test(parse, durations)
{
	static const struct {
		const char *string;
		uint64_t us;
	} good[] = {
		{ "0.5", 500000 }, { ".25s", 250000 },	{ "500ms", 500000 },	{ "20us", 20 },
		{ "0.001", 1000 }, { "2m", 120000000 }, { "1.5h", 5400000000 }, { "10 ms", 10000 },
	};
	static const char *const bad[] = { "",	    ".",    "s",	  "-1",	 " 1",
					   "1 ",    "1e3",  "0x10",	  "nan", "inf",
					   "1.2.3", "1sec", "9999999999h" };
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		cr_assert(parse_duration(good[i].string, &ns) && ns == good[i].us * 1000, "%s",
			  good[i].string);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		cr_assert_not(parse_duration(bad[i], &ns), "%s", bad[i]);
}

Test(parse, quantities)
{
	static const struct {
		const char *string;
		double value;
	} good[] = {
		{ "10GB/s", 1e10 },    { "1.5M", 1.5e6 }, { "50%", 0.5 },
		{ "2 GiB/s", 0x1p31 }, { "7", 7 },	  { "100Gbit/s", 12.5e9 },
		{ "8Gb/s", 1e9 },      { "3k/s", 3000 },
	};
	static const char *const bad[] = {
		"", "GB/s", "-1", "1e9", "10gb/s", "1,5G", "5G%", "1GG"
	};
	double value;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		cr_assert(parse_quantity(good[i].string, &value) && value == good[i].value, "%s",
			  good[i].string);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		cr_assert_not(parse_quantity(bad[i], &value), "%s", bad[i]);
}

Test(parse, whole_numbers)
{
	static const char *const bad[] = { "", "-1", "+1", "1.0", "7x", "18446744073709551616" };
	uint64_t number;

	cr_assert(parse_unsigned("010", 10, &number) && number == 10);
	cr_assert_not(parse_unsigned("11", 10, &number));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		cr_assert_not(parse_unsigned(bad[i], UINT64_MAX, &number), "%s", bad[i]);
}

Test(parse, pci_addresses)
{
	static const char *const bad[] = { "eth0",     "17:00",	      "17:20.0", "17:00.8",
					   "100:00.0", "0:0:17:00.0", "17:00.0x" };
	struct pci_address at;

	cr_assert(parse_pci_address("Af:02.1", &at) && at.domain == 0 && at.bus == 0xaf &&
		  at.devfn == 17);
	cr_assert(parse_pci_address("10000:01:00.0", &at) && at.domain == 0x10000 && at.bus == 1);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		cr_assert_not(parse_pci_address(bad[i], &at), "%s", bad[i]);
}
