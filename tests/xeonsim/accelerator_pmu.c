// SPDX-License-Identifier: GPL-2.0-only
/*
 * The registers are those that Linux's idxd driver uses, and the events are the four that PCM reads.
 * Any other event counts 0, and so does a combination of those four.
 *
 * The model chooses the width of 48 bits. A counter cannot be written, and it wraps without an
 * interrupt. Only the filter of work queues has an effect. A reset opens every filter, which Linux
 * relies on, since it writes only those that an event names.
 */
#include <linux/bitfield.h>

#include "accelerator_pmu.h"
#include "machine.h"

#define CAPABILITIES 0x00
#define RESET 0x10
#define FREEZE 0x20
#define CONTROLS 0x100
#define COUNTS 0x200
#define FILTERS 0x300
#define FILTERS_STRIDE 32

#define CAN_COUNTERS GENMASK_ULL(5, 0)
#define CAN_WIDTH GENMASK_ULL(15, 8)
#define CAN_NR_CATEGORIES GENMASK_ULL(19, 16)
#define CAN_CATEGORIES GENMASK_ULL(35, 20)
#define CAN_FILTERS GENMASK_ULL(43, 36)
#define CAN_FREEZE BIT_ULL(54)
#define CAN_INTERRUPT BIT_ULL(55) /* Linux registers no PMU without it */

#define RESET_CONTROLS BIT(0)
#define RESET_COUNTS BIT(1)

#define ENABLE BIT_ULL(0)
#define CATEGORY GENMASK_ULL(11, 8)
#define EVENT GENMASK_ULL(59, 32)
#define SELECT(category, event) ((u64)(event) << 32 | (category) << 8)

#define WIDTH 48
#define NR_CATEGORIES 2
#define QUEUE_FILTER 0
#define READ_UNIT 32 /* bytes a count */

static u64 capabilities(void)
{
	return FIELD_PREP(CAN_COUNTERS, SIM_ACCELERATOR_COUNTERS) | FIELD_PREP(CAN_WIDTH, WIDTH) |
	       FIELD_PREP(CAN_NR_CATEGORIES, NR_CATEGORIES) |
	       FIELD_PREP(CAN_CATEGORIES, BIT(NR_CATEGORIES) - 1) |
	       FIELD_PREP(CAN_FILTERS, BIT(SIM_ACCELERATOR_FILTERS) - 1) | CAN_FREEZE |
	       CAN_INTERRUPT;
}

/* The total of a counter's event, or 0 while the counter stands still. */
static u64 seen(const struct sim_accelerator_pmu *pmu, unsigned int index)
{
	const struct sim_accelerator_counter *counter = &pmu->counters[index];
	const struct sim_flow *flows = pmu->device->flows;
	u64 now = pmu->device->socket->now;

	if (!(counter->control & ENABLE) || pmu->frozen & BIT(index) ||
	    !(counter->filters[QUEUE_FILTER] & BIT(pmu->queue)))
		return 0;
	switch (counter->control & (CATEGORY | EVENT)) {
	case SELECT(0, 0x05):
		return sim_tally_read(&pmu->shared, now);
	case SELECT(0, 0x10):
		return sim_tally_read(&pmu->dedicated, now);
	case SELECT(1, 0x01):
		return sim_flow_total(&flows[SIM_INBOUND_READ], now) / READ_UNIT;
	case SELECT(1, 0x02):
		return sim_flow_total(&flows[SIM_INBOUND_WRITE], now) / pmu->write_unit;
	default:
		return 0;
	}
}

static u64 count(const struct sim_accelerator_pmu *pmu, unsigned int index)
{
	return (pmu->counters[index].offset + seen(pmu, index)) & GENMASK_ULL(WIDTH - 1, 0);
}

/* Between these two calls each offset is the whole count, so what the counters see may change. */
static void pause_counters(struct sim_accelerator_pmu *pmu)
{
	unsigned int i;

	for (i = 0; i < SIM_ACCELERATOR_COUNTERS; i++)
		pmu->counters[i].offset += seen(pmu, i);
}

static void resume_counters(struct sim_accelerator_pmu *pmu)
{
	unsigned int i;

	for (i = 0; i < SIM_ACCELERATOR_COUNTERS; i++)
		pmu->counters[i].offset -= seen(pmu, i);
}

static void reset(struct sim_accelerator_pmu *pmu, u32 what)
{
	unsigned int i;

	for (i = 0; i < SIM_ACCELERATOR_COUNTERS; i++) {
		struct sim_accelerator_counter *counter = &pmu->counters[i];

		if (what & RESET_CONTROLS) {
			counter->control = 0;
			memset32(counter->filters, U32_MAX, SIM_ACCELERATOR_FILTERS);
		}
		if (what & RESET_COUNTS)
			counter->offset = 0;
	}
}

void sim_accelerator_pmu_init(struct sim_accelerator_pmu *pmu, const struct sim_device *device,
			      unsigned int write_unit)
{
	*pmu = (struct sim_accelerator_pmu){ .device = device, .write_unit = write_unit };
	reset(pmu, RESET_CONTROLS);
}

/* The place of @offset in a row of registers at @first, which has @stride bytes for each counter. */
struct place {
	unsigned int counter, word;
};

static bool is_in_row(u32 offset, u32 first, u32 stride, struct place *place)
{
	place->counter = (offset - first) / stride;
	place->word = (offset - first) % stride / sizeof(u32);
	return place->counter < SIM_ACCELERATOR_COUNTERS;
}

static bool is_filter(u32 offset, struct place *place)
{
	return is_in_row(offset, FILTERS, FILTERS_STRIDE, place) &&
	       place->word < SIM_ACCELERATOR_FILTERS;
}

u32 sim_accelerator_pmu_read(const struct sim_accelerator_pmu *pmu, u32 offset)
{
	struct place at;

	if (offset - CAPABILITIES < sizeof(u64))
		return capabilities() >> 8 * (offset - CAPABILITIES);
	if (offset == FREEZE)
		return pmu->frozen;
	if (is_in_row(offset, CONTROLS, sizeof(u64), &at))
		return pmu->counters[at.counter].control >> 32 * at.word;
	if (is_in_row(offset, COUNTS, sizeof(u64), &at))
		return count(pmu, at.counter) >> 32 * at.word;
	if (is_filter(offset, &at))
		return pmu->counters[at.counter].filters[at.word];
	return 0;
}

void sim_accelerator_pmu_write(struct sim_accelerator_pmu *pmu, u32 offset, u32 value)
{
	struct place at;

	pause_counters(pmu);
	if (offset == RESET)
		reset(pmu, value);
	else if (offset == FREEZE)
		pmu->frozen = value;
	else if (is_in_row(offset, CONTROLS, sizeof(u64), &at))
		memcpy((u32 *)&pmu->counters[at.counter].control + at.word, &value, sizeof(value));
	else if (is_filter(offset, &at))
		pmu->counters[at.counter].filters[at.word] = value;
	resume_counters(pmu);
}

void sim_accelerator_pmu_set_work(struct sim_request *request, struct sim_accelerator_pmu *pmu)
{
	u64 shared = sim_number(request, "SHARED_PER_S", 0, SIM_MAX_RATE);
	u64 dedicated = sim_number(request, "DEDICATED_PER_S", 0, SIM_MAX_RATE);
	struct sim_socket *socket = pmu->device->socket;
	unsigned int queue = 0;
	unsigned long flags;

	if (sim_more(request))
		queue = sim_number(request, "QUEUE", 0, SIM_WORK_QUEUES - 1);
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	pause_counters(pmu);
	sim_tally_set_rate(&pmu->shared, socket->now, shared);
	sim_tally_set_rate(&pmu->dedicated, socket->now, dedicated);
	pmu->queue = queue;
	resume_counters(pmu);
	sim_socket_leave(socket, flags);
}
