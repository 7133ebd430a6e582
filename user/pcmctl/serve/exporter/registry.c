// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "registry.h"
#include "util/memory.h"
#include "util/numbers.h"

#define WINDOW_PARTS 60
#define COUNTER_SUFFIX "_total"
#define INEXACT "pcmon_value_inexact"
#define INEXACT_TIME "pcmon_value_inexact_seconds_total"
/* A counter's last value stays long enough for every scraper that comes once a minute. */
#define KEEP_NS (75 * NS_PER_S)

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
	double inexact_seconds[PCMON_STATUS_UNAVAILABLE + 1]; /* by status */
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
			ledger->pages[p].entries[i]->gradual = 0;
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

void entry_refresh(struct entry *entry, const struct pcmon_value *quality)
{
	entry->fresh = true;
	pcmon_value_add(&entry->quality, quality);
	if (!isfinite(quality->value))
		pcmon_value_degrade(&entry->quality, PCMON_STATUS_UNAVAILABLE, NULL);
}

void entry_set(struct entry *entry, const struct pcmon_value *value)
{
	entry_refresh(entry, value);
	entry->value = value->value;
}

void entry_add(struct entry *entry, long double amount)
{
	if (isfinite(amount) && amount > 0)
		entry->value += amount;
}

void entry_add_gradually(struct entry *entry, long double amount)
{
	long double before = entry->value;

	entry_add(entry, amount);
	entry->gradual += entry->value - before;
}

void entry_follow(struct entry *entry, uint64_t reading, long double scale)
{
	uint64_t step = reading < entry->reading ? reading : reading - entry->reading;

	entry_refresh(entry, &exact);
	entry_add_gradually(entry, entry->followed ? step * scale : 0);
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

	entry_refresh(entry, value);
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

/*
 * A counter that is no longer counted stays for a while if it has risen since the last scrape, or
 * that rise would never be seen. The module's own overhead is not worth that.
 */
static bool keep_if_unserved(struct entry *entry, uint64_t now_ns)
{
	if (entry->value > entry->served && !entry->dormant && !entry->followed)
		entry->kept_until_ns = now_ns + KEEP_NS;
	return now_ns < entry->kept_until_ns;
}

/* Sets entry->served. Returns false if the counter is absent from this scrape. */
static bool serve_counter(const struct ledger *ledger, struct entry *entry, uint64_t now_ns,
			  double held_back)
{
	if (is_present(entry))
		entry->kept_until_ns = 0;
	else if (!keep_if_unserved(entry, now_ns))
		return false;
	/* increase() does not count a series' first value, so one that comes late starts at 0. */
	if (entry->ever_served || !ledger->ever_served)
		entry->served = fmaxl(entry->served, entry->value - entry->gradual * held_back);
	entry->ever_served = true;
	return true;
}

static void render_entry(const struct page *page, const struct entry *entry, struct text *text)
{
	long double value = page->is_counter ? entry->served : entry->value;

	text_add(text, page->name);
	if (*entry->labels) {
		text_char(text, '{');
		text_add(text, entry->labels);
		text_char(text, '}');
	}
	text_char(text, ' ');
	if (page->is_counter && !page->decimals && value < (long double)UINT64_MAX)
		text_unsigned(text, (uint64_t)value);
	else
		text_number(text, (double)value, page->decimals);
	text_char(text, '\n');
}

/* @start is where the first of these lines would go. */
static void render_doubt(const struct page *page, const struct entry *entry, const char *status,
			 struct text *text, size_t start)
{
	if (text->length == start)
		text_add(text,
			 "# HELP " INEXACT
			 " A series that is estimated, disturbed, unavailable or unverified.\n"
			 "# TYPE " INEXACT " gauge\n");
	text_add(text, INEXACT "{metric=\"");
	text_add(text, page->name);
	text_add(text, "\",status=\"");
	text_add(text, status);
	text_add(text, *entry->labels ? "\"," : "\"");
	text_add(text, entry->labels);
	text_add(text, "} 1\n");
}

static void render_doubts(const struct page *page, struct text *text, size_t start, uint64_t now_ns)
{
	for (size_t i = 0; i < page->count; i++) {
		const struct entry *entry = page->entries[i];

		if (now_ns < entry->kept_until_ns)
			render_doubt(page, entry, pcmon_status_name(PCMON_STATUS_UNAVAILABLE), text,
				     start);
		if (!is_present(entry))
			continue;
		if (entry->quality.status != PCMON_STATUS_EXACT)
			render_doubt(page, entry, pcmon_status_name(entry->quality.status), text,
				     start);
		if (entry->quality.flags & PCMON_VALUE_UNVERIFIED)
			render_doubt(page, entry, "unverified", text, start);
	}
}

/* A series that this machine has never had a value for is not missing from a sample. */
static bool is_expected(const struct entry *entry)
{
	return is_present(entry) || (entry->fresh && entry->ever_served);
}

void ledger_end_sample(struct ledger *ledger, double seconds)
{
	for (size_t p = 0; p < ledger->page_count; p++) {
		struct page *page = &ledger->pages[p];
		bool seen[ARRAY_SIZE(page->inexact_seconds)] = { false };

		for (size_t i = 0; page->is_counter && i < page->count; i++)
			if (is_expected(page->entries[i]))
				seen[page->entries[i]->quality.status] = true;
		for (size_t status = PCMON_STATUS_ESTIMATED; status < ARRAY_SIZE(seen); status++)
			page->inexact_seconds[status] += seen[status] ? seconds : 0;
	}
}

static bool has_fresh_entry(const struct page *page)
{
	for (size_t i = 0; i < page->count; i++)
		if (page->entries[i]->fresh)
			return true;
	return false;
}

/* @start is where the first of these lines would go. */
static void render_inexact_time(const struct page *page, struct text *text, size_t start)
{
	if (!page->is_counter || !has_fresh_entry(page))
		return;
	if (text->length == start)
		text_add(
			text,
			"# HELP " INEXACT_TIME
			" The length of the samples in which any series of a counter had that status.\n"
			"# TYPE " INEXACT_TIME " counter\n");
	for (uint32_t status = PCMON_STATUS_ESTIMATED; status <= PCMON_STATUS_UNAVAILABLE;
	     status++) {
		text_printf(text, INEXACT_TIME "{metric=\"%s\",status=\"%s\"} ", page->name,
			    pcmon_status_name(status));
		text_number(text, page->inexact_seconds[status], 3);
		text_char(text, '\n');
	}
}

/* Returns whether it wrote anything. */
static bool render_page(const struct ledger *ledger, const struct page *page, struct text *text,
			uint64_t now_ns, double held_back)
{
	size_t start = text->length;

	for (size_t i = 0; i < page->count; i++) {
		struct entry *entry = page->entries[i];

		if (page->is_counter ? !serve_counter(ledger, entry, now_ns, held_back) :
				       !is_present(entry))
			continue;
		if (text->length == start)
			text_add(text, page->heading);
		render_entry(page, entry, text);
	}
	return text->length > start;
}

void ledger_render(struct ledger *ledger, struct text *text, uint64_t now_ns, double held_back)
{
	bool served = false;
	size_t start;

	for (size_t p = 0; p < ledger->page_count; p++)
		served |= render_page(ledger, &ledger->pages[p], text, now_ns, held_back);
	ledger->ever_served |= served;
	start = text->length;
	for (size_t p = 0; p < ledger->page_count; p++)
		render_doubts(&ledger->pages[p], text, start, now_ns);
	start = text->length;
	for (size_t p = 0; p < ledger->page_count; p++)
		render_inexact_time(&ledger->pages[p], text, start);
}
