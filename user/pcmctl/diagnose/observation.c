// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shares the ports' bytes out. A port's count is the truest, but covers all devices behind it. The
 * devices' own counts tell those apart, but include what never leaves a switch.
 */
#include <math.h>

#include "observation.h"
#include "util/memory.h"

/* A smaller remainder of a port's bytes may be the descriptors of the devices that were counted. */
#define LEAST_REMAINDER 0.25

/* What is known of the endpoints of one place that move data. */
struct place_sums {
	size_t endpoints, uncounted;
	double own[DIRECTIONS];
};

bool place_is_within(const struct place *place, const struct place *top)
{
	while (place && place != top)
		place = place->parent;
	return place;
}

double link_capacity(const struct seen_function *port)
{
	const struct link_mode *link = &port->state->link;

	return pcmon_link_capacity(link->speed, link->width,
				   port[1].state->settings.payload ?: USUAL_PAYLOAD);
}

bool link_is_weak(const struct seen_function *port)
{
	const struct function_state *state = port->state;

	return state->link.width < state->best.width || state->link.speed < state->best.speed;
}

enum direction busier_way(const double rates[DIRECTIONS])
{
	return rates[FROM_MEMORY] > rates[TO_MEMORY] || isnan(rates[TO_MEMORY]) ? FROM_MEMORY :
										  TO_MEMORY;
}

static void take_own_counts(const struct observation *observation, struct seen_function *function)
{
	const char *address = function->state->device.address;
	const struct place *row = window_row_of(observation->window, address);

	function->place = window_counter_of(observation->window, address);
	function->by_own_counts = true;
	for (enum direction way = 0; way < DIRECTIONS; way++) {
		double rate = observed(observation, row, FIGURE_OWN + way);

		if (isnan(rate) && !observation->host.outlasts_frames)
			rate = function->state->rates[way];
		function->bytes[way] = rate;
	}
}

static void share_out(const struct observation *observation, struct seen_function *function,
		      const struct place_sums *sums)
{
	bool takes_remainder = isnan(function->bytes[TO_MEMORY]) && moves_data(function) &&
			       sums->uncounted == 1 && !observation->host.spans_the_run;

	function->has_whole_place = sums->endpoints == (size_t)moves_data(function);
	for (enum direction way = 0; way < DIRECTIONS; way++) {
		double link = observed(observation, function->place, FIGURE_LINK + way);
		double dma = observed(observation, function->place, FIGURE_DMA + way);
		double remainder = link - sums->own[way];

		if (function->has_whole_place && !isnan(link)) {
			function->bytes[way] = link;
			function->by_own_counts = false;
		} else if (takes_remainder && !isnan(link)) {
			function->bytes[way] = remainder >= LEAST_REMAINDER * link ? remainder : 0;
		}
		function->dma[way] = dma < function->bytes[way] ? dma : function->bytes[way];
	}
}

/* NICs and drives hardly ever talk to each other, but GPUs and accelerators do. */
static bool may_have_peers(const struct seen_function *function)
{
	return moves_data(function) && !is_network(function) &&
	       function->state->class >> 16 != BASE_CLASS_STORAGE;
}

/*
 * Adds up the devices below a port. Where they may talk to each other, what one sends and another
 * takes need not have crossed this link, so only the difference counts.
 */
static void add_up_devices(struct seen_function *port)
{
	double sums[DIRECTIONS] = { 0 };
	bool any_known = false, any_peer = false;

	for_each_below(function, port) {
		any_peer |= may_have_peers(function) && function->parent != port;
		for (enum direction way = 0; is_endpoint(function) && way < DIRECTIONS; way++) {
			any_known |= !isnan(function->bytes[way]);
			sums[way] += isnan(function->bytes[way]) ? 0 : function->bytes[way];
		}
	}
	for (enum direction way = 0; any_known && way < DIRECTIONS; way++) {
		double rate = sums[way] - (any_peer ? sums[DIRECTIONS - 1 - way] : 0);

		port->bytes[way] = rate > 0 ? rate : 0;
	}
	port->by_own_counts = true;
}

static void find_link_load(const struct observation *observation, struct seen_function *port,
			   const struct place_sums *sums)
{
	size_t endpoints = 0;

	port->place = port->end[-1].place;
	for_each_below(function, port)
		endpoints += moves_data(function) && function->place == port->place;
	port->has_whole_place =
		port->place &&
		endpoints == sums[port->place - observation->window->places].endpoints;
	add_up_devices(port);
	if (!port->has_whole_place || isnan(observed(observation, port->place, FIGURE_LINK)))
		return;
	for (enum direction way = 0; way < DIRECTIONS; way++)
		port->bytes[way] = observed(observation, port->place, FIGURE_LINK + way);
	port->by_own_counts = false;
}

static void list_functions(struct observation *observation)
{
	const struct host_history *host = &observation->host;
	struct seen_function *functions = allocate(host->latest->count, sizeof(*functions));

	for (size_t i = 0; i < host->latest->count; i++) {
		const struct function_state *state = &host->latest->functions[i];

		functions[i] = (struct seen_function){
			.state = state,
			.previous = snapshot_find(host->previous, state->device.address),
			.first = snapshot_find(host->first, state->device.address),
			.parent = state->parent == NO_PARENT ? NULL : &functions[state->parent],
			.end = &functions[state->end],
			.bytes = { NAN, NAN },
			.dma = { NAN, NAN },
		};
	}
	observation->functions = functions;
	observation->end = functions + host->latest->count;
}

void observation_join(struct observation *observation)
{
	const struct place *places = observation->window->places;
	struct place_sums *sums = allocate(observation->window->count, sizeof(*sums));
	const struct place_sums no_place = { .endpoints = SIZE_MAX };
	struct seen_function *function;

	list_functions(observation);
	for (function = observation->functions; function < observation->end; function++) {
		struct place_sums *sum;

		if (is_endpoint(function))
			take_own_counts(observation, function);
		if (!function->place || !moves_data(function))
			continue;
		sum = &sums[function->place - places];
		sum->endpoints++;
		sum->uncounted += isnan(function->bytes[TO_MEMORY]) != 0;
		for (enum direction way = 0; way < DIRECTIONS; way++)
			sum->own[way] += isnan(function->bytes[way]) ? 0 : function->bytes[way];
	}
	for (function = observation->functions; function < observation->end; function++)
		if (is_endpoint(function))
			share_out(observation, function,
				  function->place ? &sums[function->place - places] : &no_place);
	for (function = observation->functions; function < observation->end; function++)
		if (starts_link(function))
			find_link_load(observation, function, sums);
	free(sums);
}
