// SPDX-License-Identifier: GPL-2.0-only
/* Checks a NIC for bursts at its line rate, and for packets that it lost. */
#include <inttypes.h>
#include <math.h>

#include "checks.h"
#include "util/numbers.h"

/* Headers and gaps keep a NIC's DMA somewhat below its line rate, and descriptors add to it. */
#define AT_LINE_RATE 0.85
#define OVER_LINE_RATE 1.15
/* A mean above this share of the line rate is a steady load, and no burst. */
#define STEADY_SHARE 0.7
#define MAIN_PART 0.9
/* Linux also counts stray packets of unknown protocols as dropped, but those are few. */
#define STRAY_PACKETS_PER_S 10.0
/* At 100 Gb/s, a burst of about a millisecond fills even a ring of 8,192 large packets. */
#define FINE_PEAK_NS (3 * NS_PER_MS / 2)

/* The packets that a NIC has lost since an earlier snapshot. */
struct losses {
	uint64_t by_nic, by_linux;
	double seconds;
};

static struct losses losses_since(const struct observation *observation,
				  const struct function_state *now, const struct snapshot *snapshot,
				  const struct function_state *earlier)
{
	struct losses losses = { .seconds = (double)(observation->host.latest->time_ns -
						     snapshot->time_ns) /
					    NS_PER_S };

	if (now->has_drops != READING_DONE || !earlier || earlier->has_drops != READING_DONE)
		return losses;
	for (enum drop_kind kind = 0; kind < DROP_KINDS; kind++) {
		uint64_t after = now->drops.packets[kind], before = earlier->drops.packets[kind];
		uint64_t count = after > before ? after - before : 0;

		if (kind != DROPS_DROPPED && count > losses.by_nic)
			losses.by_nic = count;
		if (kind == DROPS_DROPPED &&
		    (double)count > STRAY_PACKETS_PER_S * (losses.seconds + 1))
			losses.by_linux = count;
	}
	return losses;
}

static struct losses latest_losses(const struct observation *observation,
				   const struct seen_function *endpoint)
{
	return losses_since(observation, endpoint->state, observation->host.previous,
			    endpoint->previous);
}

bool is_dropping(const struct observation *observation, const struct seen_function *endpoint)
{
	struct losses losses = latest_losses(observation, endpoint);

	return losses.by_nic || losses.by_linux;
}

void doubt_coarse_peaks(const struct observation *observation, const struct seen_function *endpoint,
			struct verdict *verdict)
{
	if (observation->window->peak_ns <= FINE_PEAK_NS || !is_dropping(observation, endpoint))
		return;
	leave_unchecked(verdict, "its peaks are means over ");
	text_duration(&verdict->unchecked, observation->window->peak_ns);
	text_add(&verdict->unchecked, ", which hide shorter bursts; diagnose a file from "
				      "'pcmctl record --device NIC --interval 250us'");
}

void check_drops(const struct observation *observation, const struct seen_function *endpoint,
		 struct verdict *verdict)
{
	const struct function_state *state = endpoint->state;
	const struct host_history *host = &observation->host;
	struct losses losses = losses_since(observation, state, host->first, endpoint->first);
	double rate = endpoint->bytes[TO_MEMORY];

	if (is_network(endpoint) && state->has_drops == READING_ABSENT)
		leave_unchecked(verdict,
				"Linux has no interface for it here, as under DPDK or in a guest");
	else if (is_network(endpoint) && state->has_drops != READING_DONE)
		lacks_reading(verdict, observation, endpoint, "its drop counters");
	else if (is_network(endpoint) &&
		 (!endpoint->previous || endpoint->previous->has_drops != READING_DONE ||
		  host->latest->time_ns == host->previous->time_ns))
		leave_unchecked(verdict, "its drop counters were read only once");
	if (!is_dropping(observation, endpoint))
		return;
	if (!losses.by_nic && !losses.by_linux)
		losses = latest_losses(observation, endpoint);

	verdict->severity = SEVERITY_PROBLEM;
	verdict->is_effect = true;
	verdict->weight = (double)losses.by_nic + (double)losses.by_linux;
	blame(verdict, endpoint);
	text_printf(&verdict->summary, "%s drops packets.", devices_words(verdict).text);
	if (losses.by_nic)
		add_evidence(verdict,
			     "In %.3g s it lost %" PRIu64
			     " packets that the host did not take in time.",
			     losses.seconds, losses.by_nic);
	if (losses.by_linux)
		add_evidence(verdict, "In %.3g s its rx_dropped rose by %" PRIu64 ".",
			     losses.seconds, losses.by_linux);
	if (state->line_rate > 0 && !isnan(rate))
		add_evidence(verdict, "It receives %s, which is %.0f%% of its line rate.",
			     rate_words(rate).text, 100 * rate / state->line_rate);
}

/*
 * Peaks are known only for a port. Where the NIC has busy neighbours there, the peak is taken as its
 * own only if it drops packets, and if the peak stands just its line rate above their mean.
 */
void check_line_rate_bursts(const struct observation *observation,
			    const struct seen_function *endpoint, struct verdict *verdict)
{
	double line_rate = endpoint->state->line_rate, own = endpoint->dma[TO_MEMORY];
	double port = observed(observation, endpoint->place, FIGURE_DMA), peak;
	bool is_alone = own >= MAIN_PART * port;

	if (!is_network(endpoint) ||
	    lacks_figure(verdict, observation, endpoint->place, FIGURE_DMA) ||
	    lacks_figure(verdict, observation, endpoint->place, FIGURE_PEAK) || !own || !port)
		return;
	if (!line_rate || isnan(own)) {
		lacks_reading(verdict, observation, endpoint,
			      line_rate ? "its own count" : "its line rate");
		return;
	}
	peak = observed(observation, endpoint->place, FIGURE_PEAK) - (port - own);
	if (own >= STEADY_SHARE * line_rate)
		return;
	if (peak < AT_LINE_RATE * line_rate) {
		doubt_coarse_peaks(observation, endpoint, verdict);
		return;
	}
	if (!is_alone &&
	    !(peak < OVER_LINE_RATE * line_rate && is_dropping(observation, endpoint))) {
		leave_unchecked(verdict, "its port's peaks may be those of a busy neighbour");
		return;
	}

	verdict->severity = SEVERITY_NOTE;
	verdict->weight = own;
	verdict->may_drop_packets = true;
	blame(verdict, endpoint);
	text_printf(&verdict->summary,
		    "%s receives bursts at its line rate, although its mean is %.0f%% of that.",
		    devices_words(verdict).text, 100 * own / line_rate);
	add_evidence(verdict, "Its peak is %s%s, its mean %s, and its line rate %s.",
		     rate_words(peak).text, is_alone ? "" : " if its neighbours are steady",
		     rate_words(own).text, rate_words(line_rate).text);
}
