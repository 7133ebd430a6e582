// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The public calls that take a subscription. Before the start they only fill in a
 * struct backend_config. From the start on they pass the work to the backend.
 */
#include <stdlib.h>
#include <string.h>

#include "choice.h"
#include "last_error.h"

struct pcmon_subscription {
	const struct backend_ops *backend;
	void *state;
	bool started;
	struct backend_config config;
	struct sample_builder builder;
};

int pcmon_subscription_new(uint64_t interval_ns, struct pcmon_subscription **subscription)
{
	struct pcmon_subscription *made = calloc(1, sizeof(*made));
	int error;

	*subscription = NULL;
	if (!made)
		return pcmon_fail_memory();
	made->config.interval_ns = interval_ns;
	error = choice_open(&made->backend, &made->state);
	if (error) {
		free(made);
		return error;
	}
	*subscription = made;
	return 0;
}

static void release_request(const struct backend_request *request)
{
	free((char *)request->metric);
	free((char *)request->raw.box_type);
	free(request->nodes);
}

void pcmon_subscription_free(struct pcmon_subscription *subscription)
{
	if (!subscription)
		return;
	subscription->backend->close(subscription->state);
	sample_builder_release(&subscription->builder);
	for (uint32_t i = 0; i < subscription->config.request_count; i++)
		release_request(&subscription->config.requests[i]);
	free(subscription->config.requests);
	free(subscription->config.thresholds);
	free(subscription);
}

static int fail_started(void)
{
	return pcmon_fail(EINVAL, "the subscription has already started");
}

static int fail_not_started(void)
{
	return pcmon_fail(EINVAL, "the subscription has not started");
}

/* Returns NULL only if memory is short, even for an empty array. */
static void *copy_array(const void *array, size_t count, size_t item_size)
{
	void *copy = calloc(count ? count : 1, item_size);

	if (copy && count)
		memcpy(copy, array, count * item_size);
	return copy;
}

/* Appends @request to the list, with its own copies of its name and of @nodes. */
static int add_request(struct pcmon_subscription *subscription, struct backend_request request,
		       const uint32_t *nodes, size_t node_count)
{
	struct backend_config *config = &subscription->config;
	const char **name = request.metric ? &request.metric : &request.raw.box_type;
	struct backend_request *requests;

	if (subscription->started)
		return fail_started();
	if (!*name)
		return pcmon_fail(EINVAL, "a request needs the name of a metric or a type of box");
	requests = reallocarray(config->requests, config->request_count + 1, sizeof(*requests));
	if (!requests)
		return pcmon_fail_memory();
	config->requests = requests;

	*name = strdup(*name);
	request.nodes = copy_array(nodes, node_count, sizeof(*nodes));
	request.node_count = node_count;
	if (!*name || !request.nodes) {
		release_request(&request);
		return pcmon_fail_memory();
	}
	requests[config->request_count] = request;
	return (int)config->request_count++;
}

int pcmon_subscription_add(struct pcmon_subscription *subscription, const char *metric,
			   enum pcmon_mode mode, const uint32_t *nodes, size_t node_count)
{
	const struct backend_request request = { .metric = metric, .mode = mode };

	return add_request(subscription, request, nodes, node_count);
}

int pcmon_subscription_add_with_peaks(struct pcmon_subscription *subscription, const char *metric,
				      enum pcmon_mode mode, const uint32_t *nodes,
				      size_t node_count)
{
	const struct backend_request request = { .metric = metric, .mode = mode, .peaks = true };

	return add_request(subscription, request, nodes, node_count);
}

int pcmon_subscription_add_raw(struct pcmon_subscription *subscription,
			       const struct pcmon_raw_event *event, enum pcmon_mode mode,
			       const uint32_t *nodes, size_t node_count)
{
	const struct backend_request request = { .raw = *event, .mode = mode };

	return add_request(subscription, request, nodes, node_count);
}

const struct pcmon_metric *pcmon_raw_metric(void)
{
	static const struct pcmon_metric metric = {
		.name = "raw",
		.group = "raw",
		.unit = "events",
		.description = "an event given by its bits",
		.scope = PCMON_SCOPE_BOX,
		.scale_numerator = 1,
		.scale_denominator = 1,
	};

	return &metric;
}

int pcmon_subscription_set_split(struct pcmon_subscription *subscription, bool split)
{
	if (subscription->started)
		return fail_started();
	subscription->config.split = split;
	return 0;
}

int pcmon_subscription_set_own_periods(struct pcmon_subscription *subscription, bool own_periods)
{
	if (subscription->started)
		return fail_started();
	subscription->config.own_periods = own_periods;
	return 0;
}

int pcmon_subscription_watch_links(struct pcmon_subscription *subscription,
				   pcmon_link_handler handler, void *context)
{
	if (subscription->started)
		return fail_started();
	subscription->config.link_handler = handler;
	subscription->config.link_context = context;
	return 0;
}

int pcmon_subscription_set_batch(struct pcmon_subscription *subscription, uint64_t latency_ns)
{
	if (subscription->started)
		return fail_started();
	subscription->config.batch_ns = latency_ns;
	return 0;
}

int pcmon_subscription_set_resolution(struct pcmon_subscription *subscription,
				      uint64_t resolution_ns)
{
	if (subscription->started)
		return fail_started();
	subscription->config.resolution_ns = resolution_ns;
	return 0;
}

int pcmon_subscription_set_thresholds(struct pcmon_subscription *subscription,
				      const struct pcmon_threshold *thresholds, size_t count)
{
	struct pcmon_threshold *copy;

	if (subscription->started)
		return subscription->backend->set_thresholds(subscription->state, thresholds,
							     count);
	copy = copy_array(thresholds, count, sizeof(*thresholds));
	if (!copy)
		return pcmon_fail_memory();
	free(subscription->config.thresholds);
	subscription->config.thresholds = copy;
	subscription->config.threshold_count = count;
	return 0;
}

int pcmon_subscription_start(struct pcmon_subscription *subscription)
{
	int error;

	if (subscription->started)
		return fail_started();
	error = subscription->backend->start(subscription->state, &subscription->config,
					     &subscription->builder);
	if (error)
		return error;
	subscription->started = true;
	return 0;
}

int pcmon_subscription_request_sample(struct pcmon_subscription *subscription)
{
	if (!subscription->started)
		return fail_not_started();
	return subscription->backend->request_sample(subscription->state);
}

int pcmon_subscription_fd(const struct pcmon_subscription *subscription)
{
	return subscription->backend->fd(subscription->state);
}

bool pcmon_subscription_buffered(const struct pcmon_subscription *subscription)
{
	return subscription->builder.delta_count ||
	       subscription->backend->buffered(subscription->state);
}

int pcmon_subscription_read(struct pcmon_subscription *subscription, int timeout_ms,
			    const struct pcmon_sample **sample)
{
	int result = 1;

	if (subscription->builder.delta_count)
		sample_apply_delta(&subscription->builder);
	else if (subscription->started)
		result = subscription->backend->read(subscription->state, timeout_ms);
	else
		result = fail_not_started();
	if (result > 0)
		*sample = &subscription->builder.sample;
	return result;
}
