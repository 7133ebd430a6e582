// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks the way from a stack to memory: the IOMMU, the cache, the other socket and the channels.
 * None of these counts by device, so a device is named by how its own bytes compare with the sum.
 */
#include <math.h>

#include "checks.h"

/* A device that has less of a stack's or a socket's DMA is not named. */
#define BUSY_PART 0.1
#define LEAST_DMA 0.5e9 /* B/s */

#define IOTLB_MISS_RATIO 0.1
#define LEAST_IOTLB_MISSES 250e3 /* a second */
#define MANY_IOTLB_MISSES 2e6 /* a second, which make a note at any ratio */
#define PAGE_BYTES 4096.0

#define DDIO_MISS_RATIO 0.4

#define REMOTE_SHARE 0.4
#define SOME_REMOTE_SHARE 0.1
/* A device's bytes match the remote bytes if they differ by less than this part. */
#define MATCH 0.1

#define MEMORY_BUSY 0.6
#define MEMORY_FULL 0.7

static double all_dma(const struct seen_function *endpoint)
{
	return endpoint->dma[TO_MEMORY] + endpoint->dma[FROM_MEMORY];
}

static double both_ways(const struct observation *observation, const struct place *place,
			enum figure first)
{
	return observed(observation, place, first) + observed(observation, place, first + 1);
}

static bool is_in(const struct seen_function *function, const struct place *place)
{
	return is_endpoint(function) && place_is_within(function->place, place);
}

/* Returns the DMA of all endpoints in @place whose bytes are known. */
static double known_dma(const struct observation *observation, const struct place *place)
{
	double sum = 0;

	for_each_function(function, observation)
		if (is_in(function, place) && all_dma(function) > 0)
			sum += all_dma(function);
	return sum;
}

/* A device without counts of its own is as busy as its port may be. */
static bool may_be_busy(const struct observation *observation, const struct seen_function *endpoint,
			double total)
{
	double bytes = all_dma(endpoint);

	if (isnan(bytes) && moves_data(endpoint))
		bytes = both_ways(observation, endpoint->place, FIGURE_DMA) -
			known_dma(observation, endpoint->place);
	return bytes > 0 && bytes >= BUSY_PART * total;
}

static void blame_busy(struct verdict *verdict, const struct observation *observation,
		       const struct place *place, double total)
{
	for_each_function(function, observation)
		if (is_in(function, place) && (may_be_busy(observation, function, total) ||
					       is_dropping(observation, function)))
			blame(verdict, function);
}

static void add_latency(struct verdict *verdict, const struct observation *observation,
			const struct place *place, enum figure figure, const char *what)
{
	if (observed(observation, place, figure) > 0)
		add_evidence(verdict, "%s for %.0f ns.", what,
			     observed(observation, place, figure));
}

static const struct iommu_mode {
	const char *type, *words, *advice;
} iommu_modes[] = {
	{ .type = "DMA",
	  .words = "strict mode, which invalidates at each unmap",
	  .advice =
		  "Boot with iommu.strict=0 or, if the devices are trusted, with iommu=pt. Huge pages and smaller rings also need fewer translations." },
	{ .type = "DMA-FQ", .words = "lazy mode" },
	{ .type = "vfio",
	  .words = "a domain of its own, under vfio",
	  .advice =
		  "Back the guest's or the program's memory with huge pages, of 1 GB if possible." },
};

static const struct iommu_mode *iommu_mode_of(const struct seen_function *endpoint)
{
	for (size_t i = 0; i < ARRAY_SIZE(iommu_modes); i++)
		if (strcmp(iommu_modes[i].type, endpoint->state->iommu) == 0)
			return &iommu_modes[i];
	return NULL;
}

/* Only a device whose addresses are translated can miss. */
static void blame_translated(struct verdict *verdict, const struct observation *observation,
			     const struct place *stack, double total)
{
	for_each_function(function, observation) {
		const struct iommu_mode *mode = iommu_mode_of(function);

		if (!mode || !is_in(function, stack) || !may_be_busy(observation, function, total))
			continue;
		blame(verdict, function);
		add_evidence(verdict, "The IOMMU translates for %s in %s.",
			     device_words(&function->state->device).text, mode->words);
		if (mode->advice && !verdict->advice.length)
			text_add(&verdict->advice, mode->advice);
	}
	if (verdict->device_count)
		return;
	blame_busy(verdict, observation, stack, total);
	add_evidence(verdict,
		     "The IOMMU's mode is unknown: Linux shows no translated device there.");
}

void check_iommu(const struct observation *observation, const struct place *stack,
		 struct verdict *verdict)
{
	double misses = observed(observation, stack, FIGURE_IOTLB_MISSES);
	double ratio = observed(observation, stack, FIGURE_IOTLB_RATIO);
	double dma = known_dma(observation, stack),
	       counted = both_ways(observation, stack, FIGURE_DMA);
	bool is_high;

	dma = counted > dma ? counted : dma;
	is_high = isnan(ratio) ? misses > 2 * dma / PAGE_BYTES : ratio >= IOTLB_MISS_RATIO;
	if (misses < (is_high ? LEAST_IOTLB_MISSES : MANY_IOTLB_MISSES))
		return;
	verdict->severity = is_high ? SEVERITY_PROBLEM : SEVERITY_NOTE;
	verdict->weight = misses;
	verdict->may_drop_packets = true;
	add_evidence(verdict, "The IOTLB of %s on socket %d has %s.", stack->name, stack->socket,
		     quantity_words(misses, " misses/s").text);
	if (!isnan(ratio))
		add_evidence(verdict, "That is %.0f%% of its lookups.", 100 * ratio);
	if (dma > 0)
		add_evidence(verdict, "The stack moves %s, so each 4 kB cost %.2g misses.",
			     rate_words(dma).text, misses * PAGE_BYTES / dma);
	add_latency(verdict, observation, stack, FIGURE_WRITE_LATENCY,
		    "A write waits in the stack");
	blame_translated(verdict, observation, stack, dma);
	text_printf(&verdict->summary, "The DMA of %s waits for the IOMMU's page walks.",
		    devices_words(verdict).text);
}

/* Drives and GPUs fill buffers far larger than the cache, so only a NIC should hit it. */
void check_ddio(const struct observation *observation, const struct place *socket,
		struct verdict *verdict)
{
	double writes = observed(observation, socket, FIGURE_CACHE);
	double missed = writes - observed(observation, socket, FIGURE_HITS), by_nics = 0;

	for_each_function(function, observation)
		if (is_in(function, socket) && is_network(function) && function->dma[TO_MEMORY] > 0)
			by_nics += function->dma[TO_MEMORY];
	if (!(missed >= LEAST_DMA) || by_nics < LEAST_DMA || missed < DDIO_MISS_RATIO * by_nics)
		return;

	/* The NICs must have missed whatever the other devices cannot have. */
	if (missed >= DDIO_MISS_RATIO * writes &&
	    missed - (writes - by_nics) >= BUSY_PART * by_nics)
		verdict->severity = SEVERITY_PROBLEM;
	else if (missed >= DDIO_MISS_RATIO * writes)
		verdict->severity = SEVERITY_NOTE;
	else
		return;
	for_each_function(function, observation)
		if (is_in(function, socket) && is_network(function) &&
		    function->dma[TO_MEMORY] >= BUSY_PART * by_nics)
			blame(verdict, function);
	verdict->weight = missed;
	verdict->may_drop_packets = true;
	text_printf(&verdict->summary, "The packets of %s %s the cache, and go to memory.",
		    devices_words(verdict).text,
		    verdict->severity == SEVERITY_PROBLEM ? "miss" : "may miss");
	add_evidence(verdict, "On socket %d, %.0f%% of the %s that devices write miss the cache.",
		     socket->socket, 100 * missed / writes, rate_words(writes).text);
	add_evidence(verdict, "NICs write %s of that. The cache does not tell devices apart.",
		     rate_words(by_nics).text);
	if (observed(observation, socket, FIGURE_MEMORY) > 0)
		add_evidence(verdict, "The socket's memory moves %s.",
			     rate_words(observed(observation, socket, FIGURE_MEMORY)).text);
}

/* Returns the only device whose bytes are the remote ones in both directions, or NULL. */
static const struct seen_function *find_remote_device(const struct observation *observation,
						      const struct place *socket, double remote)
{
	const struct seen_function *found = NULL;

	for_each_function(function, observation) {
		double off = 0;

		for (enum direction way = 0; way < DIRECTIONS; way++)
			off += fabs(function->dma[way] -
				    observed(observation, socket, FIGURE_REMOTE + way));
		if (!is_in(function, socket) || !(off < MATCH * remote))
			continue;
		if (found)
			return NULL;
		found = function;
	}
	return found;
}

/* A device must have remote bytes if it moves more than all local ones together. */
static void blame_remote(struct verdict *verdict, const struct observation *observation,
			 const struct place *socket, double total)
{
	for_each_function(function, observation) {
		double surely = 0;

		for (enum direction way = 0; way < DIRECTIONS; way++) {
			double local = observed(observation, socket, FIGURE_LOCAL + way);

			surely += function->dma[way] > local ? function->dma[way] - local : 0;
		}
		if (is_in(function, socket) && surely >= BUSY_PART * total)
			blame(verdict, function);
	}
	if (verdict->device_count)
		return;
	blame_busy(verdict, observation, socket, total);
	if (verdict->device_count > 1)
		add_evidence(verdict, "The cache does not tell which of these devices it is.");
}

void check_remote_dma(const struct observation *observation, const struct place *socket,
		      struct verdict *verdict)
{
	double remote = both_ways(observation, socket, FIGURE_REMOTE);
	double total = remote + both_ways(observation, socket, FIGURE_LOCAL);
	const struct seen_function *match;

	if (!(remote >= LEAST_DMA && remote >= SOME_REMOTE_SHARE * total))
		return;
	match = find_remote_device(observation, socket, remote);
	if (!match && remote < REMOTE_SHARE * total)
		return;
	verdict->severity = remote >= REMOTE_SHARE * total ? SEVERITY_PROBLEM : SEVERITY_NOTE;
	verdict->weight = remote;
	verdict->may_drop_packets = observed(observation, socket, FIGURE_REMOTE) >= LEAST_DMA;
	add_evidence(verdict,
		     "Of the %s that the devices of socket %d move, %.0f%% cross to another.",
		     rate_words(total).text, socket->socket, 100 * remote / total);
	if (match) {
		blame(verdict, match);
		add_evidence(verdict, "That is just what %s moves, in both directions.",
			     devices_words(verdict).text);
		if (match->state->numa_node != PCI_UNKNOWN)
			add_evidence(verdict, "It is on NUMA node %d.", match->state->numa_node);
	} else {
		blame_remote(verdict, observation, socket, total);
	}
	text_printf(&verdict->summary, "The DMA of %s %s to the memory of another socket.",
		    devices_words(verdict).text,
		    verdict->severity == SEVERITY_PROBLEM ? "goes" : "probably goes");
}

void check_memory(const struct observation *observation, const struct place *socket,
		  struct verdict *verdict)
{
	double share = observed(observation, socket, FIGURE_MEMORY_SHARE);
	double bytes = observed(observation, socket, FIGURE_MEMORY);
	double missed = both_ways(observation, socket, FIGURE_CACHE) -
			both_ways(observation, socket, FIGURE_HITS);

	if (share < MEMORY_BUSY)
		return;
	verdict->severity = share >= MEMORY_FULL ? SEVERITY_PROBLEM : SEVERITY_NOTE;
	verdict->weight = share;
	verdict->may_drop_packets = true;
	/* A line that misses crosses the channel twice: once for the device, and once for the CPU. */
	verdict->is_effect = 2 * missed > bytes / 2;
	text_printf(&verdict->summary, "The memory of socket %d is %s", socket->socket,
		    share >= MEMORY_FULL ? "saturated" : "nearly saturated");
	if (verdict->is_effect) {
		blame_busy(verdict, observation, socket, known_dma(observation, socket));
		text_printf(&verdict->summary, " by the DMA of %s.", devices_words(verdict).text);
	} else {
		text_add(&verdict->summary, ", which slows the DMA of all its devices.");
	}
	add_evidence(verdict, "Its channels run at %.0f%% of their peak.", 100 * share);
	if (!isnan(bytes) && !isnan(missed))
		add_evidence(verdict, "They move %s, of which DMA that misses the cache makes %s.",
			     rate_words(bytes).text, rate_words(missed > 0 ? missed : 0).text);
	add_latency(verdict, observation, socket, FIGURE_MEMORY_LATENCY,
		    "A read waits in their queues");
}
