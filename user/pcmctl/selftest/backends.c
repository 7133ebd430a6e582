// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only two counters of a stack can count inbound bytes. So each round counts one metric of one port
 * on each stack, and each backend takes one of those counters. perf starts first, because Linux does
 * not look whether a counter is in use, and the module does.
 */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>

#include "backends.h"
#include "session/module.h"
#include "util/memory.h"
#include "util/message.h"

/* Each sample is requested, so the interval is longer than any round. */
#define INTERVAL_NS (3600 * NS_PER_S + 1)
#define SAMPLE_TIMEOUT_MS 10000
#define SHORTEST_ROUND_NS (100 * NS_PER_MS)

#define AGREES_WITHIN 0.02
#define LEAST_RATE 10e6
/* A counter is read up to this long from its sample's time. */
#define READ_SKEW_NS 100e3
/* In that time, a socket's memory can move no more than this in a second. */
#define MOST_MEMORY_RATE 1e12

/* perf comes first. */
enum {
	PERF,
	MODULE,
	BACKENDS
};

/**
 * struct side - one backend
 * @backend: Which it is.
 * @topology: Its topology.
 * @catalogue: Its metrics.
 * @nodes: Its id of each node that the current round counts, or 0 if it lacks the node.
 * @subscription: The subscription of the current round.
 * @sample: Its latest sample.
 */
struct side {
	enum pcmon_backend backend;
	struct pcmon_topology *topology;
	struct pcmon_metric **catalogue;
	uint32_t *nodes;
	struct pcmon_subscription *subscription;
	const struct pcmon_sample *sample;
};

/* The module's nodes that one round counts, which are ports or sockets. */
struct round {
	const char *metric;
	const struct pcmon_node **nodes;
	size_t count;
};

enum verdict pair_verdict(const struct pair *pair)
{
	double larger = fmax(pair->module.value, pair->perf.value);
	double difference = fabs(pair->module.value - pair->perf.value);

	if (pair->module.status > PCMON_STATUS_ESTIMATED ||
	    pair->perf.status > PCMON_STATUS_ESTIMATED)
		return VERDICT_NOT_COUNTED;
	if (larger < LEAST_RATE)
		return VERDICT_TOO_LITTLE;
	if (difference <= AGREES_WITHIN * larger)
		return VERDICT_AGREES;
	/* An estimate has missed some of the time, as when another program counts too. */
	if (pair->module.coverage < 1 || pair->perf.coverage < 1)
		return VERDICT_NOT_COUNTED;
	return difference > AGREES_WITHIN * larger + pair->doubt ? VERDICT_DISAGREES :
								   VERDICT_TOO_LITTLE;
}

static int describe(struct side *side)
{
	struct pcmon *connection = NULL;
	int result = pcmon_choose_backend(side->backend);

	result = result ?: pcmon_connect(&connection);
	result = result ?: pcmon_measure_map(connection, 0, false);
	result = result ?: pcmon_get_topology(connection, &side->topology);
	result = result ?: pcmon_get_metrics(connection, &side->catalogue);
	pcmon_disconnect(connection);
	return result < 0 ? result : 0;
}

static bool is_filled_root_port(const struct pcmon_node *node)
{
	return node->scope == PCMON_SCOPE_PORT && node->first_child &&
	       PCMON_HAS(node, PCMON_A_NODE_PCI_DEVFN);
}

/* Returns how many such ports come before this one on its stack. */
static size_t rank_on_stack(const struct pcmon_node *port)
{
	size_t rank = 0;

	for (const struct pcmon_node *other = port->parent->first_child; other != port;
	     other = other->next_sibling)
		rank += is_filled_root_port(other);
	return rank;
}

/* Lists the ports of this rank, or for a rank of SIZE_MAX the sockets. Returns whether there are any. */
static bool choose_nodes(struct round *round, const struct pcmon_topology *topology, size_t rank)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);

	round->count = 0;
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root)) {
		if (rank == SIZE_MAX ? node->scope != PCMON_SCOPE_SOCKET :
				       !is_filled_root_port(node) || rank_on_stack(node) != rank)
			continue;
		round->nodes = reallocate(round->nodes, round->count + 1, sizeof(void *));
		round->nodes[round->count++] = node;
	}
	return round->count;
}

/* Returns the id that a topology gives the same port or socket, or 0. */
static uint32_t find_same(const struct pcmon_topology *topology, const struct pcmon_node *node)
{
	const struct pcmon_node *same = pcmon_topology_root(topology)->first_child;

	if (node->scope == PCMON_SCOPE_PORT)
		same = pcmon_topology_find_pci(topology, node->pci_domain, node->pci_bus,
					       node->pci_devfn);
	else
		while (same && same->socket != node->socket)
			same = same->next_sibling;
	return same ? same->id : 0;
}

/* Leaves the subscription NULL if the backend has nothing of the round. */
static int start(struct side *side, const struct round *round)
{
	uint32_t *known = allocate(round->count, sizeof(*known));
	size_t count = 0;
	int result = 0;

	side->nodes = reallocate(side->nodes, round->count, sizeof(*side->nodes));
	for (size_t i = 0; i < round->count; i++) {
		side->nodes[i] = find_same(side->topology, round->nodes[i]);
		if (side->nodes[i])
			known[count++] = side->nodes[i];
	}
	if (count && pcmon_metric_find(side->catalogue, round->metric)) {
		result = pcmon_choose_backend(side->backend);
		result = result ?: pcmon_subscription_new(INTERVAL_NS, &side->subscription);
		result = result ?: pcmon_subscription_set_split(side->subscription, true);
		result = result ?:
				  pcmon_subscription_add(side->subscription, round->metric,
							 PCMON_MODE_SHARED, known, count);
		result = result ?: pcmon_subscription_start(side->subscription);
	}
	free(known);
	if (result != -EOPNOTSUPP)
		return result;
	pcmon_subscription_free(side->subscription);
	side->subscription = NULL;
	return 0;
}

/* Both are asked before either is read, so that their samples are taken at nearly the same time. */
static int take_samples(struct side sides[BACKENDS])
{
	int result = 0;

	for (struct side *side = sides; side < sides + BACKENDS && !result; side++)
		if (side->subscription)
			result = pcmon_subscription_request_sample(side->subscription);
	for (struct side *side = sides; side < sides + BACKENDS && result >= 0; side++) {
		side->sample = NULL;
		while (side->subscription && result >= 0 &&
		       !(side->sample && side->sample->requested))
			result =
				pcmon_subscription_read(side->subscription, SAMPLE_TIMEOUT_MS, &side->sample) ?:
					-ETIMEDOUT;
	}
	return result < 0 ? result : 0;
}

/* Adds up the series at and below a node. */
static struct pcmon_value rate_of(const struct side *side, const char *metric, uint32_t id)
{
	struct pcmon_value sum = PCMON_VALUE_ZERO, term;
	const struct pcmon_node *top = pcmon_topology_find(side->topology, id);

	if (!id || !side->sample) {
		pcmon_value_degrade(&sum, PCMON_STATUS_UNAVAILABLE,
				    id ? "this backend cannot count it" : "its stack is unmapped");
		return sum;
	}
	for (uint32_t i = 0; i < side->sample->series_count; i++) {
		const struct pcmon_series *series = side->sample->series[i];
		const struct pcmon_node *node = pcmon_topology_find(side->topology, series->node);

		if (pcmon_node_ancestor(node, top->scope) != top)
			continue;
		pcmon_series_rate(series, pcmon_metric_find(side->catalogue, metric), node, &term);
		pcmon_value_add(&sum, &term);
	}
	return sum;
}

/* Returns the share of the span that only one of the two samples may cover. */
static double uncommon_share(const struct pcmon_sample *a, const struct pcmon_sample *b)
{
	if (!a || !b)
		return 1;
	return (fabs((double)a->start_ns - (double)b->start_ns) +
		fabs((double)a->end_ns - (double)b->end_ns) + 2 * READ_SKEW_NS) /
	       (double)(a->end_ns - a->start_ns);
}

static void add_pairs(struct pairs *pairs, const struct side sides[BACKENDS],
		      const struct round *round)
{
	double uncommon = uncommon_share(sides[MODULE].sample, sides[PERF].sample);

	pairs->items = reallocate(pairs->items, pairs->count + round->count, sizeof(*pairs->items));
	for (size_t i = 0; i < round->count; i++) {
		const struct pcmon_node *node = round->nodes[i];
		bool is_port = node->scope == PCMON_SCOPE_PORT;
		struct pair *pair = &pairs->items[pairs->count++];

		*pair = (struct pair){
			.metric = round->metric,
			.module = rate_of(&sides[MODULE], round->metric, sides[MODULE].nodes[i]),
			.perf = rate_of(&sides[PERF], round->metric, sides[PERF].nodes[i]),
			.doubt = uncommon *
				 (is_port ? pcmon_port_max_capacity(node) : MOST_MEMORY_RATE),
		};
		snprintf(pair->place, sizeof(pair->place), "socket %u%s%s", node->socket,
			 is_port ? ", port " : "", is_port ? node->name : "");
	}
}

static int run_round(struct pairs *pairs, struct side sides[BACKENDS], const struct round *round,
		     uint64_t duration_ns)
{
	int result = start(&sides[PERF], round);

	result = result ?: start(&sides[MODULE], round);
	result = result ?: take_samples(sides);
	if (!result) {
		poll(NULL, 0, (int)(duration_ns / NS_PER_MS));
		result = take_samples(sides);
	}
	if (!result)
		add_pairs(pairs, sides, round);
	for (size_t i = BACKENDS; i--;) {
		pcmon_subscription_free(sides[i].subscription);
		sides[i].subscription = NULL;
	}
	return result;
}

static int run_rounds(struct pairs *pairs, struct side sides[BACKENDS], uint64_t duration_ns)
{
	static const char *const port_metrics[DIRECTIONS] = { "inbound_write", "inbound_read" };
	static const char *const socket_metrics[DIRECTIONS] = { "memory_write", "memory_read" };
	const struct pcmon_topology *topology = sides[MODULE].topology;
	struct round round = { 0 };
	size_t ranks = 0;
	int result = 0;

	while (choose_nodes(&round, topology, ranks))
		ranks++;
	duration_ns /= DIRECTIONS * (ranks + 1);
	if (duration_ns < SHORTEST_ROUND_NS)
		duration_ns = SHORTEST_ROUND_NS;
	for (size_t rank = 0; rank <= ranks; rank++) {
		choose_nodes(&round, topology, rank < ranks ? rank : SIZE_MAX);
		for (size_t way = 0; way < DIRECTIONS && !result; way++) {
			round.metric = rank < ranks ? port_metrics[way] : socket_metrics[way];
			if (pcmon_metric_find(sides[MODULE].catalogue, round.metric))
				result = run_round(pairs, sides, &round, duration_ns);
		}
	}
	free(round.nodes);
	return result;
}

int compare_backends(struct pairs *pairs, uint64_t duration_ns)
{
	struct side sides[BACKENDS] = { [PERF] = { .backend = PCMON_BACKEND_PERF },
					[MODULE] = { .backend = PCMON_BACKEND_MODULE } };
	int result = describe(&sides[PERF]);

	if (result) {
		text_add(&pairs->why_not, pcmon_last_error());
		result = 0;
	} else {
		result = describe(&sides[MODULE]) ?: run_rounds(pairs, sides, duration_ns);
	}
	pcmon_choose_backend(PCMON_BACKEND_MODULE);
	for (struct side *side = sides; side < sides + BACKENDS; side++) {
		pcmon_topology_free(side->topology);
		pcmon_list_free(side->catalogue);
		free(side->nodes);
	}
	if (result == -ETIMEDOUT)
		return fail("no sample came");
	return result ? fail_library(result) : 0;
}

void pairs_release(struct pairs *pairs)
{
	free(pairs->items);
	text_free(&pairs->why_not);
}
