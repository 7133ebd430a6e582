// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "ledger.h"

#define WINDOW_PARTS 60
#define COUNTER_SUFFIX "_total"
#define INEXACT "pcmon_value_inexact"

/* A ring, in which the latest slot is still filling. */
struct peak_window {
	uint64_t latest; /* slots since the clock began */
	double peaks[WINDOW_PARTS + 1];
	uint8_t statuses[WINDOW_PARTS + 1];
};

struct page {
	char *name, *heading;
	unsigned int decimals;
	bool is_counter;
	struct entry **entries;
	size_t count;
};

static const struct pcmon_value exact = PCMON_VALUE_ZERO;

static void add_escaped(struct text *text, const char *string, const char *special)
{
	for (; *string; string++) {
		if (strchr(special, *string))
			text_char(text, '\\');
		text_char(text, (char)(*string == '\n' ? 'n' : *string));
	}
}

void labels_add(struct text *labels, const char *name, const char *value)
{
	text_printf(labels, "%s%s=\"", labels->length ? "," : "", name);
	add_escaped(labels, value, "\\\n\"");
	text_char(labels, '"');
}

static struct page *page_of(struct ledger *ledger, const struct family *family)
{
	const char *suffix = strrchr(family->name, '_');
	bool is_counter = suffix && strcmp(suffix, COUNTER_SUFFIX) == 0;
	struct text heading = { 0 };

	for (size_t i = 0; i < ledger->page_count; i++)
		if (strcmp(ledger->pages[i].name, family->name) == 0)
			return &ledger->pages[i];
	text_printf(&heading, "# HELP %s ", family->name);
	add_escaped(&heading, family->help, "\\\n");
	text_printf(&heading, "\n# TYPE %s %s\n", family->name, is_counter ? "counter" : "gauge");
	ledger->pages = reallocate(ledger->pages, ledger->page_count + 1, sizeof(struct page));
	ledger->pages[ledger->page_count] =
		(struct page){ .name = format_string("%s", family->name),
			       .heading = format_string("%s", text_string(&heading)),
			       .decimals = family->decimals,
			       .is_counter = is_counter };
	text_free(&heading);
	return &ledger->pages[ledger->page_count++];
}

struct entry *ledger_entry(struct ledger *ledger, const struct family *family, const char *labels,
			   bool dormant)
{
	struct page *page = page_of(ledger, family);
	size_t i = 0;

	while (i < page->count && strcmp(page->entries[i]->labels, labels) != 0)
		i++;
	if (i == page->count) {
		page->entries = reallocate(page->entries, ++page->count, sizeof(void *));
		page->entries[i] = allocate(1, sizeof(struct entry));
		page->entries[i]->labels = format_string("%s", labels);
		page->entries[i]->dormant = dormant;
	}
	page->entries[i]->wanted = true;
	return page->entries[i];
}

void ledger_forget_wants(struct ledger *ledger)
{
	for (size_t p = 0; p < ledger->page_count; p++)
		for (size_t i = 0; i < ledger->pages[p].count; i++)
			ledger->pages[p].entries[i]->wanted = false;
}

static void free_entry(struct entry *entry)
{
	free(entry->labels);
	free(entry->window);
	free(entry);
}

/* What stays unwanted is named after a place in the machine, and there are only so many. */
void ledger_sweep(struct ledger *ledger)
{
	for (size_t p = 0; p < ledger->page_count; p++) {
		struct page *page = &ledger->pages[p];
		size_t kept = 0;

		for (size_t i = 0; i < page->count; i++) {
			if (page->entries[i]->wanted || page->entries[i]->window ||
			    page->is_counter)
				page->entries[kept++] = page->entries[i];
			else
				free_entry(page->entries[i]);
		}
		page->count = kept;
	}
}

void ledger_begin_sample(struct ledger *ledger)
{
	for (size_t p = 0; p < ledger->page_count; p++) {
		for (size_t i = 0; i < ledger->pages[p].count; i++) {
			ledger->pages[p].entries[i]->fresh = false;
			ledger->pages[p].entries[i]->quality = exact;
		}
	}
}

void ledger_release(struct ledger *ledger)
{
	for (size_t p = 0; p < ledger->page_count; p++) {
		struct page *page = &ledger->pages[p];

		for (size_t i = 0; i < page->count; i++)
			free_entry(page->entries[i]);
		free(page->entries);
		free(page->name);
		free(page->heading);
	}
	free(ledger->pages);
}

static void refresh(struct entry *entry, const struct pcmon_value *quality)
{
	entry->fresh = true;
	pcmon_value_add(&entry->quality, quality);
	if (!isfinite(quality->value))
		pcmon_value_degrade(&entry->quality, PCMON_STATUS_UNAVAILABLE, NULL);
}

void entry_set(struct entry *entry, const struct pcmon_value *value)
{
	refresh(entry, value);
	entry->value = value->value;
}

void entry_add(struct entry *entry, long double amount, const struct pcmon_value *quality)
{
	refresh(entry, quality);
	if (isfinite(amount) && amount > 0)
		entry->value += amount;
}

void entry_follow(struct entry *entry, uint64_t reading, long double scale)
{
	uint64_t step = reading < entry->reading ? reading : reading - entry->reading;

	entry_add(entry, entry->followed ? step * scale : 0, &exact);
	entry->followed = true;
	entry->reading = reading;
}

/* Empties the slots that it passes, and returns the position of the last. */
static size_t advance(struct peak_window *window, uint64_t slot)
{
	const size_t size = ARRAY_SIZE(window->peaks);

	for (size_t i = 0; i < size && window->latest + i < slot; i++) {
		window->peaks[(slot - i) % size] = 0;
		window->statuses[(slot - i) % size] = PCMON_STATUS_EXACT;
	}
	window->latest = slot;
	return slot % size;
}

void entry_raise(struct entry *entry, const struct pcmon_value *value, uint64_t now_ns,
		 uint64_t window_ns)
{
	struct peak_window *window;
	size_t slot;

	refresh(entry, value);
	if (entry->quality.status == PCMON_STATUS_UNAVAILABLE)
		return;
	if (!entry->window)
		entry->window = allocate(1, sizeof(*entry->window));
	window = entry->window;
	slot = advance(window, now_ns / ((window_ns + WINDOW_PARTS - 1) / WINDOW_PARTS));
	if (value->value > window->peaks[slot])
		window->peaks[slot] = value->value;
	if (value->status > window->statuses[slot])
		window->statuses[slot] = value->status;

	/* A doubtful sample anywhere in the window may have hidden a higher peak. */
	entry->value = 0;
	for (size_t i = 0; i < ARRAY_SIZE(window->peaks); i++) {
		if (window->peaks[i] > entry->value)
			entry->value = window->peaks[i];
		pcmon_value_degrade(&entry->quality, window->statuses[i], NULL);
	}
}

static bool is_present(const struct entry *entry)
{
	return entry->fresh && !entry->dormant && entry->quality.status != PCMON_STATUS_UNAVAILABLE;
}

static void render_entry(const struct page *page, const struct entry *entry, struct text *text,
			 uint64_t stamp_ms)
{
	text_add(text, page->name);
	if (*entry->labels) {
		text_char(text, '{');
		text_add(text, entry->labels);
		text_char(text, '}');
	}
	text_char(text, ' ');
	if (page->is_counter && !page->decimals && entry->value < (long double)UINT64_MAX)
		text_unsigned(text, (uint64_t)entry->value);
	else
		text_number(text, (double)entry->value, page->decimals);
	if (page->is_counter && stamp_ms) {
		text_char(text, ' ');
		text_unsigned(text, stamp_ms);
	}
	text_char(text, '\n');
}

/* @start is where the first of these lines would go. */
static void render_doubt(const struct page *page, const struct entry *entry, const char *status,
			 struct text *text, size_t start)
{
	if (text->length == start)
		text_add(text,
			 "# HELP " INEXACT " A series that is estimated, disturbed or unverified.\n"
			 "# TYPE " INEXACT " gauge\n");
	text_add(text, INEXACT "{metric=\"");
	text_add(text, page->name);
	text_add(text, "\",status=\"");
	text_add(text, status);
	text_add(text, *entry->labels ? "\"," : "\"");
	text_add(text, entry->labels);
	text_add(text, "} 1\n");
}

static void render_doubts(const struct page *page, struct text *text, size_t start)
{
	for (size_t i = 0; i < page->count; i++) {
		const struct entry *entry = page->entries[i];

		if (!is_present(entry))
			continue;
		if (entry->quality.status != PCMON_STATUS_EXACT)
			render_doubt(page, entry, pcmon_status_name(entry->quality.status), text,
				     start);
		if (entry->quality.flags & PCMON_VALUE_UNVERIFIED)
			render_doubt(page, entry, "unverified", text, start);
	}
}

void ledger_render(const struct ledger *ledger, struct text *text, uint64_t stamp_ms)
{
	size_t start;

	for (size_t p = 0; p < ledger->page_count; p++) {
		const struct page *page = &ledger->pages[p];

		start = text->length;
		for (size_t i = 0; i < page->count; i++) {
			if (!is_present(page->entries[i]))
				continue;
			if (text->length == start)
				text_add(text, page->heading);
			render_entry(page, page->entries[i], text, stamp_ms);
		}
	}
	start = text->length;
	for (size_t p = 0; p < ledger->page_count; p++)
		render_doubts(&ledger->pages[p], text, start);
}
