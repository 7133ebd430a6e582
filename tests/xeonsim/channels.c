// SPDX-License-Identifier: GPL-2.0-only
/*
 * Divides a socket's memory traffic among its channels, in unequal shares. That is the traffic of
 * the command `memory`, and the DMA that misses the cache. Where the documentation is silent, the
 * model assumes the following.
 *
 * A read that misses is one read of memory, and a write that misses is one write, at once. Remote
 * DMA goes to the memory of the next socket, and the last socket's to the first. Persistent memory
 * is in App Direct mode, so DRAM does not cache it, and every channel has some.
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

static __always_inline u64 dma_total(const struct sim_missed_dma *dma, u64 now)
{
	const struct sim_missed_bursts *bursts;
	u64 total = sim_flow_total(&dma->steady, now);

	for (bursts = dma->bursts; bursts; bursts = bursts->next)
		total += sim_flow_total(&bursts->flow, now);
	return total;
}

static const struct sim_flow *cores_flow(const struct sim_socket *socket, enum sim_memory_flow way)
{
	const struct sim_cache_traffic *traffic = &socket->cache_traffic;

	return way == SIM_MEMORY_READ ? &traffic->memory_read : &traffic->memory_write;
}

static __always_inline u64 bytes_moved(const struct sim_socket *socket, enum sim_memory_flow way)
{
	if (unlikely(way == SIM_MEMORY_PMEM_READ))
		return sim_flow_total(&socket->pmem_read, socket->now);
	if (unlikely(way == SIM_MEMORY_PMEM_WRITE))
		return sim_flow_total(&socket->pmem_write, socket->now);
	return sim_flow_total(cores_flow(socket, way), socket->now) +
	       dma_total(&socket->cache_traffic.dma[way], socket->now);
}

static struct sim_socket *home_of(const struct sim_device *device, enum sim_home home)
{
	return &sim_machine.sockets[(device->socket->id + home) % sim_machine.nr_sockets];
}

/* The part of a device's flow that misses the cache and is for the memory at @home. */
static struct sim_flow missed_flow(const struct sim_device *device, enum sim_home home,
				   enum sim_memory_flow way)
{
	bool reads = way == SIM_MEMORY_READ;
	struct sim_flow flow = device->flows[reads ? SIM_INBOUND_READ : SIM_INBOUND_WRITE];
	unsigned int hits = reads ? device->ddio.read.percent : device->ddio.write.percent;
	unsigned int remote =
		sim_machine.nr_sockets > 1 ? device->remote.read[SIM_MISS].percent : 0;

	flow.rate = flow.rate * (100 - hits) * (home == SIM_REMOTE ? remote : 100 - remote) / 10000;
	flow.earlier = 0;
	return flow;
}

/* The socket keeps copies of the flows, so that reading a channel needs no other socket's lock. */
static void gather_dma(struct sim_socket *socket, enum sim_memory_flow way)
{
	unsigned long flags = sim_socket_enter(socket);
	struct sim_missed_dma *dma = &socket->cache_traffic.dma[way];
	u64 total = dma_total(dma, socket->now);
	struct sim_device *device;

	*dma = (struct sim_missed_dma){ .steady.since_ns = socket->now };
	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		enum sim_home home = device->socket == socket ? SIM_LOCAL : SIM_REMOTE;
		struct sim_flow flow = missed_flow(device, home, way);

		if (!flow.rate || home_of(device, home) != socket)
			continue;
		if (flow.period_ns) {
			device->missed[home][way] = (struct sim_missed_bursts){ flow, dma->bursts };
			dma->bursts = &device->missed[home][way];
		} else {
			dma->steady.rate += flow.rate;
		}
	}
	dma->steady.earlier = total - dma_total(dma, socket->now);
	sim_socket_leave(socket, flags);
}

void sim_channels_follow(const struct sim_device *device)
{
	enum sim_home home;

	for (home = 0; home < SIM_HOMES && home < sim_machine.nr_sockets; home++) {
		gather_dma(home_of(device, home), SIM_MEMORY_READ);
		gather_dma(home_of(device, home), SIM_MEMORY_WRITE);
	}
}

u64 sim_channel_seen(const struct sim_box *box, const struct sim_counter *counter,
		     const struct sim_event *event)
{
	return event_share(box, event, bytes_moved(box->socket, event->flow) / event->bytes);
}

static u64 lines_read(const struct sim_socket *socket)
{
	return bytes_moved(socket, SIM_MEMORY_READ) / SIM_LINE_BYTES;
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

static bool can_have_pmem(void)
{
	const struct sim_cpu_model *cpu_model = sim_machine.cpu_model;
	const struct sim_event *event;

	if (!cpu_model || !cpu_model->channels)
		return false;
	for (event = cpu_model->channels->events; sim_is_event(event); event++) {
		if (event->flow == SIM_MEMORY_PMEM_READ)
			return true;
	}
	return false;
}

void sim_set_pmem(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	u64 read = sim_number(request, "READ_BYTES_PER_S", 0, SIM_MAX_RATE);
	u64 write = sim_number(request, "WRITE_BYTES_PER_S", 0, SIM_MAX_RATE);
	unsigned long flags;

	if (!can_have_pmem())
		sim_fail(request, "this CPU takes no persistent memory");
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	sim_set_rate(socket, &socket->pmem_read, read);
	sim_set_rate(socket, &socket->pmem_write, write);
	sim_socket_leave(socket, flags);
}

/* Bursts count at their mean rate. */
static u64 channel_rate(const struct sim_box *box, enum sim_memory_flow way)
{
	const struct sim_missed_dma *dma = &box->socket->cache_traffic.dma[way];
	u64 rate = cores_flow(box->socket, way)->rate + dma->steady.rate;
	const struct sim_missed_bursts *bursts;
	struct share share = share_of(box);

	for (bursts = dma->bursts; bursts; bursts = bursts->next)
		rate += mul_u64_u64_div_u64(bursts->flow.rate, bursts->flow.on_ns,
					    bursts->flow.period_ns);
	return DIV_ROUND_CLOSEST(rate * (share.end - share.first), share.cycle);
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
				  channel_rate(box, SIM_MEMORY_READ),
				  channel_rate(box, SIM_MEMORY_WRITE));
	}
}
