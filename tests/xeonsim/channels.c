// SPDX-License-Identifier: GPL-2.0-only
/*
 * Divides the traffic of the command `memory` among the channels, in unequal shares. A device's DMA
 * does not reach the channels.
 */
#include "block.h"
#include "channels.h"
#include "machine.h"

/*
 * Each channel gets a share of 20 to 32 lines a cycle. No two shares are equal and they do not rise
 * with the index, so that a reader who misses or confuses a channel gets a wrong sum.
 */
static const u16 share_starts[] = { 0, 23, 51, 71, 96, 126, 148, 175, 207, 231, 260, 281, 307 };

struct share {
	u64 first, end, cycle;
};

/* The box is a channel's, or a controller's with several channels behind it. */
static struct share share_of(const struct sim_box *box)
{
	unsigned int channels = sim_most_boxes(sim_machine.cpu_model->channels);
	unsigned int behind = channels / sim_most_boxes(box->type);

	return (struct share){ share_starts[box->id * behind], share_starts[(box->id + 1) * behind],
			       share_starts[channels] };
}

/* The part of a socket's @total that falls to one event of one box. */
static __always_inline u64 event_share(const struct sim_box *box, const struct sim_event *event,
				       u64 total)
{
	struct share share = share_of(box);

	return sim_share(sim_share(total, share.first, share.end, share.cycle), event->first,
			 event->end, SIM_EVENT_CYCLE);
}

u64 sim_channel_seen(const struct sim_box *box, const struct sim_counter *counter,
		     const struct sim_event *event)
{
	const struct sim_cache_traffic *traffic = &box->socket->cache_traffic;
	const struct sim_flow *flow =
		event->flow == SIM_MEMORY_READ ? &traffic->memory_read : &traffic->memory_write;

	return event_share(box, event, sim_flow_total(flow, box->socket->now) / event->bytes);
}

static u64 lines_read(const struct sim_socket *socket)
{
	return sim_flow_total(&socket->cache_traffic.memory_read, socket->now) / SIM_LINE_BYTES;
}

u64 sim_channel_waited(const struct sim_box *box, const struct sim_counter *counter,
		       const struct sim_event *event)
{
	const struct sim_wait *wait = &box->socket->cache_traffic.memory_read_wait;

	return event_share(box, event, sim_waited(wait, lines_read(box->socket)));
}

void sim_channels_set_wait(struct sim_socket *socket, u64 ns)
{
	sim_set_wait(&socket->cache_traffic.memory_read_wait, lines_read(socket), ns);
}

static u64 channel_rate(const struct sim_box *box, const struct sim_flow *flow)
{
	struct share share = share_of(box);

	return DIV_ROUND_CLOSEST(flow->rate * (share.end - share.first), share.cycle);
}

/* Only commands change flows, and they run one at a time, so this needs no socket's lock. */
void sim_list_channels(struct sim_request *request)
{
	const struct sim_socket *socket = sim_parse_socket(request);
	const struct sim_box *box;

	if (!sim_parsed(request))
		return;
	sim_for_each_box(box, socket) {
		if (box->type == sim_machine.cpu_model->channels && sim_block_bus(box))
			sim_reply(request, "%u %llu %llu\n", box->id,
				  channel_rate(box, &socket->cache_traffic.memory_read),
				  channel_rate(box, &socket->cache_traffic.memory_write));
	}
}
