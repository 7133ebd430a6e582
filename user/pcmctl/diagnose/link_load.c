// SPDX-License-Identifier: GPL-2.0-only
/* Checks whether a sound link is full, all the time or in bursts. */
#include <math.h>

#include "checks.h"

/* A link or a device that has this part of a port's bytes stands for the port. */
#define MAIN_PART 0.9
/* Two capacities that differ by less than this factor are taken as equal. */
#define NEARLY 1.05
/* The share of the time in full bursts from which they make a note. */
#define RARE_BURSTS 0.002

/* Whether a link further down carries the same bytes, and is no wider. That one is then reported. */
static bool is_limited_below(const struct seen_function *port, enum direction way)
{
	for_each_below(lower, port)
		if (starts_link(lower) && lower->bytes[way] >= MAIN_PART * port->bytes[way] &&
		    link_capacity(lower) <= NEARLY * link_capacity(port))
			return true;
	return false;
}

/* A weak link is a finding already, which tells its load too. */
static bool can_be_judged(const struct observation *observation, const struct seen_function *port,
			  struct verdict *verdict)
{
	bool is_known = link_capacity(port) > 0;

	if (!is_known)
		lacks_reading(verdict, observation, &port[1], "the state of its link");
	return is_known && !link_is_weak(port);
}

static void add_capacity(struct verdict *verdict, const struct seen_function *port)
{
	add_evidence(verdict, "The link below %s is %s, and can carry %s of payload each way.",
		     port->state->device.address, link_words(port->state->link).text,
		     rate_words(link_capacity(port)).text);
}

/* Whether a device below @port moves data that nothing counts. */
static bool has_uncounted(const struct seen_function *port)
{
	for_each_below(function, port)
		if (port->by_own_counts && moves_data(function) &&
		    isnan(function->bytes[TO_MEMORY]))
			return true;
	return false;
}

/* Even without its own counts, a link cannot be full if its whole port carries too little. */
static void doubt_load(const struct observation *observation, const struct seen_function *port,
		       struct verdict *verdict)
{
	if (!has_uncounted(port) || lacks_figure(verdict, observation, port->place, FIGURE_DMA))
		return;
	for (enum direction way = 0; way < DIRECTIONS; way++)
		if (!(observed(observation, port->place, FIGURE_LINK + way) <
		      FULL_SHARE * link_capacity(port)))
			leave_unchecked(verdict,
					"it shares a busy port, and has no counts of its own");
}

static void check_full(const struct observation *observation, const struct seen_function *port,
		       struct verdict *verdict)
{
	enum direction way = busier_way(port->bytes);
	double share = port->bytes[way] / link_capacity(port);

	if (!can_be_judged(observation, port, verdict))
		return;
	if (!(share >= FULL_SHARE))
		doubt_load(observation, port, verdict);
	if (!(share >= FULL_SHARE) || is_limited_below(port, way))
		return;
	verdict->severity = SEVERITY_PROBLEM;
	verdict->weight = share;
	verdict->by_own_counts = port->by_own_counts;
	verdict->may_drop_packets = port->bytes[TO_MEMORY] >= FULL_SHARE * link_capacity(port);
	blame_busy_below(verdict, port, way);
	text_printf(&verdict->summary, "The link of %s is full: %.0f%% %s.",
		    lower_end_words(verdict, port).text, 100 * (share < 1 ? share : 1),
		    way_words(way));
	add_evidence(verdict, "It carries %s %s, by %s.", rate_words(port->bytes[way]).text,
		     way_words(way),
		     port->by_own_counts ? "the devices' own counts" : "the port's count");
	add_capacity(verdict, port);
	for_each_below(function, port)
		if (is_endpoint(function) && function->parent != port &&
		    function->bytes[way] >= (1 - MAIN_PART) * port->bytes[way])
			add_evidence(verdict, "%s moves %s.",
				     device_words(&function->state->device).text,
				     rate_words(function->bytes[way]).text);
}

void check_own_link_full(const struct observation *observation, const struct seen_function *port,
			 struct verdict *verdict)
{
	if (is_endpoint(&port[1]))
		check_full(observation, port, verdict);
}

void check_uplink_full(const struct observation *observation, const struct seen_function *port,
		       struct verdict *verdict)
{
	if (!is_endpoint(&port[1]))
		check_full(observation, port, verdict);
}

/* The module times the bursts only against the port's capacity, which may be another link's. */
static void judge_bursts(const struct observation *observation, const struct seen_function *port,
			 enum direction way, struct verdict *verdict)
{
	const struct place *place = port->place;
	double peak = observed(observation, place, FIGURE_PEAK + way);
	double mean = observed(observation, place, FIGURE_DMA + way);
	double full = observed(observation, place, FIGURE_FULL + way);
	double capacity = link_capacity(port);

	if (place->capacity > NEARLY * capacity || capacity > NEARLY * place->capacity)
		full = NAN;
	if (!(peak >= FULL_SHARE * capacity) || port->bytes[way] >= FULL_SHARE * capacity ||
	    full < RARE_BURSTS || full < verdict->weight || is_limited_below(port, way) ||
	    !(port->has_whole_place || port->bytes[way] >= MAIN_PART * mean))
		return;
	verdict_release(verdict);
	/* A healthy copy or disk request also runs at the link's speed while it lasts. */
	verdict->severity = SEVERITY_NOTE;
	verdict->weight = isnan(full) ? 0 : full;
	verdict->may_drop_packets = way == TO_MEMORY;
	blame_busy_below(verdict, port, way);
	text_printf(&verdict->summary, "Bursts fill the link of %s, although its mean is %.0f%%.",
		    lower_end_words(verdict, port).text, 100 * mean / capacity);
	add_evidence(verdict, "The peak is %s %s, and the mean %s.", rate_words(peak).text,
		     way_words(way), rate_words(mean).text);
	if (!isnan(full))
		add_evidence(verdict, "It is full for %.2g%% of the time.", 100 * full);
	add_capacity(verdict, port);
}

void check_link_bursts(const struct observation *observation, const struct seen_function *port,
		       struct verdict *verdict)
{
	if (!can_be_judged(observation, port, verdict) ||
	    lacks_figure(verdict, observation, port->place, FIGURE_DMA) ||
	    lacks_figure(verdict, observation, port->place, FIGURE_PEAK))
		return;
	for (enum direction way = 0; way < DIRECTIONS; way++)
		judge_bursts(observation, port, way, verdict);
	if (verdict->severity || port->bytes[TO_MEMORY] >= FULL_SHARE * link_capacity(port))
		return;
	for_each_below(function, port)
		if (is_endpoint(function))
			doubt_coarse_peaks(observation, function, verdict);
}
