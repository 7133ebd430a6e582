/* SPDX-License-Identifier: GPL-2.0-only */
/* The requests that reach a socket's last-level cache, each for one line. */
#ifndef XEONSIM_CACHE_TRAFFIC_H
#define XEONSIM_CACHE_TRAFFIC_H

#include <linux/minmax.h>

#include "latency.h"
#include "request.h"
#include "traffic.h"

#define SIM_LINE_BYTES 64

struct sim_cha;
struct sim_device;
struct sim_socket;

enum sim_source {
	SIM_FROM_DEVICE,
	SIM_FROM_CORE
};

enum sim_outcome {
	SIM_HIT,
	SIM_MISS,
	SIM_OUTCOMES
};

/* An opcode from one source. */
enum sim_cache_request {
	/* From devices. */
	SIM_PCIEPRD,
	SIM_PCIERDCUR,
	SIM_PCIENSRD,
	SIM_PCIEWILF,
	SIM_PCIEITOM,
	SIM_PCIENSWR,
	SIM_PCIENSWRF,
	SIM_PCIRDCUR,
	SIM_ITOM,
	SIM_ITOMCACHENEAR,
	SIM_RFO,
	SIM_CRD,
	SIM_DRD,
	/* From cores: MMIO, then streaming stores. */
	SIM_PRD,
	SIM_UCRDF,
	SIM_WIL,
	SIM_WCIL,
	SIM_WCILF,
	/* From cores, and made only by the memory flows. */
	SIM_CORE_DRD,
	SIM_CORE_CRD,
	SIM_CORE_RFO,
	SIM_CORE_ITOM,
	SIM_CACHE_REQUESTS,
	SIM_NAMED_REQUESTS = SIM_CORE_DRD,
};

/* Which socket has the memory that a request is for. */
enum sim_home {
	SIM_LOCAL,
	SIM_REMOTE,
	SIM_HOMES
};

/* The part of a device's bursts that reaches one socket's memory. That socket's lock guards it. */
struct sim_missed_bursts {
	struct sim_flow flow;
	const struct sim_missed_bursts *next;
};

/* The DMA that reads, or writes, a socket's memory. Steady flows are added up in advance. */
struct sim_missed_dma {
	struct sim_flow steady;
	const struct sim_missed_bursts *bursts;
};

/* A socket's traffic beside its devices' flows, and how long its reads wait. */
struct sim_cache_traffic {
	struct sim_flow requests[SIM_NAMED_REQUESTS][SIM_OUTCOMES]; /* in requests, not bytes */
	struct sim_flow memory_read, memory_write; /* the cores', in bytes; all of it misses */
	struct sim_missed_dma dma[2]; /* by enum sim_memory_flow */
	struct sim_wait device_read_waits[SIM_HOMES][SIM_OUTCOMES]; /* at the cache */
	struct sim_wait memory_read_wait; /* at the channels */
};

/* A part of a stream of lines. */
struct sim_portion {
	unsigned int percent;
	u64 earlier_lines, earlier_part; /* when the percentage was set */
};

/* The lines of a device's DMA that hit the cache. */
struct sim_ddio {
	struct sim_portion read, write;
};

/* The hits and misses of a device's DMA that are for another socket's memory. */
struct sim_remote {
	struct sim_portion read[SIM_OUTCOMES], write[SIM_OUTCOMES];
};

#define SIM_DEFAULT_DDIO ((struct sim_ddio){ .read.percent = 70, .write.percent = 90 })

static inline enum sim_source sim_source_of(enum sim_cache_request request)
{
	return request < SIM_PRD ? SIM_FROM_DEVICE : SIM_FROM_CORE;
}

static inline bool sim_is_mmio(enum sim_cache_request request)
{
	return request >= SIM_PRD && request <= SIM_WIL;
}

/*
 * Splits @total counts into cycles of @cycle counts, and returns how many fall at the positions
 * from @first to @end - 1 of a cycle.
 * Such shares add up to the total exactly, and none ever falls as the total rises.
 */
static inline u64 sim_share(u64 total, u64 first, u64 end, u64 cycle)
{
	return total / cycle * (end - first) + clamp(total % cycle, first, end) - first;
}

/* Callers hold the socket's lock. */
void sim_cache_totals(const struct sim_socket *socket, const struct sim_cha *cha,
		      enum sim_cache_request request, u64 totals[SIM_OUTCOMES]);
void sim_cache_totals_by_home(const struct sim_socket *socket, const struct sim_cha *cha,
			      enum sim_cache_request request, u64 totals[SIM_HOMES][SIM_OUTCOMES]);
void sim_cache_traffic_reset(struct sim_socket *socket);
void sim_set_rate(const struct sim_socket *socket, struct sim_flow *flow, u64 rate);

/* The commands, after their first words. */
void sim_set_ddio(struct sim_request *request, struct sim_device *device);
void sim_set_remote(struct sim_request *request, struct sim_device *device);
void sim_set_requests(struct sim_request *request);
void sim_set_memory(struct sim_request *request);

#endif
