// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the list of findings, and writes it as text or as JSON. */
#include "findings.h"
#include "util/json.h"
#include "util/memory.h"

#define INDENT 3
#define LABEL_WIDTH 13
#define LISTED_DEVICES 8
#define LISTED_HOLDERS 3
#define LISTED_PLACES 3

void findings_add_unchecked(struct findings *findings, const char *id, const char *reason,
			    const char *place)
{
	struct unchecked *entry;
	size_t i = 0;

	while (i < findings->unchecked_count &&
	       (strcmp(findings->unchecked[i].id, id) != 0 ||
		strcmp(findings->unchecked[i].reason, reason) != 0))
		i++;
	if (i == findings->unchecked_count) {
		findings->unchecked = reallocate(findings->unchecked, ++findings->unchecked_count,
						 sizeof(*entry));
		findings->unchecked[i] =
			(struct unchecked){ .id = id, .reason = format_string("%s", reason) };
	}
	entry = &findings->unchecked[i];
	if (place)
		text_add_item(&entry->places, " ", place);
	text_string(&entry->places);
}

size_t findings_count(const struct findings *findings, enum severity severity)
{
	size_t count = 0;

	for (size_t i = 0; i < findings->count; i++)
		count += findings->items[i].severity == severity;
	return count;
}

void findings_release(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];

		for (size_t device = 0; device < finding->device_count; device++)
			device_release(&finding->devices[device]);
		free(finding->devices);
		free(finding->holders);
		free(finding->summary);
		free(finding->evidence);
		free(finding->advice);
		free(finding->came_with);
	}
	for (size_t i = 0; i < findings->unchecked_count; i++) {
		free(findings->unchecked[i].reason);
		text_free(&findings->unchecked[i].places);
	}
	free(findings->items);
	free(findings->unchecked);
	*findings = (struct findings){ 0 };
}

const char *severity_name(enum severity severity)
{
	return severity == SEVERITY_PROBLEM ? "problem" : "note";
}

static void add_count(struct text *text, size_t count, const char *noun)
{
	text_printf(text, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void text_findings_headline(struct text *text, const struct findings *findings)
{
	size_t problems = findings_count(findings, SEVERITY_PROBLEM);

	if (problems)
		add_count(text, problems, "problem");
	else
		text_add(text, "No problem");
	if (findings->count > problems) {
		text_add(text, " and ");
		add_count(text, findings->count - problems, "note");
	}
	text_add(text, " found in ");
	text_duration(text, findings->span_ns);
	text_add(text, ", among ");
	add_count(text, findings->endpoint_count, "device");
	text_char(text, '.');
}

/* Appends each of @lines, wrapped. The first has @label before it. */
static void add_labelled(struct text *text, const char *label, const char *lines)
{
	char *copy = format_string("%s", lines);

	for (char *rest = copy; rest && *rest; label = "") {
		text_printf(text, "%*s%-*s", INDENT, "", LABEL_WIDTH - INDENT, label);
		text_wrap(text, strsep(&rest, "\n"), LABEL_WIDTH, LABEL_WIDTH, LINE_WIDTH);
	}
	free(copy);
}

static void add_holders(struct text *text, const struct finding *finding)
{
	for (size_t i = 0; i < finding->holder_count && i < LISTED_HOLDERS; i++) {
		const struct process_owner *owner = &finding->holders[i].owner;

		text_printf(text, "%s (pid %u)", owner->command, finding->holders[i].pid);
		if (*owner->vm)
			text_printf(text, ", the virtual machine %s", owner->vm);
		if (*owner->container)
			text_printf(text, ", in the container %s", owner->container);
		text_char(text, '\n');
	}
	if (finding->holder_count > LISTED_HOLDERS)
		text_printf(text, "and %zu more", finding->holder_count - LISTED_HOLDERS);
}

static void add_finding(struct text *text, const struct finding *finding, size_t number)
{
	struct text lines = { 0 };

	text_printf(text, "\n%-2zu ", number);
	text_printf(&lines, "%s: %s [%s]",
		    finding->severity == SEVERITY_PROBLEM ? "Problem" : "Note", finding->summary,
		    finding->id);
	text_wrap(text, text_string(&lines), INDENT, INDENT, LINE_WIDTH);

	lines.length = 0;
	for (size_t i = 0; i < finding->device_count && i < LISTED_DEVICES; i++) {
		text_printf(&lines, "%s ", finding->devices[i].address);
		text_device(&lines, &finding->devices[i]);
		text_char(&lines, '\n');
	}
	if (finding->device_count > LISTED_DEVICES)
		text_printf(&lines, "and %zu more", finding->device_count - LISTED_DEVICES);
	add_labelled(text, finding->device_count == 1 ? "Device" : "Devices", text_string(&lines));
	lines.length = 0;
	add_holders(&lines, finding);
	add_labelled(text, "Held by", text_string(&lines));
	add_labelled(text, "Evidence", finding->evidence);
	add_labelled(text, "To do", finding->advice);
	text_free(&lines);
}

static void add_places(struct text *text, const char *places)
{
	char *copy = format_string("%s", places);
	size_t count = 0;

	for (char *rest = copy; rest && *rest; count++) {
		const char *place = strsep(&rest, " ");

		if (count < LISTED_PLACES)
			text_printf(text, "%s%s", count ? ", " : " at ", place);
	}
	if (count > LISTED_PLACES)
		text_printf(text, " and %zu more", count - LISTED_PLACES);
	free(copy);
}

static bool have_one_line(const struct unchecked *a, const struct unchecked *b)
{
	return strcmp(a->reason, b->reason) == 0 && strcmp(a->places.data, b->places.data) == 0;
}

/* Checks that failed for the same reason at the same places share a line. */
static void add_unchecked(struct text *text, const struct findings *findings)
{
	const struct unchecked *first = findings->unchecked;
	struct text line = { 0 };

	text_add(text, "\nNot checked:\n");
	for (size_t i = 0; i < findings->unchecked_count; i++) {
		size_t earliest = 0;

		while (!have_one_line(&first[earliest], &first[i]))
			earliest++;
		if (earliest < i)
			continue;
		line.length = 0;
		for (size_t other = i; other < findings->unchecked_count; other++)
			if (have_one_line(&first[other], &first[i]))
				text_add_item(&line, ", ", first[other].id);
		add_places(&line, first[i].places.data);
		text_printf(&line, ": %s.", first[i].reason);
		text_add(text, " - ");
		text_wrap(text, text_string(&line), INDENT, INDENT, LINE_WIDTH);
	}
	text_free(&line);
}

void text_findings(struct text *text, const struct findings *findings)
{
	text_findings_headline(text, findings);
	text_char(text, '\n');
	for (size_t i = 0; i < findings->count; i++)
		add_finding(text, &findings->items[i], i + 1);
	if (findings->unchecked_count)
		add_unchecked(text, findings);
}

void finding_put_members(struct text *text, const struct finding *finding)
{
	json_put_word(text, "id", finding->id);
	json_put_word(text, "severity", severity_name(finding->severity));
	json_open(text, "devices", '[');
	for (size_t i = 0; i < finding->device_count; i++)
		json_put_string(text, NULL, finding->devices[i].address);
	json_close(text, ']');
	json_put_string(text, "summary", finding->summary);
	json_put_words(text, "evidence", finding->evidence, '\n');
	json_put_string(text, "advice", finding->advice);
}

static void put_finding(struct text *text, const struct finding *finding)
{
	json_open(text, NULL, '{');
	finding_put_members(text, finding);
	json_open(text, "holders", '[');
	for (size_t i = 0; i < finding->holder_count; i++) {
		const struct finding_holder *holder = &finding->holders[i];

		json_open(text, NULL, '{');
		json_put_unsigned(text, "pid", holder->pid);
		json_put_string(text, "command", holder->owner.command);
		json_put_optional(text, "container", holder->owner.container);
		json_put_optional(text, "vm", holder->owner.vm);
		json_close(text, '}');
	}
	json_close(text, ']');
	if (finding->came_with)
		json_put_words(text, "came_with", finding->came_with, ' ');
	json_close(text, '}');
}

void findings_put_json(struct text *text, const struct findings *findings)
{
	json_open(text, "findings", '[');
	for (size_t i = 0; i < findings->count; i++)
		put_finding(text, &findings->items[i]);
	json_close(text, ']');
	json_open(text, "unchecked", '[');
	for (size_t i = 0; i < findings->unchecked_count; i++) {
		const struct unchecked *entry = &findings->unchecked[i];

		json_open(text, NULL, '{');
		json_put_word(text, "id", entry->id);
		json_put_string(text, "reason", entry->reason);
		if (entry->places.length)
			json_put_words(text, "places", entry->places.data, ' ');
		json_close(text, '}');
	}
	json_close(text, ']');
}
