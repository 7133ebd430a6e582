// SPDX-License-Identifier: GPL-2.0-only
/* Checks the settings in config space that bound throughput: two sizes, and ACS. */
#include <math.h>

#include "checks.h"

#define CONFIG_SPACE "its config space, which needs root,"

/* The shares of its link from which a device with small packets gets a note, and has a problem. */
#define SOME_LOAD 0.1
#define HIGH_LOAD 0.5
#define SMALLEST_SIZE 128
#define USUAL_READ_REQUEST 512
#define LEAST_READS 0.5e9 /* B/s */
#define TYPICAL_READ_S 1e-6

#define LEAST_PEER_BYTES 0.1e9 /* B/s */

/* Returns whether the endpoint has settings and a link to judge. */
static bool has_sizes(const struct observation *observation, const struct seen_function *endpoint,
		      struct verdict *verdict)
{
	if (!moves_data(endpoint) || endpoint->state->flags & FUNCTION_VIRTUAL ||
	    !endpoint->parent || !starts_link(endpoint->parent))
		return false;
	if (endpoint->state->settings.sizes == READING_FAILED)
		lacks_reading(verdict, observation, endpoint, CONFIG_SPACE);
	return endpoint->state->settings.sizes == READING_DONE;
}

/* Virtual functions use the settings of their physical function, so the link's bytes count. */
static bool lacks_load(const struct seen_function *endpoint, struct verdict *verdict)
{
	if (!isnan(endpoint->parent->bytes[TO_MEMORY]) && link_capacity(endpoint->parent) > 0)
		return false;
	leave_unchecked(verdict, "its size is small, but the load of its link is unknown");
	return true;
}

void check_payload(const struct observation *observation, const struct seen_function *endpoint,
		   struct verdict *verdict)
{
	const struct pci_settings *settings = &endpoint->state->settings;
	const struct seen_function *port = endpoint->parent;
	uint32_t possible = settings->max_payload;
	enum direction way;
	double share;

	if (!has_sizes(observation, endpoint, verdict) || settings->payload > SMALLEST_SIZE)
		return;
	for (const struct seen_function *above = port; above; above = above->parent)
		if (above->state->settings.sizes == READING_DONE &&
		    above->state->settings.max_payload < possible)
			possible = above->state->settings.max_payload;
	if (possible <= settings->payload || lacks_load(endpoint, verdict))
		return;
	way = busier_way(port->bytes);
	share = port->bytes[way] / link_capacity(port);
	if (share < SOME_LOAD)
		return;
	verdict->severity = share >= HIGH_LOAD ? SEVERITY_PROBLEM : SEVERITY_NOTE;
	verdict->weight = share;
	verdict->by_own_counts = port->by_own_counts;
	verdict->may_drop_packets = way == TO_MEMORY && share >= HIGH_LOAD;
	blame(verdict, endpoint);
	text_printf(&verdict->summary, "%s uses packets of %u bytes, although its path allows %u.",
		    devices_words(verdict).text, settings->payload, possible);
	add_evidence(verdict, "It moves %s %s, which is %.0f%% of its link.",
		     rate_words(port->bytes[way]).text, way_words(way),
		     100 * (share < 1 ? share : 1));
	add_evidence(verdict, "The link can carry %s now, and could carry %s.",
		     rate_words(link_capacity(port)).text,
		     rate_words(pcmon_link_capacity(port->state->link.speed,
						    port->state->link.width, possible))
			     .text);
}

void check_read_request(const struct observation *observation, const struct seen_function *endpoint,
			struct verdict *verdict)
{
	const struct pci_settings *settings = &endpoint->state->settings;
	double reads;

	if (!has_sizes(observation, endpoint, verdict) ||
	    settings->read_request >= USUAL_READ_REQUEST || lacks_load(endpoint, verdict))
		return;
	reads = endpoint->parent->bytes[FROM_MEMORY];
	if (!(reads >= LEAST_READS))
		return;
	verdict->severity =
		settings->read_request == SMALLEST_SIZE ? SEVERITY_PROBLEM : SEVERITY_NOTE;
	verdict->weight = reads;
	verdict->by_own_counts = endpoint->parent->by_own_counts;
	blame(verdict, endpoint);
	text_printf(&verdict->summary, "%s reads memory only %u bytes at a time.",
		    devices_words(verdict).text, settings->read_request);
	add_evidence(verdict, "It reads %s, and its link can carry %s.", rate_words(reads).text,
		     rate_words(link_capacity(endpoint->parent)).text);
	add_evidence(
		verdict, "It may have %u reads in flight. At 1 us each, that allows %s.",
		settings->tags,
		rate_words((double)settings->tags * settings->read_request / TYPICAL_READ_S).text);
}

/* Some CPUs count the targets of peer traffic only for a whole stack. */
static double peer_bytes(const struct observation *observation, const struct place *place,
			 enum figure first)
{
	double sum = 0;

	if (!place->tallies[first].present && first == FIGURE_PEER_TARGET && place->parent)
		place = place->parent;
	for (enum direction way = 0; way < DIRECTIONS; way++)
		if (observed(observation, place, first + way) > 0)
			sum += observed(observation, place, first + way);
	return sum;
}

/* The most of a port's peer traffic that can have gone to other ports, and not come back. */
static double taken_elsewhere(const struct observation *observation, const struct place *place)
{
	const struct window *window = observation->window;
	double sum = 0;

	for (const struct place *other = window->places; other < window->places + window->count;
	     other++)
		if (other->scope == PCMON_SCOPE_PORT && other != place &&
		    (other->tallies[FIGURE_PEER_TARGET].present || other->parent != place->parent))
			sum += peer_bytes(observation, other, FIGURE_PEER_TARGET);
	return sum;
}

/* A device may take part if it moves a real share of the peer @bytes, or has no counts to say so. */
static bool may_be_peer(const struct seen_function *function, double bytes)
{
	return moves_data(function) && function->parent->state->settings.redirects &&
	       !(function->bytes[busier_way(function->bytes)] < SOME_LOAD * bytes);
}

/* It must take part if that share is left after all of its port's traffic with memory. */
static bool must_be_peer(const struct seen_function *function, double bytes)
{
	bool has_excess = false;

	for (enum direction way = 0; way < DIRECTIONS; way++)
		has_excess |= function->bytes[way] - function->dma[way] >= SOME_LOAD * bytes;
	return has_excess && may_be_peer(function, bytes);
}

static void blame_peers(struct verdict *verdict, const struct seen_function *root, double bytes)
{
	size_t certain = 0;

	for_each_below(function, root)
		certain += must_be_peer(function, bytes);
	for_each_below(function, root)
		if (certain >= 2 ? must_be_peer(function, bytes) : may_be_peer(function, bytes))
			blame(verdict, function);
}

void check_peer_path(const struct observation *observation, const struct seen_function *root,
		     struct verdict *verdict)
{
	size_t ports = 0, redirecting = 0;
	double sent, looped;
	bool is_proven;

	if (root->parent)
		return;
	for_each_below(port, root) {
		if (!starts_link(port))
			continue;
		ports++;
		redirecting += port->state->settings.redirects != 0;
		if (port->state->settings.acs == READING_FAILED)
			lacks_reading(verdict, observation, port, CONFIG_SPACE);
	}
	if (ports < 2 || redirecting)
		verdict->unchecked.length = 0;
	if (ports < 2 || !redirecting ||
	    lacks_figure(verdict, observation, root->place, FIGURE_PEER_SOURCE))
		return;
	sent = peer_bytes(observation, root->place, FIGURE_PEER_SOURCE);
	looped = peer_bytes(observation, root->place, FIGURE_PEER_TARGET);
	looped = sent < looped ? sent : looped;
	if (looped < LEAST_PEER_BYTES)
		return;

	is_proven = sent - taken_elsewhere(observation, root->place) >=
		    LEAST_PEER_BYTES + SOME_LOAD * sent;
	verdict->severity = is_proven || looped >= HIGH_LOAD * link_capacity(root) ?
				    SEVERITY_PROBLEM :
				    SEVERITY_NOTE;
	verdict->weight = looped;
	verdict->may_drop_packets = true;
	blame_peers(verdict, root, looped);
	text_printf(&verdict->summary, "ACS %s the traffic between %s up through the CPU.",
		    is_proven ? "sends" : "may be sending", devices_words(verdict).text);
	add_evidence(verdict, "%s of peer traffic leaves the root port %s, and as much enters it.",
		     rate_words(looped).text, root->state->device.address);
	add_evidence(verdict, "%zu of the %zu switch ports below it redirect peer traffic.",
		     redirecting, ports);
	if (!is_proven)
		add_evidence(verdict,
			     "Other root ports have enough peer traffic to be its partners.");
}
