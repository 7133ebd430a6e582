// SPDX-License-Identifier: LGPL-2.1-or-later
/* Answers from the process's one description of the machine, so a connection has no state. */
#include <stdlib.h>

#include "follow.h"
#include "inventory.h"
#include "last_error.h"
#include "query.h"
#include "sampler.h"
#include "subscription.h"
#include "tree.h"
#include "util.h"

int perf_fail_without_module(const char *what)
{
	return pcmon_fail(
		EOPNOTSUPP,
		"only the pcmon module can %s, and perf is in use; load it with 'sudo modprobe pcmon'",
		what);
}

/* The caller holds the lock. */
static int follow(bool find_boxes)
{
	uint32_t generation = perf_tree.generation;
	int error = perf_follow_machine(find_boxes);

	if (generation != perf_tree.generation)
		perf_sampler_wake();
	return error;
}

int perf_connect(void **connection)
{
	int error;

	if (!perf_has_uncore_pmus())
		return pcmon_fail(ENOENT, "Linux's intel_uncore driver is not loaded");
	perf_lock();
	perf_identify_cpu();
	error = follow(true);
	perf_unlock();
	if (!error)
		*connection = &perf_machine;
	return error;
}

void perf_disconnect(void *connection)
{
	(void)connection;
}

static enum pcmon_support support(void)
{
	if (!perf_machine.model)
		return PCMON_SUPPORT_UNKNOWN_CPU;
	return STAILQ_EMPTY(&perf_machine.boxes) ? PCMON_SUPPORT_NO_REGISTERS : PCMON_SUPPORT_OK;
}

static struct pcmon_info describe(void)
{
	return (struct pcmon_info){
		.present = (BIT(PCMON_A_INFO_MAX + 1) - 2) & ~BIT(PCMON_A_INFO_MIN_RESOLUTION) &
			   ~BIT(PCMON_A_INFO_SUBSCRIPTIONS),
		.instance = perf_machine.instance,
		.min_interval_ns = PERF_MIN_INTERVAL_NS,
		.max_interval_ns = PERF_MAX_INTERVAL_NS,
		.version = PCMON_VERSION,
		.cpu_name = perf_machine.model ? perf_machine.model->name : "",
		.cpu_id = perf_machine.cpu_id,
		.revision = PCMON_REVISION,
		.generation = perf_tree.generation,
		.support = support(),
		.max_subscriptions = UINT32_MAX,
		.max_requests = PERF_MAX_REQUESTS,
		.budget_percent = PERF_BUDGET_PERCENT,
	};
}

int perf_get_info(void *connection, struct pcmon_info **info)
{
	struct pcmon_info *made = malloc(sizeof(*made));
	int error;

	(void)connection;
	if (!made)
		return pcmon_fail_memory();
	perf_lock();
	error = follow(false);
	*made = describe();
	perf_unlock();
	if (error)
		free(made);
	else
		*info = made;
	return error;
}

/* A list for pcmon_list_free(). After a failure, @items is NULL. */
struct list {
	void **items;
	int count;
};

static void append(struct list *list, void *item)
{
	void **items = list->items && item ?
			       reallocarray(list->items, list->count + 2, sizeof(void *)) :
			       NULL;

	if (items) {
		items[list->count++] = item;
		items[list->count] = NULL;
	} else {
		free(item);
		pcmon_list_free(list->items);
	}
	list->items = items;
}

static void list_metrics(struct list *list)
{
	struct perf_metric metric = { 0 };

	while (perf_metric_next(&metric)) {
		struct pcmon_metric *item = malloc(sizeof(*item));

		if (item)
			*item = perf_metric_describe(&metric);
		append(list, item);
	}
}

int perf_get_list(void *connection, enum backend_list kind, void ***result)
{
	struct list list = { 0 };
	const struct perf_node *node;
	int error = 0;

	(void)connection;
	if (kind == BACKEND_LIST_BOXES)
		return perf_fail_without_module("tell who uses the counters");
	if (kind != BACKEND_LIST_NODES && kind != BACKEND_LIST_METRICS)
		return perf_fail_without_module("list its readers and its timers");
	perf_lock();
	if (kind == BACKEND_LIST_NODES)
		error = follow(false);
	list.items = error ? NULL : calloc(1, sizeof(void *));
	if (kind == BACKEND_LIST_METRICS)
		list_metrics(&list);
	else
		STAILQ_FOREACH(node, &perf_tree.nodes, list)
			append(&list, perf_node_export(node, perf_tree.generation));
	perf_unlock();
	if (!list.items)
		return error ?: pcmon_fail_memory();
	*result = list.items;
	return list.count;
}

int perf_reset(void *connection, uint32_t node)
{
	(void)connection;
	(void)node;
	return perf_fail_without_module("reset the counters of other programs");
}

int perf_measure_map(void *connection, uint32_t id, bool again)
{
	const struct perf_node *node;
	int error = perf_check_permission();

	(void)connection;
	if (error)
		return error;
	perf_lock();
	error = perf_follow_machine(false);
	node = perf_tree_find(id);
	if (!error && id && !node)
		error = pcmon_fail(ENOENT, "there is no node %u", id);
	if (!error)
		error = perf_follow_measurement(node ? node->socket : NULL,
						again ? PERF_MEASURE_ALL : PERF_MEASURE_NEW);
	perf_sampler_wake();
	perf_unlock();
	return error;
}
