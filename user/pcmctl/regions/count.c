// SPDX-License-Identifier: GPL-2.0-only
/* Parses a number that may have thousands separators, a decimal comma or an exponent. */
#include <math.h>
#include <string.h>

#include "count.h"
#include "util/base.h"

#define DIGITS "0123456789"
#define MAX_LENGTH 64

/* Returns the length of the thousands separator at the start of @string, or 0 if there is none. */
static size_t separator_length(const char *string, char decimal_mark)
{
	static const char *const separators[] = {
		",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"
	};

	for (size_t i = 0; i < ARRAY_SIZE(separators); i++)
		if (*string != decimal_mark &&
		    strncmp(string, separators[i], strlen(separators[i])) == 0)
			return strlen(separators[i]);
	return 0;
}

static size_t copy_digits(const char **from, char **to)
{
	size_t length = strspn(*from, DIGITS);

	*to = mempcpy(*to, *from, length);
	*from += length;
	return length;
}

/*
 * Copies the digits before the decimal mark, without separators. Returns false if they are grouped
 * wrongly. The last group has three digits. Earlier ones have three or, as in India, two.
 */
static bool copy_integer(const char **from, char **to, char decimal_mark)
{
	bool may_group = **from != '0';
	size_t length = copy_digits(from, to), separator = separator_length(*from, decimal_mark);

	if (!length || !separator)
		return length;
	if (length > 3 || !may_group)
		return false;
	do {
		*from += separator;
		length = copy_digits(from, to);
		separator = separator_length(*from, decimal_mark);
	} while (separator && (length == 2 || length == 3));
	return length == 3;
}

bool count_parse(const char *string, char decimal_mark, struct count *count)
{
	char plain[MAX_LENGTH + 1], *end = plain;
	size_t decimals = 0;
	long exponent = 0;

	string += *string == '+';
	if (strlen(string) > MAX_LENGTH || !copy_integer(&string, &end, decimal_mark))
		return false;
	if (*string == decimal_mark) {
		string++;
		*end++ = '.';
		decimals = copy_digits(&string, &end);
	}
	if (*string == 'E' || *string == 'e')
		exponent = strtol(string + 1, NULL, 10);
	else if (*string)
		return false;
	memcpy(end, string, strlen(string) + 1);
	count->value = strtod(plain, &end);
	count->whole = count->value == floor(count->value);
	count->rounded = exponent > (long)decimals;
	return !*end && count->value <= 0x1p64;
}
