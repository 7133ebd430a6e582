// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "scrape_reader.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/message.h"

/* The module answers within a millisecond, unless its budget holds the sampler back. */
#define LONGEST_WAIT_NS (200 * NS_PER_MS)

void on_demand_close(struct on_demand *reader)
{
	if (reader->totals)
		reader->totals->on_demand = false;
	pcmon_subscription_free(reader->subscription);
	free(reader->fields);
	memset(reader, 0, sizeof(*reader));
}

static void give_up(struct on_demand *reader)
{
	note("cannot read the counters for each scrape, so they are served one interval late: %s",
	     pcmon_last_error());
	on_demand_close(reader);
}

/* Returns the number of requests, or a negative result of libpcmon. */
static int add_requests(struct on_demand *reader, const struct plan *plan)
{
	int count = 0;

	reader->fields = allocate(plan->request_count, sizeof(*reader->fields));
	for (size_t i = 0; i < plan->request_count; i++) {
		const struct recipe *recipe = &plan->recipes[plan->requested[i]];
		enum pcmon_mode mode = recipe->column ? recipe->column->mode : PCMON_MODE_SHARED;
		int result;

		if (!plan->fields[plan->requested[i]].shown || !is_readable_on_demand(recipe))
			continue;
		result = pcmon_subscription_add(reader->subscription, recipe->metric->name, mode,
						NULL, 0);
		if (result < 0)
			return result;
		reader->fields[count++] = plan->requested[i];
	}
	return count;
}

void on_demand_open(struct on_demand *reader, const struct feed_options *options,
		    const struct plan *plan, struct totals *totals)
{
	/* Its regular samples only limit what is lost if the module is unloaded between scrapes. */
	int result = pcmon_subscription_new(NS_PER_S, &reader->subscription);

	if (result >= 0)
		result = add_requests(reader, plan);
	if (result == 0) {
		on_demand_close(reader);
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
	totals->on_demand = true;
}

/* Returns the sample that it has added to the totals, or NULL if none came in that time. */
static const struct pcmon_sample *take_sample(struct on_demand *reader, int timeout_ms)
{
	const struct pcmon_sample *sample;
	int result;

	if (!reader->subscription)
		return NULL;
	result = pcmon_subscription_read(reader->subscription, timeout_ms, &sample);
	if (result == 1) {
		totals_take_on_demand(reader->totals, sample, reader->fields);
		return sample;
	}
	/* When the module is unloaded, the feed ends too, and says so. */
	if (result == -ESHUTDOWN)
		on_demand_close(reader);
	else if (result < 0 && result != -EINTR)
		give_up(reader);
	return NULL;
}

void on_demand_drain(struct on_demand *reader)
{
	while (take_sample(reader, 0))
		;
}

void on_demand_sample(struct on_demand *reader)
{
	uint64_t now_ns = monotonic_ns(), deadline_ns = now_ns + LONGEST_WAIT_NS;

	/* A full socket would lose the sample. */
	on_demand_drain(reader);
	if (!reader->subscription || pcmon_subscription_request_sample(reader->subscription))
		return;
	for (; now_ns < deadline_ns; now_ns = monotonic_ns()) {
		const struct pcmon_sample *sample =
			take_sample(reader, (int)((deadline_ns - now_ns) / NS_PER_MS));

		if (!sample || sample->requested)
			return;
	}
}
