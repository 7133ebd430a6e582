// SPDX-License-Identifier: GPL-2.0-only
/* Checks whether a link is as wide, as fast and as clean as it should be. */
#include <inttypes.h>
#include <math.h>

#include "checks.h"

/* The shares of a slow link's capacity from which its load makes a note, and a problem. */
#define LIGHT_LOAD 0.05
#define HEAVY_LOAD 0.25
/* More traffic than this cannot have crossed the slow link, so it was faster in between. */
#define OVERFULL 1.25

/* Corrected errors are a problem from this many, if they also come this fast. */
#define LEAST_ERRORS 3
#define ERRORS_PER_S 1.0
/* Fewer corrected errors from before the run are not worth a note. */
#define LEAST_OLD_ERRORS 10

static bool lacks_link(const struct observation *observation, const struct seen_function *port,
		       struct verdict *verdict)
{
	if (port->state->link.width && port->state->best.width)
		return false;
	lacks_reading(verdict, observation, &port[1], "the state of its link");
	return true;
}

static void add_modes(struct verdict *verdict, const struct observation *observation,
		      const struct seen_function *port)
{
	const struct function_state *state = port->state;
	enum direction way = busier_way(port->bytes);
	double share = port->bytes[way] / link_capacity(port);

	add_evidence(verdict, "Below %s it runs at %s, and both its ends support %s.",
		     state->device.address, link_words(state->link).text,
		     link_words(state->best).text);
	if (share > LIGHT_LOAD && share < OVERFULL)
		add_evidence(verdict, "It carries %s %s, which is %.0f%% of what it can now.",
			     rate_words(port->bytes[way]).text, way_words(way),
			     100 * (share < 1 ? share : 1));
	for (way = 0; way < DIRECTIONS && isnan(share); way++)
		if (observed(observation, port->place, FIGURE_LINK + way) >
		    LIGHT_LOAD * link_capacity(port))
			add_evidence(
				verdict,
				"It can carry %s now. Its root port, which it shares, carries %s %s.",
				rate_words(link_capacity(port)).text,
				rate_words(observed(observation, port->place, FIGURE_LINK + way))
					.text,
				way_words(way));
	verdict->may_drop_packets = true;
}

void check_width(const struct observation *observation, const struct seen_function *port,
		 struct verdict *verdict)
{
	const struct function_state *state = port->state;

	if (lacks_link(observation, port, verdict) || state->link.width >= state->best.width)
		return;
	verdict->severity = SEVERITY_PROBLEM;
	verdict->weight = port->bytes[busier_way(port->bytes)] / link_capacity(port);
	blame_all_below(verdict, port);
	text_printf(&verdict->summary, "The link of %s has lost lanes: it is x%u instead of x%u.",
		    lower_end_words(verdict, port).text, state->link.width, state->best.width);
	add_modes(verdict, observation, port);
}

/*
 * The module reads a slow link every 10 ms, so it knows whether the port's bytes moved while the
 * link was slow. Behind a switch, it cannot tell whose bytes those were.
 */
static bool was_fast_for_its_load(const struct seen_function *port)
{
	if (port->previous && port->previous->link.speed > port->state->link.speed)
		return true;
	return !port->by_own_counts && !(port->place->flags & ROW_LINK_DEGRADED);
}

void check_speed(const struct observation *observation, const struct seen_function *port,
		 struct verdict *verdict)
{
	const struct function_state *state = port->state;
	double capacity = link_capacity(port),
	       share = port->bytes[busier_way(port->bytes)] / capacity;
	double at_most = observed(observation, port->place, FIGURE_LINK + TO_MEMORY) +
			 observed(observation, port->place, FIGURE_LINK + FROM_MEMORY);

	if (lacks_link(observation, port, verdict) || state->link.speed >= state->best.speed)
		return;
	if (isnan(share) && !(at_most < LIGHT_LOAD * capacity))
		leave_unchecked(
			verdict,
			"its link is slow, as an idle one may be, and nothing counts its bytes");
	if (!(share > LIGHT_LOAD && share < OVERFULL) || was_fast_for_its_load(port))
		return;
	verdict->severity = share >= HEAVY_LOAD ? SEVERITY_PROBLEM : SEVERITY_NOTE;
	verdict->weight = share;
	verdict->by_own_counts = port->by_own_counts;
	blame_all_below(verdict, port);
	text_printf(&verdict->summary, "The link of %s stays at %s under load, instead of %s.",
		    lower_end_words(verdict, port).text, link_words(state->link).text,
		    link_words(state->best).text);
	add_modes(verdict, observation, port);
}

/* The errors of both ends of a link: all that Linux has counted, and those of this run. */
struct link_errors {
	enum reading state;
	uint64_t all[AER_SEVERITIES], fresh[AER_SEVERITIES];
	bool still_rising;
};

static void add_errors(struct link_errors *sum, const struct seen_function *function)
{
	const struct function_state *first = function->first, *previous = function->previous;
	const struct aer_counts *now = &function->state->aer;

	if (now->state != READING_ABSENT && sum->state != READING_FAILED)
		sum->state = now->state;
	for (size_t i = 0; now->state == READING_DONE && i < AER_SEVERITIES; i++) {
		sum->all[i] += now->errors[i];
		if (first && first->aer.state == READING_DONE &&
		    now->errors[i] > first->aer.errors[i])
			sum->fresh[i] += now->errors[i] - first->aer.errors[i];
		sum->still_rising |= previous && now->errors[i] > previous->aer.errors[i];
	}
}

/* A count of zero is a clean link only if the errors would have reached Linux. */
static void doubt_silence(const struct observation *observation, const struct seen_function *port,
			  const struct link_errors *errors, struct verdict *verdict)
{
	const struct seen_function *root = port;

	while (root->parent)
		root = root->parent;
	if (errors->state == READING_ABSENT)
		leave_unchecked(verdict, "Linux has no AER counts for the link");
	else if (errors->state != READING_DONE)
		lacks_reading(verdict, observation, port, "its AER counts");
	else if (!errors->all[AER_CORRECTABLE] && !(root->state->flags & FUNCTION_NATIVE_AER))
		leave_unchecked(verdict, "the firmware keeps AER to itself");
}

void check_errors(const struct observation *observation, const struct seen_function *port,
		  struct verdict *verdict)
{
	const struct host_history *host = &observation->host;
	double seconds = (double)(host->latest->time_ns - host->first->time_ns) / NS_PER_S;
	struct link_errors errors = { .state = READING_ABSENT };
	uint64_t corrected, uncorrected, all_uncorrected;

	add_errors(&errors, port);
	for_each_below(function, port)
		if (function->parent == port)
			add_errors(&errors, function);
	corrected = errors.fresh[AER_CORRECTABLE];
	uncorrected = errors.fresh[AER_NONFATAL] + errors.fresh[AER_FATAL];
	all_uncorrected = errors.all[AER_NONFATAL] + errors.all[AER_FATAL];
	if (!corrected && !all_uncorrected && errors.all[AER_CORRECTABLE] < LEAST_OLD_ERRORS) {
		doubt_silence(observation, port, &errors, verdict);
		return;
	}

	verdict->severity = SEVERITY_NOTE;
	if (uncorrected ||
	    (corrected >= LEAST_ERRORS && (double)corrected >= ERRORS_PER_S * seconds))
		verdict->severity = SEVERITY_PROBLEM;
	verdict->weight = (double)(corrected + uncorrected);
	verdict->may_drop_packets = errors.still_rising && verdict->severity == SEVERITY_PROBLEM;
	blame_all_below(verdict, port);
	text_printf(&verdict->summary, "The link of %s %s.", lower_end_words(verdict, port).text,
		    corrected || uncorrected ? "has errors" :
					       "has had errors, but none in this run");
	if (corrected || uncorrected)
		add_evidence(verdict,
			     "In %.3g s its ends reported %" PRIu64 " corrected and %" PRIu64
			     " uncorrected errors.",
			     seconds, corrected, uncorrected);
	add_evidence(verdict,
		     "Since Linux found the link below %s, it has had %" PRIu64
		     " corrected and %" PRIu64 " uncorrected errors.",
		     port->state->device.address, errors.all[AER_CORRECTABLE], all_uncorrected);
}
