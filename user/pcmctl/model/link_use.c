// SPDX-License-Identifier: GPL-2.0-only
/*
 * A share of a link is the part of the time for which the link was full. That is the bytes that
 * moved in each state of the link, divided by the capacity of that state. If a link retrains within
 * a sample, nothing says which bytes moved in which state. As many as fit are then taken to have
 * moved in the fastest.
 */
#include <math.h>

#include "link_use.h"

#define ROW_LINK_FLAGS (ROW_LINK_DEGRADED | ROW_LINK_NARROW_UPSTREAM)

/* A share stays exact if the true one can be higher by no more than this fraction of it. */
#define EXACT_WITHIN 0.001
/* A slow link is under load once its traffic exceeds this share, and for LOADED_NS afterwards. */
#define LOADED_SHARE 0.05
#define LOADED_NS (500 * NS_PER_MS)

static const char retrained[] = "its link changed speed or width meanwhile";
#define NO_PAYLOAD \
	"its link's Max Payload Size is taken to be 256 B; reading it needs root or the pcmon module"

void link_use_begin(struct port *port, const struct frame *frame)
{
	if (!frame->totals) {
		link_history_select(&port->history, frame->start_ns, frame->end_ns);
		port->rate = 0;
	}
	if (frame->totals && port->busy_link.capacity > 0)
		port->row->link = port->busy_link;
	else if (port->history.span_count)
		port->row->link = port->history.main.link;
}

/*
 * Corrects the time above the threshold. The module is sent a new threshold only after a link's
 * change has been seen. Until then, it holds the traffic of a link that has sped up against the
 * threshold of the slow link.
 */
static void correct_above(const struct link_history *history, double share, double window_seconds,
			  struct pcmon_peaks *peaks)
{
	double *above = &peaks->above.value;

	if (peaks->peak.value <= share * history->least) {
		*above = 0;
		return;
	}
	if (history->steady &&
	    fabs(peaks->threshold.value - share * history->main.link.capacity) < 1)
		return;
	if (history->rising_seconds > 0 && peaks->peak.value <= share * history->most)
		*above -= history->rising_seconds + 2 * window_seconds;
	if (*above < 0)
		*above = 0;
	pcmon_value_degrade(&peaks->above, PCMON_STATUS_ESTIMATED, retrained);
}

void link_use_correct_peaks(struct port *port, const struct frame *frame, size_t field,
			    double share, double window_seconds, struct pcmon_peaks *peaks)
{
	struct port_field *sums = &port->fields[field];
	double counted = peaks->above.value;

	if (peaks->above.status == PCMON_STATUS_UNAVAILABLE || port->row->link.capacity == 0)
		return;
	if (frame->totals) {
		peaks->above.value = counted - sums->left_out > 1e-9 ? counted - sums->left_out : 0;
		if (sums->corrected)
			pcmon_value_degrade(&peaks->above, PCMON_STATUS_ESTIMATED, retrained);
	} else {
		correct_above(&port->history, share, window_seconds, peaks);
		sums->left_out += counted - peaks->above.value;
		sums->corrected |= peaks->above.reason == retrained;
	}
	peaks->threshold.value = (double)llrint(share * port->row->link.capacity);
}

/* An estimate's noise, or short packet headers, must not make a full link look overfull. */
static void limit_share(struct pcmon_value *share)
{
	if (share->value > 1 && (share->value <= FULL_LINK_SHARE || share->coverage < 1))
		share->value = 1;
}

static bool is_known(const struct cell *cell)
{
	return cell->present && cell->value.status != PCMON_STATUS_UNAVAILABLE;
}

/* Corrects a share that was derived with one @capacity for a link that may have had several. */
static void correct_share(struct port *port, size_t field, double capacity, double seconds)
{
	struct pcmon_value *share = &port->row->cells[field].value;
	struct port_field *sums = &port->fields[field];
	double least = share->value * seconds, bytes = least * capacity, most;

	if (!port->history.steady) {
		link_history_busy_seconds(&port->history, bytes, &least, &most);
		share->value = least / seconds;
		sums->doubtful_seconds += fabs(most - least);
		if (fabs(most - least) > EXACT_WITHIN * least)
			pcmon_value_degrade(share, PCMON_STATUS_ESTIMATED, retrained);
	}
	sums->bytes += bytes;
	sums->busy_seconds += least;
	if (bytes > port->rate * seconds)
		port->rate = bytes / seconds;
	limit_share(share);
}

static void correct_total_share(const struct port *port, size_t field)
{
	struct pcmon_value *share = &port->row->cells[field].value;
	const struct port_field *sums = &port->fields[field];

	if (sums->bytes > 0)
		share->value *= port->row->link.capacity * sums->busy_seconds / sums->bytes;
	if (sums->doubtful_seconds > EXACT_WITHIN * sums->busy_seconds)
		pcmon_value_degrade(share, PCMON_STATUS_ESTIMATED, retrained);
	limit_share(share);
}

/*
 * Whether a slow link is carrying traffic, and so is not just saving power. Traffic counts only if
 * it cannot have crossed a faster link of the port, or moved while this link was faster.
 */
static bool is_slow_under_load(struct port *port, const struct frame *frame)
{
	const struct link_state *state = &port->history.main;
	double load;

	if (!(state->flags & PCMON_LINK_SLOW)) {
		port->loaded_until_ns = 0;
		return false;
	}
	load = port->rate - state->full_speed_capacity -
	       link_history_faster_bytes(&port->history) / frame_seconds(frame);
	if (load > LOADED_SHARE * state->link.capacity)
		port->loaded_until_ns = frame->end_ns + LOADED_NS;
	return frame->end_ns < port->loaded_until_ns;
}

/* Corrects the shares of one sample, and returns its ROW_LINK_FLAGS. */
static uint32_t end_sample(struct port *port, const struct frame *frame, const size_t *shares,
			   size_t share_count)
{
	struct row *row = port->row;
	double capacity = row->link.capacity, seconds = frame_seconds(frame);
	uint32_t flags = 0;

	for (size_t i = 0; i < share_count; i++) {
		const struct cell *cell = &row->cells[shares[i]];

		if (cell->value.value > 1 && is_known(cell) && cell->value.coverage >= 1 &&
		    link_history_allow_for(&port->history, cell->value.value * capacity * seconds))
			row->link = port->history.main.link;
	}
	for (size_t i = 0; i < share_count && seconds > 0; i++)
		if (is_known(&row->cells[shares[i]]))
			correct_share(port, shares[i], capacity, seconds);

	if (port->rate > 0 && row->link.capacity > port->busy_link.capacity)
		port->busy_link = row->link;
	if (is_slow_under_load(port, frame) || (port->history.main.flags & PCMON_LINK_DEGRADED))
		flags |= ROW_LINK_DEGRADED;
	if (port->history.main.flags & PCMON_LINK_NARROW_UPSTREAM)
		flags |= ROW_LINK_NARROW_UPSTREAM;
	port->all_flags |= flags;
	return flags;
}

bool link_use_end(struct port *port, const struct frame *frame, const size_t *shares,
		  size_t share_count)
{
	struct row *row = port->row;
	uint32_t flags = row->flags & ~ROW_LINK_FLAGS;

	if (frame->totals) {
		for (size_t i = 0; i < share_count; i++)
			if (is_known(&row->cells[shares[i]]))
				correct_total_share(port, shares[i]);
		flags |= port->all_flags;
	} else {
		flags |= end_sample(port, frame, shares, share_count);
	}
	for (size_t i = 0; i < share_count && port->history.main.payload_assumed; i++)
		if (is_known(&row->cells[shares[i]]))
			pcmon_value_degrade(&row->cells[shares[i]].value, PCMON_STATUS_ESTIMATED,
					    NO_PAYLOAD);
	if (flags == row->flags && link_equals(&row->link, &port->link))
		return false;
	row->flags = flags;
	port->link = row->link;
	return true;
}
