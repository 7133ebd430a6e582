// SPDX-License-Identifier: LGPL-2.1-or-later
/* Checks a subscription's settings, starts and ends it, and hands its messages to the reader. */
#include <stdlib.h>

#include "collect.h"
#include "follow.h"
#include "last_error.h"
#include "query.h"
#include "sampler.h"
#include "schedule.h"
#include "subscribe.h"
#include "subscription.h"
#include "tree.h"
#include "turns.h"
#include "util.h"

int perf_open(void **state)
{
	struct perf_subscription *subscription;
	void *connection;
	int error = perf_connect(&connection);

	if (error)
		return error;
	subscription = calloc(1, sizeof(*subscription));
	if (!subscription)
		return pcmon_fail_memory();
	error = perf_queue_init(&subscription->queue);
	if (error)
		free(subscription);
	else
		*state = subscription;
	return error;
}

static int check_settings(const struct backend_config *config)
{
	if (config->interval_ns < PERF_MIN_INTERVAL_NS)
		return perf_fail_without_module("sample more often than every 1ms");
	if (config->interval_ns > PERF_MAX_INTERVAL_NS)
		return pcmon_fail(ERANGE, "the longest interval is a week");
	if (!config->request_count)
		return pcmon_fail(EINVAL, "a subscription needs a request");
	if (config->request_count > PERF_MAX_REQUESTS)
		return pcmon_fail(E2BIG, "a subscription may have at most %d requests",
				  PERF_MAX_REQUESTS);
	for (uint32_t i = 0; i < config->request_count; i++) {
		if (config->requests[i].peaks || config->resolution_ns || config->threshold_count)
			return perf_fail_without_module("find peaks");
		if (config->requests[i].mode > PCMON_MODE_BACKGROUND)
			return pcmon_fail(EINVAL, "there is no mode %u", config->requests[i].mode);
	}
	return perf_check_permission();
}

static int take_request(struct perf_request *request, const struct backend_request *from,
			uint32_t serial)
{
	request->mode = from->mode;
	request->choices = calloc(from->node_count + 1, sizeof(*request->choices));
	if (!request->choices)
		return pcmon_fail_memory();
	for (; request->choice_count < from->node_count; request->choice_count++) {
		struct perf_choice *choice = &request->choices[request->choice_count];
		const struct perf_node *node = perf_tree_find(from->nodes[request->choice_count]);

		if (!node && from->nodes[request->choice_count])
			return pcmon_fail(ENOENT, "there is no node %u",
					  from->nodes[request->choice_count]);
		for (; node && node->scope == PCMON_SCOPE_DEVICE; node = node->parent)
			choice->for_device = true;
		choice->id = node ? node->id : 0;
	}
	if (from->metric)
		return perf_metric_find(from->metric, &request->metric);
	return perf_metric_make_raw(&from->raw, serial, &request->raw, &request->metric);
}

static int take_requests(struct perf_subscription *subscription,
			 const struct backend_config *config)
{
	static uint32_t serial;
	int error = 0;

	subscription->requests = calloc(config->request_count, sizeof(*subscription->requests));
	if (!subscription->requests)
		return pcmon_fail_memory();
	subscription->set = (struct perf_series_set){ .requests = subscription->requests,
						      .request_count = config->request_count,
						      .split = config->split };
	serial++;
	for (uint32_t i = 0; i < config->request_count && !error; i++)
		error = take_request(&subscription->requests[i], &config->requests[i], serial);
	return error;
}

/* Measures the sockets on which some request counts ports. */
static int measure_map(const struct perf_subscription *subscription)
{
	int error = 0;

	for (size_t i = 0; i < subscription->set.request_count; i++) {
		const struct perf_request *request = &subscription->requests[i];

		if (!perf_metric_needs_map(&request->metric))
			continue;
		if (!request->choice_count)
			return perf_follow_measurement(NULL, PERF_MEASURE_NEW);
		for (size_t n = 0; n < request->choice_count && !error; n++) {
			const struct perf_node *node = perf_tree_find(request->choices[n].id);

			error = perf_follow_measurement(node ? node->socket : NULL,
							PERF_MEASURE_NEW);
		}
	}
	return error;
}

/* Refuses a subscription that cannot count anything, or cannot keep the counters that it insists on. */
static int check_outcome(const struct perf_series_set *set)
{
	bool any_counted = false;
	uint32_t defect = 0;

	for (const struct perf_series *series = set->series; series < set->series + set->count;
	     series++) {
		any_counted |= !series->input_count;
		for (size_t i = 0; i < series->input_count; i++) {
			const struct perf_input *input = &series->inputs[i];

			defect = defect ?: input->event->defect;
			any_counted |= !input->event->defect;
			if (input->priority == PCMON_PRIORITY_PINNED && !input->event->defect &&
			    input->box->counting->schedule && input->event->outcome != PCMON_STEADY)
				return pcmon_fail(EBUSY,
						  "the pinned events of %s do not fit its counters",
						  input->box->name);
		}
	}
	if (defect && !any_counted)
		return pcmon_fail(EOPNOTSUPP, "nothing of that can be counted: %s",
				  pcmon_reason_text(defect));
	return 0;
}

static int begin(struct perf_subscription *subscription, const struct backend_config *config,
		 struct sample_builder *builder)
{
	uint64_t now_ns;
	int error = perf_sampler_start();

	error = error ?: perf_follow_machine(false);
	error = error ?: take_requests(subscription, config);
	error = error ?: measure_map(subscription);
	error = error ?: perf_series_resolve(&subscription->set, NULL);
	error = error ?: perf_boxes_update();
	error = error ?: check_outcome(&subscription->set);
	subscription->links = (struct perf_link_watch){
		.queue = config->link_handler ? &subscription->queue : NULL,
		.interval_ns = config->interval_ns,
	};
	error = error ?: perf_turns_look_for_traffic();
	error = error ?: perf_link_watch_follow(&subscription->links, &subscription->set);
	if (error)
		return error;

	now_ns = clock_now_ns();
	perf_collect_begin(&subscription->set, now_ns);
	sample_builder_init(builder, now_ns, perf_tree.generation);
	subscription->config = config;
	subscription->builder = builder;
	subscription->generation = perf_tree.generation;
	subscription->series_generation = perf_tree.series_generation;
	subscription->period_ns = config->interval_ns;
	subscription->due_ns = now_ns + config->interval_ns;
	subscription->announced_at = now_ns;
	LIST_INSERT_HEAD(&perf_subscriptions, subscription, list);
	return 0;
}

/* Gives back all that begin() has taken. The message of an earlier failure is kept. */
static void stop_counting(struct perf_subscription *subscription)
{
	struct perf_box *box;

	perf_link_watch_release(&subscription->links);
	perf_series_release(&subscription->set);
	for (size_t i = 0; subscription->requests && i < subscription->set.request_count; i++)
		free(subscription->requests[i].choices);
	free(subscription->requests);
	subscription->requests = NULL;
	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		perf_box_update(box);
}

int perf_start(void *state, const struct backend_config *config, struct sample_builder *builder)
{
	struct perf_sampler *idle;
	int error = check_settings(config);

	if (error)
		return error;
	perf_lock();
	error = begin(state, config, builder);
	if (error)
		stop_counting(state);
	idle = perf_sampler_stop_if_idle();
	perf_unlock();
	perf_sampler_join(idle);
	return error;
}

void perf_end(void *state)
{
	struct perf_subscription *subscription = state;
	struct perf_sampler *idle;

	if (subscription->config) {
		perf_lock();
		LIST_REMOVE(subscription, list);
		stop_counting(subscription);
		idle = perf_sampler_stop_if_idle();
		perf_unlock();
		perf_sampler_join(idle);
	}
	perf_queue_release(&subscription->queue);
	free(subscription);
}

static int build_sample(struct sample_builder *builder, const struct perf_message *message)
{
	sample_begin(builder);
	for (const struct perf_figures *from = message->series;
	     from < message->series + message->count; from++) {
		struct series_item *item = sample_add_series(builder, false);

		if (!item)
			return pcmon_fail_memory();
		item->series.now = (struct pcmon_figures){ .count = from->totals.count,
							   .estimate = from->totals.estimate,
							   .wanted_ns = from->totals.wanted,
							   .counted_ns = from->totals.counted,
							   .disturbed_ns = from->totals.disturbed };
		item->series.unscheduled_ns = from->totals.unscheduled;
		item->series.request = from->request;
		item->series.node = from->node;
		item->series.counters = from->counters;
		item->series.reason = from->reason;
		item->series.disturbance = from->disturbance;
		item->series.level = from->level;
	}
	return sample_finish(builder, &message->header) ?: 1;
}

int perf_read(void *state, int timeout_ms)
{
	struct perf_subscription *subscription = state;
	const struct backend_config *config = subscription->config;
	struct perf_message *message;
	int result;

	while ((result = perf_queue_pop(&subscription->queue, timeout_ms, &message)) > 0) {
		bool is_link = message->is_link;

		if (is_link)
			config->link_handler(config->link_context, &message->link);
		else
			result = build_sample(subscription->builder, message);
		free(message);
		if (!is_link)
			break;
	}
	return result;
}

int perf_set_thresholds(void *state, const struct pcmon_threshold *thresholds, size_t count)
{
	(void)state;
	(void)thresholds;
	return count ? perf_fail_without_module("find peaks") : 0;
}

int perf_request_sample(void *state)
{
	struct perf_subscription *subscription = state;

	perf_lock();
	if (!subscription->ended)
		perf_subscription_sample_now(subscription);
	perf_sampler_wake();
	perf_unlock();
	return 0;
}

int perf_fd(const void *state)
{
	return ((const struct perf_subscription *)state)->queue.fd;
}

/* The descriptor stays readable until the queue is empty. */
bool perf_buffered(const void *state)
{
	(void)state;
	return false;
}
