// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "core.h"
#include "power.h"

#define SNOOPED_SHARE 4 /* the model's choice: one L3 hit in so many */

/*
 * The percent of the slots that each top-down metric takes, by the model's choice: retiring, bad
 * speculation, front end and back end, and then a part of each of those.
 */
static const u8 metric_shares[SIM_MAX_METRICS] = { 40, 10, 20, 30, 15, 7, 12, 22 };

struct sim_thread *sim_threads;
static const struct sim_processor *processor;
static unsigned int e_cores; /* the last CPUs */

bool sim_cores_are_visible(void)
{
	return processor->core && !boot_cpu_has(X86_FEATURE_HYPERVISOR);
}

const struct sim_core_kind *sim_core_kind_of(unsigned int cpu)
{
	return cpu < nr_cpu_ids - e_cores ? processor->core : processor->e_core;
}

int sim_metric_of(const struct sim_core_kind *kind, u32 config)
{
	u32 number = (config >> 8) - SIM_FIRST_METRIC_UMASK;

	return !(u8)config && number < kind->metrics ? number : -1;
}

static u64 topdown_rate(unsigned int cpu, u32 config)
{
	const struct sim_core_kind *kind = sim_core_kind_of(cpu);
	u64 slots = sim_threads[cpu].rates[SIM_CYCLES] * kind->slots_a_cycle;
	int metric = sim_metric_of(kind, config);

	if (metric >= 0)
		return slots * metric_shares[metric] / 100;
	return config == SIM_SLOTS_CONFIG ? slots : 0;
}

static u32 find_activities(const struct sim_core_event *event, u32 config)
{
	while (event->activities && event->config != config)
		event++;
	return event->activities;
}

static u64 rate_in_all_modes(unsigned int cpu, u32 config, u64 config1)
{
	const struct sim_thread *thread = &sim_threads[cpu];
	const struct sim_raw_event *raw = thread->raw_events + thread->nr_raw_events;
	unsigned long activities = find_activities(sim_architectural_events, config) |
				   find_activities(sim_core_kind_of(cpu)->events, config);
	unsigned int activity;
	u64 rate = topdown_rate(cpu, config);

	while (raw-- > thread->raw_events) {
		if (raw->config == config && (!raw->config1 || raw->config1 == config1))
			return raw->rate;
	}
	for_each_set_bit(activity, &activities, SIM_ACTIVITIES)
		rate += thread->rates[activity];
	return rate;
}

u64 sim_core_event_rate(unsigned int cpu, const struct perf_event *event)
{
	u64 all = rate_in_all_modes(cpu, event->hw.config, event->attr.config1);
	u64 kernel = all * sim_threads[cpu].kernel_per_mille / SIM_PER_MILLE;

	return (event->attr.exclude_kernel ? 0 : kernel) +
	       (event->attr.exclude_user ? 0 : all - kernel);
}

/* Ends a change of @cpu's activity. Its running counters count at the new rates from now. */
static void apply_and_leave(unsigned int cpu, unsigned long flags)
	__releases(&sim_socket_of(cpu)->lock)
{
	struct sim_core_counter *counters = sim_threads[cpu].counters, *counter;
	u64 now = cpu_clock(cpu);

	for (counter = counters; counter < counters + SIM_CORE_COUNTERS; counter++) {
		if (!counter->event)
			continue;
		counter->now = max(counter->now, now);
		sim_tally_set_rate(&counter->tally, counter->now,
				   sim_core_event_rate(cpu, counter->event));
	}
	sim_power_update_c1(cpu);
	sim_socket_leave(sim_socket_of(cpu), flags);
}

static void rest(struct sim_thread *thread)
{
	memset(thread->rates, 0, sizeof(thread->rates));
	thread->kernel_per_mille = 0;
	thread->nr_raw_events = 0;
}

void sim_cores_reset(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		unsigned long flags;

		/* An offline CPU has no counter running, and perhaps no socket yet. */
		if (!cpu_online(cpu)) {
			rest(&sim_threads[cpu]);
			continue;
		}
		flags = sim_socket_enter(sim_socket_of(cpu));
		rest(&sim_threads[cpu]);
		apply_and_leave(cpu, flags);
	}
}

void sim_parse_e_cores(struct sim_request *request)
{
	if (!sim_find_processor()->e_core)
		sim_fail(request, "this CPU is not a hybrid");
	e_cores = sim_number(request, "the number of E-cores", 0, nr_cpu_ids);
}

void sim_cores_start(struct sim_request *request)
{
	int error;

	if (sim_threads)
		return;
	processor = sim_find_processor();
	sim_threads = kvcalloc(nr_cpu_ids, sizeof(*sim_threads), GFP_KERNEL);
	if (!sim_threads) {
		sim_fail(request, "out of memory");
		return;
	}
	sim_power_start(request);
	error = sim_cores_are_visible() ? sim_core_pmus_register() : 0;
	if (error)
		sim_fail(request, "cannot register the core PMU: error %d", error);
}

unsigned int sim_parse_cpu(struct sim_request *request)
{
	unsigned int cpu = sim_number(request, "CPU", 0, nr_cpu_ids - 1);

	if (cpu_online(cpu))
		return cpu;
	sim_fail(request, "CPU %u is offline", cpu);
	return cpumask_first(cpu_online_mask);
}

static unsigned int parse_counting_cpu(struct sim_request *request)
{
	if (!sim_cores_are_visible())
		sim_fail(request, "this machine has no core PMU");
	return sim_parse_cpu(request);
}

static u64 parse_rate(struct sim_request *request, const char *what)
{
	return sim_number(request, what, 0, SIM_MAX_RATE);
}

void sim_set_core(struct sim_request *request)
{
	unsigned int cpu = parse_counting_cpu(request);
	u64 instructions = parse_rate(request, "INSTRUCTIONS_PER_S");
	u64 cycles = parse_rate(request, "CYCLES_PER_S");
	unsigned int busy = sim_number(request, "BUSY_PER_MILLE", 0, SIM_PER_MILLE);
	u64 *rates = sim_threads[cpu].rates;
	unsigned long flags;

	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(sim_socket_of(cpu));
	rates[SIM_INSTRUCTIONS] = instructions;
	rates[SIM_CYCLES] = cycles;
	rates[SIM_REFERENCE_CYCLES] = sim_ticks_per_second(busy);
	apply_and_leave(cpu, flags);
}

void sim_set_cache(struct sim_request *request)
{
	unsigned int cpu = parse_counting_cpu(request);
	u64 l2_hits = parse_rate(request, "L2_HITS_PER_S");
	u64 l3_hits = parse_rate(request, "L3_HITS_PER_S");
	u64 l3_misses = parse_rate(request, "L3_MISSES_PER_S");
	u64 *rates = sim_threads[cpu].rates;
	unsigned long flags;

	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(sim_socket_of(cpu));
	rates[SIM_L2_HITS] = l2_hits;
	rates[SIM_SNOOPED_L3_HITS] = l3_hits / SNOOPED_SHARE;
	rates[SIM_UNSNOOPED_L3_HITS] = l3_hits - rates[SIM_SNOOPED_L3_HITS];
	rates[SIM_L3_MISSES] = l3_misses;
	apply_and_leave(cpu, flags);
}

void sim_set_event(struct sim_request *request)
{
	unsigned int cpu = parse_counting_cpu(request);
	struct sim_thread *thread = &sim_threads[cpu];
	struct sim_raw_event raw = {};
	unsigned long flags;
	unsigned int i;

	raw.config = sim_number(request, "CONFIG", 0, U32_MAX) & SIM_CONFIG_BITS;
	raw.rate = parse_rate(request, "PER_S");
	if (sim_more(request))
		raw.config1 = sim_number(request, "CONFIG1", 1, U64_MAX);
	for (i = 0; i < thread->nr_raw_events; i++) {
		if (thread->raw_events[i].config == raw.config &&
		    thread->raw_events[i].config1 == raw.config1)
			break;
	}
	if (i == SIM_MAX_RAW_EVENTS)
		sim_fail(request, "a CPU can have at most %d events", SIM_MAX_RAW_EVENTS);
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(sim_socket_of(cpu));
	thread->raw_events[i] = raw;
	thread->nr_raw_events = max(thread->nr_raw_events, i + 1);
	apply_and_leave(cpu, flags);
}

void sim_set_kernel_share(struct sim_request *request)
{
	unsigned int cpu = parse_counting_cpu(request);
	unsigned int share = sim_number(request, "PER_MILLE", 0, SIM_PER_MILLE);
	unsigned long flags;

	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(sim_socket_of(cpu));
	sim_threads[cpu].kernel_per_mille = share;
	apply_and_leave(cpu, flags);
}
