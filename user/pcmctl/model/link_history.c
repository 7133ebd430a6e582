// SPDX-License-Identifier: GPL-2.0-only
/* Divides a sample into spans by the states that its link can have had; see link_history.h. */
#include "link_history.h"
#include "util/memory.h"

/* A slow link can run fast for at most this long between two of the module's polls. */
#define UNSEEN_SECONDS 0.05
/* About what one lane of Gen1 carries, in B/s. */
#define SLOWEST_CAPACITY 2e8

void link_state_read(struct link_state *state, const struct pcmon_node *port)
{
	const struct pcmon_node *device = port->first_child;

	*state = (struct link_state){
		.link.capacity = pcmon_port_capacity(port),
		.flags = pcmon_port_link_flags(port),
		.max_capacity = pcmon_port_max_capacity(port),
		.full_speed_capacity = pcmon_port_full_speed_capacity(port),
	};
	if (device) {
		state->link.speed = device->link_speed;
		state->link.width = device->link_width;
		state->payload_assumed =
			device->link_payload && !PCMON_HAS(device, PCMON_A_NODE_LINK_PAYLOAD);
	}
}

static bool is_same_state(const struct link_state *a, const struct link_state *b)
{
	return link_equals(&a->link, &b->link) && a->flags == b->flags &&
	       a->max_capacity == b->max_capacity &&
	       a->full_speed_capacity == b->full_speed_capacity;
}

void link_history_add(struct link_history *history, const struct link_state *state,
		      uint64_t since_ns, uint64_t time_ns)
{
	size_t count = history->change_count;
	struct link_change *changes;

	if (count && is_same_state(state, link_history_latest(history)))
		return;
	changes = reallocate(history->changes, count + 1, sizeof(*changes));
	if (count && time_ns < changes[count - 1].time_ns)
		time_ns = changes[count - 1].time_ns;
	/*
	 * Two links of a port may have changed in the opposite order to that in which the changes
	 * were seen. So every state from the earlier time on is possible.
	 */
	for (size_t i = count; i && changes[i - 1].since_ns > since_ns; i--)
		changes[i - 1].since_ns = since_ns;
	changes[count] = (struct link_change){ since_ns, time_ns, *state };
	history->changes = changes;
	history->change_count++;
}

static void forget_before(struct link_history *history, uint64_t start_ns)
{
	size_t first = 0;

	while (first + 1 < history->change_count && history->changes[first + 1].time_ns <= start_ns)
		first++;
	if (!first)
		return;
	history->change_count -= first;
	memmove(history->changes, history->changes + first,
		history->change_count * sizeof(*history->changes));
}

/* Extends a range of capacities. A link that is down moves no bytes, so 0 is left out of it. */
static void widen(double *least, double *most, double capacity)
{
	if (capacity > 0 && (*least == 0 || capacity < *least))
		*least = capacity;
	if (capacity > *most)
		*most = capacity;
}

/*
 * Adds a span in which the link had one of the states from @first to @last. Returns the state with
 * the most capacity and, among equals, the earliest, so that no flag shows before its cause is sure.
 * Lanes that were seen to be lost stay so until they are seen again.
 */
static const struct link_state *add_span(struct link_history *history, size_t first, size_t last,
					 double seconds)
{
	const struct link_state *best = &history->changes[first].state;
	struct link_span *span = &history->spans[history->span_count++];

	*span = (struct link_span){ .seconds = seconds };
	for (size_t i = first; i <= last; i++) {
		const struct link_state *state = &history->changes[i].state;

		widen(&span->least, &span->most, state->link.capacity);
		/* Between its last poll and going down, a link may have fallen to any speed. */
		if (state->link.capacity == 0 && span->most > 0)
			widen(&span->least, &span->most, SLOWEST_CAPACITY);
		if (state->link.capacity > best->link.capacity &&
		    !(history->changes[first].state.flags & ~state->flags & PCMON_LINK_DEGRADED))
			best = state;
	}
	widen(&history->least, &history->most, span->least);
	widen(&history->least, &history->most, span->most);
	if (span->most > history->changes[first].state.link.capacity)
		history->rising_seconds += seconds;
	return best;
}

static void cut_into_spans(struct link_history *history, uint64_t start_ns, uint64_t end_ns)
{
	const struct link_change *changes = history->changes;
	size_t count = history->change_count;
	/*
	 * The latest change that has certainly happened by start_ns, and the latest that may have.
	 */
	size_t certain = 0, possible = 0;
	double most_bytes = -1;

	history->spans = reallocate(history->spans, 2 * count, sizeof(*history->spans));
	do {
		const struct link_state *state;
		uint64_t next_ns = end_ns;
		double seconds;

		while (certain + 1 < count && changes[certain + 1].time_ns <= start_ns)
			certain++;
		while (possible + 1 < count && changes[possible + 1].since_ns <= start_ns)
			possible++;
		if (certain + 1 < count && changes[certain + 1].time_ns < next_ns)
			next_ns = changes[certain + 1].time_ns;
		if (possible + 1 < count && changes[possible + 1].since_ns < next_ns)
			next_ns = changes[possible + 1].since_ns;
		seconds = (double)(next_ns - start_ns) / NS_PER_S;
		state = add_span(history, certain, possible, seconds);
		if (state->link.capacity * seconds >= most_bytes) {
			most_bytes = state->link.capacity * seconds;
			history->main = *state;
		}
		start_ns = next_ns;
	} while (start_ns < end_ns);
}

void link_history_select(struct link_history *history, uint64_t start_ns, uint64_t end_ns)
{
	/* The link has not changed. This is the usual case, and may come 50,000 times a second. */
	if (history->change_count == 1 && history->span_count == 1 && history->steady) {
		history->spans->seconds = (double)(end_ns - start_ns) / NS_PER_S;
		return;
	}
	forget_before(history, start_ns);
	history->span_count = 0;
	history->least = 0;
	history->most = 0;
	history->rising_seconds = 0;
	cut_into_spans(history, start_ns, end_ns);
	history->steady = history->least == history->most;
}

bool link_history_allow_for(struct link_history *history, double bytes)
{
	struct link_state *state = &history->main;
	double room = 0, seconds = 0, unseen;

	for (size_t i = 0; i < history->span_count; i++) {
		room += history->spans[i].most * history->spans[i].seconds;
		seconds += history->spans[i].seconds;
	}
	unseen = state->max_capacity * (seconds < UNSEEN_SECONDS ? seconds : UNSEEN_SECONDS);
	if (state->max_capacity <= history->most || bytes <= FULL_LINK_SHARE * room ||
	    bytes > FULL_LINK_SHARE * room + unseen)
		return false;
	state->link.capacity = state->max_capacity;
	state->flags &= ~PCMON_LINK_SLOW;
	history->most = state->max_capacity;
	history->spans[0] = (struct link_span){ seconds, history->least, history->most };
	history->span_count = 1;
	history->steady = false;
	return true;
}

static int by_falling_most(const void *first, const void *second)
{
	const struct link_span *a = first, *b = second;

	return (a->most < b->most) - (a->most > b->most);
}

static int by_rising_least(const void *first, const void *second)
{
	const struct link_span *a = first, *b = second;

	return (a->least > b->least) - (a->least < b->least);
}

/* Puts the bytes into the fastest spans first, or into the slowest. Returns the time they take. */
static double fill_spans(struct link_history *history, double bytes, bool fastest)
{
	double seconds = 0;

	qsort(history->spans, history->span_count, sizeof(*history->spans),
	      fastest ? by_falling_most : by_rising_least);
	for (size_t i = 0; i < history->span_count; i++) {
		const struct link_span *span = &history->spans[i];
		double capacity = fastest ? span->most : span->least;

		if (capacity == 0)
			continue;
		if (bytes <= capacity * span->seconds)
			return seconds + bytes / capacity;
		bytes -= capacity * span->seconds;
		seconds += span->seconds;
	}
	return seconds + bytes / history->most;
}

void link_history_busy_seconds(struct link_history *history, double bytes, double *least,
			       double *most)
{
	*least = fill_spans(history, bytes, true);
	*most = fill_spans(history, bytes, false);
}

double link_history_faster_bytes(const struct link_history *history)
{
	double bytes = 0;

	for (size_t i = 0; i < history->span_count; i++)
		if (history->spans[i].most > history->main.link.capacity)
			bytes += history->spans[i].most * history->spans[i].seconds;
	return bytes;
}

void link_history_release(struct link_history *history)
{
	free(history->changes);
	free(history->spans);
}
