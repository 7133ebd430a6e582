// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the subscription that reads the counters for each scrape, and passes its samples to
 * totals.c.
 */
#include <errno.h>

#include "scrape_reader.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/message.h"

/* The module answers within a millisecond, unless the sampler is delayed to keep to its budget. */
#define LONGEST_WAIT_NS (200 * NS_PER_MS)

void scrape_reader_close(struct scrape_reader *reader)
{
	if (reader->totals)
		reader->totals->scrape_reader = false;
	pcmon_subscription_free(reader->subscription);
	free(reader->fields);
	memset(reader, 0, sizeof(*reader));
}

static void give_up(struct scrape_reader *reader)
{
	note("cannot read the counters for each scrape, so they are served one interval late: %s",
	     pcmon_last_error());
	scrape_reader_close(reader);
}

/* Requests each metric that may be read at a scrape. Returns their number, or a libpcmon error. */
static int add_requests(struct scrape_reader *reader, const struct column_set *column_set)
{
	int count = 0;

	reader->fields = allocate(column_set->request_count, sizeof(*reader->fields));
	for (size_t i = 0; i < column_set->request_count; i++) {
		const struct column_binding *binding =
			&column_set->bindings[column_set->requested[i]];
		enum pcmon_mode mode = binding->column ? binding->column->mode : PCMON_MODE_SHARED;
		int result;

		if (!column_set->fields[column_set->requested[i]].shown ||
		    !is_readable_at_scrape(binding))
			continue;
		result = pcmon_subscription_add(reader->subscription, binding->metric->name, mode,
						NULL, 0);
		if (result < 0)
			return result;
		reader->fields[count++] = column_set->requested[i];
	}
	return count;
}

void scrape_reader_open(struct scrape_reader *reader, const struct session_options *options,
			const struct column_set *column_set, struct totals *totals)
{
	/*
	 * The periodic samples only limit what is lost if the module is unloaded between scrapes.
	 */
	int result = pcmon_subscription_new(NS_PER_S, &reader->subscription);

	if (result >= 0)
		result = add_requests(reader, column_set);
	if (result == 0) {
		scrape_reader_close(reader);
		return;
	}
	if (result >= 0)
		result = pcmon_subscription_set_split(reader->subscription, options->split);
	if (result >= 0)
		result = pcmon_subscription_start(reader->subscription);
	if (result < 0) {
		give_up(reader);
		return;
	}
	reader->totals = totals;
	totals->scrape_reader = true;
}

/* Adds the next sample to the totals and returns it. Returns NULL if none arrives in time. */
static const struct pcmon_sample *take_sample(struct scrape_reader *reader, int timeout_ms)
{
	const struct pcmon_sample *sample;
	int result;

	if (!reader->subscription)
		return NULL;
	result = pcmon_subscription_read(reader->subscription, timeout_ms, &sample);
	if (result == 1) {
		totals_take_at_scrape(reader->totals, sample, reader->fields);
		return sample;
	}
	/* If the module is unloaded, the session ends too and reports it, so stay silent here. */
	if (result == -ESHUTDOWN)
		scrape_reader_close(reader);
	else if (result < 0 && result != -EINTR)
		give_up(reader);
	return NULL;
}

void scrape_reader_drain(struct scrape_reader *reader)
{
	while (take_sample(reader, 0))
		;
}

void scrape_reader_sample(struct scrape_reader *reader)
{
	uint64_t now_ns = monotonic_ns(), deadline_ns = now_ns + LONGEST_WAIT_NS;

	/* Empty the socket first, since the sample would be lost if it were full. */
	scrape_reader_drain(reader);
	if (!reader->subscription || pcmon_subscription_request_sample(reader->subscription))
		return;
	for (; now_ns < deadline_ns; now_ns = monotonic_ns()) {
		const struct pcmon_sample *sample =
			take_sample(reader, (int)((deadline_ns - now_ns) / NS_PER_MS));

		if (!sample || sample->requested)
			return;
	}
}
