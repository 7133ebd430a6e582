// SPDX-License-Identifier: GPL-2.0-only
/* Rewrites PCM's "core/fixed" as one event for each fixed counter. See core_fixed.h. */
#include <strings.h>

#include "core_fixed.h"
#include "util/memory.h"
#include "words.h"

/* The control register has four bits for each counter. The fourth asks for an interrupt. */
#define BITS_PER_COUNTER 4
#define IN_KERNEL 1
#define IN_USER 2
#define ANY_THREAD 4

static const struct {
	const char *event, *label;
} counters[] = {
	{ .event = "instructions", .label = "InstructionsRetired" },
	{ .event = "cycles", .label = "Cycles" },
	{ .event = "ref-cycles", .label = "RefCycles" },
	{ .event = "slots", .label = "TopDownSlots" },
};

struct request {
	bool fixed;
	uint64_t control;
	const char *label;
	const char *unknown; /* a term that is none of the above */
};

static void take_term(struct request *request, char *term)
{
	const char *rest;

	if (strcasecmp(term, "fixed") == 0) {
		request->fixed = true;
	} else if (strncasecmp(term, "name=", 5) == 0) {
		request->label = trim(term + 5);
	} else if (strncasecmp(term, "config=", 7) == 0) {
		rest = scan_number(term + 7, &request->control);
		if (!rest || *rest)
			request->unknown = term;
	} else if (*term) {
		request->unknown = term;
	}
}

static bool add_events(const struct request *request, const char *unit, struct text *events,
		       struct text *why)
{
	if (request->unknown)
		return refuse(why, "fixed takes only config=NUMBER and name=, not '%s'",
			      request->unknown);
	if (request->control >> (BITS_PER_COUNTER * ARRAY_SIZE(counters)))
		return refuse(why, "config has four bits for each of the first %zu fixed counters",
			      ARRAY_SIZE(counters));
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		uint64_t bits = request->control >> (BITS_PER_COUNTER * i);

		if (bits & (IN_KERNEL | IN_USER))
			text_printf(events, "%s/%s%s,name='%s'/%s%s,", unit, counters[i].event,
				    bits & ANY_THREAD ? ",any" : "",
				    request->label ?: counters[i].label, bits & IN_USER ? "u" : "",
				    bits & IN_KERNEL ? "k" : "");
	}
	return events->length ||
	       refuse(why, "it switches on no fixed counter; config=0x333 is the first three");
}

bool core_fixed_expand(const char *word, struct text *events, struct text *why)
{
	char *copy = format_string("%s", word), *rest = copy;
	const char *unit = cut(&rest, '/');
	char *terms = rest ? cut(&rest, '/') : NULL;
	struct request request = { .unknown = rest && *rest ? rest : NULL };
	bool is_core = !*unit || !strcasecmp(unit, "core") || !strcasecmp(unit, "atom");
	bool good;

	while (is_core && terms)
		take_term(&request, cut(&terms, ','));
	good = !request.fixed || add_events(&request, unit, events, why);
	free(copy);
	return good;
}
