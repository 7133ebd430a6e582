// SPDX-License-Identifier: GPL-2.0-only
/* Parsers of durations, quantities, numbers and PCI addresses. See parse.h. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base.h"
#include "parse.h"

#define DIGITS "0123456789"

struct factor {
	const char *name;
	double value;
};

/* Takes a plain decimal number, with no sign or exponent. Returns what follows it, or NULL. */
static const char *take_decimal(const char *string, double *number)
{
	size_t length = strspn(string, DIGITS ".");
	char *rest;

	*number = strtod(string, &rest);
	return length && rest == string + length && isfinite(*number) ? rest : NULL;
}

bool parse_duration(const char *string, uint64_t *ns)
{
	static const struct factor units[] = {
		{ .name = "", .value = 1e9 },	  { .name = "us", .value = 1e3 },
		{ .name = "ms", .value = 1e6 },	  { .name = "s", .value = 1e9 },
		{ .name = "m", .value = 60e9 },	  { .name = "min", .value = 60e9 },
		{ .name = "h", .value = 3600e9 },
	};
	double number;
	const char *unit = take_decimal(string, &number);

	/* Allow one space before the unit, since pcmctl prints durations that way. */
	if (unit && unit[0] == ' ' && unit[1])
		unit++;

	for (size_t i = 0; unit && i < ARRAY_SIZE(units); i++) {
		if (strcmp(unit, units[i].name) == 0 &&
		    number * units[i].value < (double)INT64_MAX) {
			*ns = llrint(number * units[i].value);
			return true;
		}
	}
	return false;
}

bool parse_quantity(const char *string, double *value)
{
	static const struct factor prefixes[] = {
		{ .name = "Ki", .value = 0x1p10 }, { .name = "Mi", .value = 0x1p20 },
		{ .name = "Gi", .value = 0x1p30 }, { .name = "Ti", .value = 0x1p40 },
		{ .name = "k", .value = 1e3 },	   { .name = "K", .value = 1e3 },
		{ .name = "M", .value = 1e6 },	   { .name = "G", .value = 1e9 },
		{ .name = "T", .value = 1e12 },	   { .name = "", .value = 1 },
	};
	static const struct factor units[] = {
		{ .name = "", .value = 1 },	     { .name = "B/s", .value = 1 },
		{ .name = "B", .value = 1 },	     { .name = "/s", .value = 1 },
		{ .name = "W", .value = 1 },	     { .name = "b/s", .value = 0.125 },
		{ .name = "bit/s", .value = 0.125 }, { .name = "bps", .value = 0.125 },
	};
	const struct factor *prefix = prefixes;
	double number;
	const char *rest = take_decimal(string, &number);

	if (!rest)
		return false;
	rest += strspn(rest, " ");
	if (strcmp(rest, "%") == 0) {
		*value = number / 100;
		return true;
	}
	while (strncmp(rest, prefix->name, strlen(prefix->name)) != 0)
		prefix++;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strcmp(rest + strlen(prefix->name), units[i].name) == 0) {
			*value = number * prefix->value * units[i].value;
			return isfinite(*value);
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

/* Parses a hexadecimal number of at most @most, and moves @rest past the @separator after it. */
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

bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (; *words; words += strspn(words, " ")) {
		if (strcspn(words, " ") == length && strncmp(words, word, length) == 0)
			return true;
		words += strcspn(words, " ");
	}
	return false;
}
