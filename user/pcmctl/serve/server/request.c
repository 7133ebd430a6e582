// SPDX-License-Identifier: GPL-2.0-only
/* Parses an Accept header, and the address that --listen takes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "request.h"
#include "util/parse.h"

#define BLANKS " \t"

static double weight_of(const char *item)
{
	for (item = strchr(item, ';'); item; item = strchr(item, ';')) {
		item += 1 + strspn(item + 1, BLANKS);
		if (strncasecmp(item, "q=", 2) == 0)
			return strtod(item + 2, NULL);
	}
	return 1;
}

static bool has_type(const char *item, const char *type)
{
	item += strspn(item, BLANKS);
	return strcspn(item, ";" BLANKS) == strlen(type) &&
	       strncasecmp(item, type, strlen(type)) == 0;
}

bool prefers_json(const char *accept)
{
	double best = 0;
	bool json = false;
	char item[256];

	while (next_item(&accept, item, sizeof(item))) {
		bool is_json = has_type(item, "application/json");

		if ((is_json || has_type(item, "text/plain")) && weight_of(item) > best) {
			best = weight_of(item);
			json = is_json;
		}
	}
	return json;
}

bool split_address(const char *string, char *address, size_t size, const char **port)
{
	const char *colon = strchr(string, ':'), *end = string + strlen(string);

	*port = NULL;
	if (*string == '[') {
		end = strchr(++string, ']');
		if (!end || (end[1] && end[1] != ':'))
			return false;
		*port = end[1] ? end + 2 : NULL;
	} else if (colon && !strchr(colon + 1, ':')) {
		end = colon;
		*port = colon + 1;
		if (colon == string)
			return (size_t)snprintf(address, size, "::") < size;
	}
	return end > string &&
	       (size_t)snprintf(address, size, "%.*s", (int)(end - string), string) < size;
}
