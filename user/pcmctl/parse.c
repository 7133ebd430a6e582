// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "parse.h"

#define DIGITS "0123456789"

bool parse_duration(const char *string, uint64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "", 1e9 },   { "us", 1e3 },	{ "ms", 1e6 },	 { "s", 1e9 },
		{ "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 },
	};
	size_t length = strspn(string, DIGITS ".");
	char *unit;
	double number = strtod(string, &unit);

	if (!length || unit != string + length)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strcmp(unit, units[i].name) == 0 && number * units[i].ns < (double)INT64_MAX) {
			*ns = llrint(number * units[i].ns);
			return true;
		}
	}
	return false;
}

bool parse_unsigned(const char *string, uint64_t most, uint64_t *number)
{
	if (!*string || string[strspn(string, DIGITS)])
		return false;
	errno = 0;
	*number = strtoull(string, NULL, 10);
	return !errno && *number <= most;
}

/* Takes a number that is no more than @most and is followed by @separator. */
static bool take_hex(const char **rest, char separator, uint32_t most, uint32_t *number)
{
	size_t length = strspn(*rest, DIGITS "abcdefABCDEF");

	if (!length || length > 8 || (*rest)[length] != separator)
		return false;
	*number = strtoul(*rest, NULL, 16);
	*rest += length + 1;
	return *number <= most;
}

bool parse_pci_address(const char *string, struct pci_address *address)
{
	uint32_t device, function;

	address->domain = 0;
	if (strchr(string, ':') != strrchr(string, ':') &&
	    !take_hex(&string, ':', UINT32_MAX, &address->domain))
		return false;
	if (!take_hex(&string, ':', 0xff, &address->bus) ||
	    !take_hex(&string, '.', 0x1f, &device) || !take_hex(&string, '\0', 7, &function))
		return false;
	address->devfn = device << 3 | function;
	return true;
}

bool next_item(const char **rest, char *item, size_t size)
{
	const char *end;

	if (!*rest)
		return false;
	end = strchrnul(*rest, ',');
	snprintf(item, size, "%.*s", (int)(end - *rest), *rest);
	*rest = *end ? end + 1 : NULL;
	return true;
}
