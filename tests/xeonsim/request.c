// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "request.h"

static __printf(2, 0) void append(struct sim_request *request, const char *format, va_list args)
{
	request->length += vscnprintf(request->reply + request->length,
				      request->size - request->length, format, args);
}

void sim_reply(struct sim_request *request, const char *format, ...)
{
	va_list args;

	if (request->failed)
		return;
	va_start(args, format);
	append(request, format, args);
	va_end(args);
	if (request->length + 1 == request->size)
		sim_fail(request, "the reply is too long");
}

void sim_fail(struct sim_request *request, const char *format, ...)
{
	va_list args;

	if (request->failed)
		return;
	request->failed = true;
	request->length = 0;
	va_start(args, format);
	append(request, format, args);
	va_end(args);
}

bool sim_more(struct sim_request *request)
{
	request->rest = skip_spaces(request->rest);
	return !request->failed && *request->rest;
}

/* Takes the next word only if it is @word. */
bool sim_accept(struct sim_request *request, const char *word)
{
	size_t length = strlen(word);

	if (!sim_more(request) || strncmp(request->rest, word, length))
		return false;
	if (request->rest[length] && !isspace(request->rest[length]))
		return false;
	request->rest += length;
	return true;
}

const char *sim_word(struct sim_request *request, const char *what)
{
	const char *word;

	if (!sim_more(request)) {
		sim_fail(request, "%s is missing", what);
		return "";
	}
	word = request->rest;
	while (*request->rest && !isspace(*request->rest))
		request->rest++;
	if (*request->rest)
		*request->rest++ = '\0';
	return word;
}

u64 sim_number(struct sim_request *request, const char *what, u64 min, u64 max)
{
	const char *word = sim_word(request, what);
	u64 value;

	if (!kstrtou64(word, strstarts(word, "0x") ? 16 : 10, &value) && value >= min &&
	    value <= max)
		return value;
	sim_fail(request, "%s must be a whole number from %llu to %llu, not '%s'", what, min, max,
		 word);
	return min;
}

unsigned int sim_choice(struct sim_request *request, const char *what, const char *const *names,
			unsigned int count)
{
	const char *word = sim_word(request, what);
	int choice = match_string(names, count, word);
	char list[256];
	size_t length = 0;
	unsigned int i;

	if (choice >= 0)
		return choice;
	for (i = 0; i < count; i++)
		length += scnprintf(list + length, sizeof(list) - length, " %s", names[i]);
	sim_fail(request, "unknown %s '%s'; choose from:%s", what, word, list);
	return 0;
}

bool sim_parsed(struct sim_request *request)
{
	if (sim_more(request))
		sim_fail(request, "unexpected '%s'", sim_word(request, "a word"));
	return !request->failed;
}

bool sim_dispatch(struct sim_request *request, const struct sim_verb *verbs)
{
	for (; verbs->name; verbs++) {
		if (sim_accept(request, verbs->name)) {
			verbs->run(request);
			return true;
		}
	}
	return false;
}
