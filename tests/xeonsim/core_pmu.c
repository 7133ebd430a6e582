// SPDX-License-Identifier: GPL-2.0-only
/*
 * QEMU has no core PMU, so Linux registers none. This one takes its place in perf.
 *
 * It has no sampling, rdpmc or generic cache events. It ignores the `any` bit, never runs out of
 * offcore registers, and is not shown in CPUID.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

#include "core.h"

#define LOAD_EVENT 0xd1

struct core_pmu {
	struct pmu pmu;
	const struct sim_core_kind *kind;
};

/* How many events of each sort want a counter. */
struct demand {
	unsigned int all, instructions, cycles, reference_cycles, loads;
	unsigned int slots, metrics[SIM_MAX_METRICS]; /* these are not among @all */
};

static bool smt;

static const u32 generic_configs[PERF_COUNT_HW_MAX] = {
	[PERF_COUNT_HW_CPU_CYCLES] = SIM_CYCLES_CONFIG,
	[PERF_COUNT_HW_INSTRUCTIONS] = SIM_INSTRUCTIONS_CONFIG,
	[PERF_COUNT_HW_CACHE_REFERENCES] = SIM_CONFIG(0x2e, 0x4f),
	[PERF_COUNT_HW_CACHE_MISSES] = SIM_CONFIG(0x2e, 0x41),
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = SIM_CONFIG(0xc4, 0x00),
	[PERF_COUNT_HW_BRANCH_MISSES] = SIM_CONFIG(0xc5, 0x00),
	[PERF_COUNT_HW_BUS_CYCLES] = SIM_CONFIG(0x3c, 0x01),
	[PERF_COUNT_HW_REF_CPU_CYCLES] = SIM_REFERENCE_CYCLES_CONFIG,
};

static const struct sim_core_kind *kind_of(const struct pmu *pmu)
{
	return container_of(pmu, struct core_pmu, pmu)->kind;
}

static bool serves(const struct pmu *pmu, unsigned int cpu)
{
	return sim_core_kind_of(cpu) == kind_of(pmu);
}

static bool is_slots(const struct perf_event *event)
{
	return kind_of(event->pmu)->slots_a_cycle && event->hw.config == SIM_SLOTS_CONFIG;
}

static void add_demand(struct demand *demand, const struct perf_event *event)
{
	u32 config = event->hw.config;
	int metric = sim_metric_of(kind_of(event->pmu), config);

	if (is_slots(event)) {
		demand->slots++;
		return;
	}
	if (metric >= 0) {
		demand->metrics[metric]++;
		return;
	}
	demand->all++;
	if (config == SIM_INSTRUCTIONS_CONFIG || config == SIM_FIXED_INSTRUCTIONS_CONFIG)
		demand->instructions++;
	else if (config == SIM_CYCLES_CONFIG)
		demand->cycles++;
	else if (config == SIM_REFERENCE_CYCLES_CONFIG)
		demand->reference_cycles++;
	else if ((u8)config == LOAD_EVENT)
		demand->loads++;
}

/* Each fixed counter takes one event of its kind. Only reference cycles have no other choice. */
static bool fits(const struct sim_core_kind *kind, const struct demand *demand)
{
	unsigned int fixed = !!demand->instructions + !!demand->cycles + demand->reference_cycles;
	unsigned int i, general = kind->counters;

	for (i = 0; i < SIM_MAX_METRICS; i++) {
		if (demand->metrics[i] > 1)
			return false;
	}
	if (kind->shared_counters && smt)
		general = kind->shared_counters;
	return demand->reference_cycles <= 1 && demand->slots <= 1 &&
	       demand->all - fixed <= general && demand->loads <= (kind->load_counters ?: general);
}

static bool join_group(struct demand *demand, struct perf_event *member, const struct pmu *pmu)
{
	if (member->pmu == pmu)
		add_demand(demand, member);
	return member->pmu == pmu || is_software_event(member);
}

static int validate_group(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	struct demand demand = {};

	/* A metric is a share of the slots, so those must lead its group. */
	if (sim_metric_of(kind_of(event->pmu), event->hw.config) >= 0 &&
	    (leader->pmu != event->pmu || !is_slots(leader)))
		return -EINVAL;
	if (leader == event)
		return 0;
	add_demand(&demand, event);
	if (!join_group(&demand, leader, event->pmu))
		return -EINVAL;
	for_each_sibling_event(sibling, leader) {
		if (!join_group(&demand, sibling, event->pmu))
			return -EINVAL;
	}
	return fits(kind_of(event->pmu), &demand) ? 0 : -EINVAL;
}

static int init_event(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (event->cpu >= 0 && !serves(event->pmu, event->cpu))
		return -ENOENT;
	if (attr->type == event->pmu->type)
		event->hw.config = attr->config & SIM_CONFIG_BITS;
	else if (attr->type != PERF_TYPE_HARDWARE)
		return -ENOENT;
	else if (attr->config >= PERF_COUNT_HW_MAX)
		return -EINVAL;
	else if (generic_configs[attr->config])
		event->hw.config = generic_configs[attr->config];
	else
		return -ENOENT;
	if (attr->precise_ip || has_branch_stack(event))
		return -EOPNOTSUPP;
	return validate_group(event);
}

static u64 last_reading(const struct perf_event_context *context)
{
#ifdef PERF_PMU_CAP_MEDIATED_VPMU /* kernels that have it keep a second time, for guests */
	return context->time.stamp;
#else
	return context->timestamp;
#endif
}

/*
 * Uses the time that perf last read, from which perf also computes how long the event ran.
 * With a new reading, a stall of QEMU between the two readings would become a scaling error.
 */
static void catch_up(struct perf_event *event)
{
	struct sim_core_counter *counter = &sim_threads[smp_processor_id()].counters[event->hw.idx];
	u64 value;

	counter->now = max(counter->now, last_reading(event->ctx));
	value = sim_tally_read(&counter->tally, counter->now);
	sim_tally_write(&counter->tally, counter->now, 0);
	if (!(event->hw.state & PERF_HES_STOPPED))
		local64_add(value, &event->count);
}

/* perf calls this and the rest on the event's CPU, with interrupts off. */
static void read_event(struct perf_event *event)
{
	struct sim_socket *socket = sim_socket_of(smp_processor_id());
	unsigned long flags = sim_socket_enter(socket);

	catch_up(event);
	sim_socket_leave(socket, flags);
}

static void start_event(struct perf_event *event, int mode)
{
	read_event(event);
	event->hw.state = 0;
}

static void stop_event(struct perf_event *event, int mode)
{
	read_event(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int take_counter(struct perf_event *event, unsigned int cpu)
{
	struct sim_core_counter *counters = sim_threads[cpu].counters;
	struct demand demand = {};
	unsigned int i;

	add_demand(&demand, event);
	for (i = 0; i < SIM_CORE_COUNTERS; i++) {
		if (counters[i].event)
			add_demand(&demand, counters[i].event);
		else
			event->hw.idx = i;
	}
	if (!serves(event->pmu, cpu) || !fits(kind_of(event->pmu), &demand))
		return -EAGAIN;
	counters[event->hw.idx] = (struct sim_core_counter){
		.event = event,
		.tally.per_second = sim_core_event_rate(cpu, event),
	};
	return 0;
}

static int add_event(struct perf_event *event, int mode)
{
	struct sim_socket *socket = sim_socket_of(smp_processor_id());
	unsigned long flags = sim_socket_enter(socket);
	int error = take_counter(event, smp_processor_id());

	sim_socket_leave(socket, flags);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (!error && (mode & PERF_EF_START))
		start_event(event, mode);
	if (!error)
		perf_event_update_userpage(event);
	return error;
}

static void delete_event(struct perf_event *event, int mode)
{
	struct sim_socket *socket = sim_socket_of(smp_processor_id());
	unsigned long flags = sim_socket_enter(socket);

	catch_up(event);
	sim_threads[smp_processor_id()].counters[event->hw.idx].event = NULL;
	sim_socket_leave(socket, flags);
	/* As x86's driver does: a stopped event's count is in its mapped page. */
	perf_event_update_userpage(event);
}

/* Keeps a task's events off the other kind of core. The flag went when the callback changed. */
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
static int can_run_here(struct perf_event *event)
{
	return serves(event->pmu, smp_processor_id());
}

static void make_hybrid(struct pmu *pmu)
{
	pmu->capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS | PERF_PMU_CAP_EXTENDED_HW_TYPE;
	pmu->filter_match = can_run_here;
}
#else
static bool skips_cpu(struct pmu *pmu, int cpu)
{
	return !serves(pmu, cpu);
}

static void make_hybrid(struct pmu *pmu)
{
	pmu->capabilities |= PERF_PMU_CAP_EXTENDED_HW_TYPE;
	pmu->filter = skips_cpu;
}
#endif

/* A sysfs file with a fixed text. */
#define TEXT(name, text)                                                           \
	(&(struct perf_pmu_events_attr){                                           \
		.attr = { .attr = { name, 0444 }, .show = perf_event_sysfs_show }, \
		.event_str = text,                                                 \
	}                                                                          \
		  .attr.attr)

static struct attribute *formats[] = {
	TEXT("event", "config:0-7"),
	TEXT("umask", "config:8-15"),
	TEXT("edge", "config:18"),
	TEXT("pc", "config:19"),
	TEXT("any", "config:21"),
	TEXT("inv", "config:23"),
	TEXT("cmask", "config:24-31"),
	TEXT("offcore_rsp", "config1:0-63"),
	TEXT("ldlat", "config1:0-15"),
	TEXT("frontend", "config1:0-23"),
	NULL,
};

static struct attribute *events[] = {
	TEXT("cpu-cycles", "event=0x3c"),
	TEXT("instructions", "event=0xc0"),
	TEXT("cache-references", "event=0x2e,umask=0x4f"),
	TEXT("cache-misses", "event=0x2e,umask=0x41"),
	TEXT("branch-instructions", "event=0xc4"),
	TEXT("branch-misses", "event=0xc5"),
	TEXT("bus-cycles", "event=0x3c,umask=0x01"),
	TEXT("ref-cycles", "event=0x00,umask=0x03"),
	/* These must come last, and in this order, for event_mode(). */
	TEXT("slots", "event=0x00,umask=0x4"),
	TEXT("topdown-retiring", "event=0x00,umask=0x80"),
	TEXT("topdown-bad-spec", "event=0x00,umask=0x81"),
	TEXT("topdown-fe-bound", "event=0x00,umask=0x82"),
	TEXT("topdown-be-bound", "event=0x00,umask=0x83"),
	TEXT("topdown-heavy-ops", "event=0x00,umask=0x84"),
	TEXT("topdown-br-mispredict", "event=0x00,umask=0x85"),
	TEXT("topdown-fetch-lat", "event=0x00,umask=0x86"),
	TEXT("topdown-mem-bound", "event=0x00,umask=0x87"),
	NULL,
};

/* Hides the top-down events that a kind of core lacks. */
static umode_t event_mode(struct kobject *object, struct attribute *attribute, int index)
{
	const struct sim_core_kind *kind = kind_of(dev_get_drvdata(kobj_to_dev(object)));
	int slots_index = ARRAY_SIZE(events) - 2 - SIM_MAX_METRICS;

	return index < slots_index + !!kind->slots_a_cycle + kind->metrics ? attribute->mode : 0;
}

static ssize_t cpus_show(struct device *device, struct device_attribute *attribute, char *text)
{
	const struct pmu *pmu = dev_get_drvdata(device);
	cpumask_var_t cpus;
	unsigned int cpu;
	ssize_t length;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	for_each_online_cpu(cpu) {
		if (serves(pmu, cpu))
			cpumask_set_cpu(cpu, cpus);
	}
	length = sysfs_emit(text, "%*pbl\n", cpumask_pr_args(cpus));
	free_cpumask_var(cpus);
	return length;
}
static DEVICE_ATTR_RO(cpus);

static struct attribute *cpu_lists[] = { &dev_attr_cpus.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group event_group = { .name = "events",
						    .attrs = events,
						    .is_visible = event_mode };
static const struct attribute_group cpu_group = { .attrs = cpu_lists };
static const struct attribute_group *plain_groups[] = { &format_group, &event_group, NULL };
static const struct attribute_group *hybrid_groups[] = { &format_group, &event_group, &cpu_group,
							 NULL };

static int register_pmu(struct core_pmu *core, const struct sim_core_kind *kind, const char *name,
			int type)
{
	core->kind = kind;
	core->pmu = (struct pmu){
		.module = THIS_MODULE,
		.attr_groups = plain_groups,
		.capabilities = PERF_PMU_CAP_NO_INTERRUPT,
		.task_ctx_nr = perf_hw_context,
		.event_init = init_event,
		.add = add_event,
		.del = delete_event,
		.start = start_event,
		.stop = stop_event,
		.read = read_event,
	};
	if (sim_find_processor()->e_core) {
		core->pmu.attr_groups = hybrid_groups;
		make_hybrid(&core->pmu);
	}
	return perf_pmu_register(&core->pmu, name, type);
}

int sim_core_pmus_register(void)
{
	const struct sim_processor *processor = sim_find_processor();
	static struct core_pmu p_cores, e_cores;

	smt = cpumask_weight(topology_sibling_cpumask(0)) > 1;
	if (!processor->e_core)
		return register_pmu(&p_cores, processor->core, "cpu", PERF_TYPE_RAW);
	return register_pmu(&p_cores, processor->core, "cpu_core", PERF_TYPE_RAW) ?:
		       register_pmu(&e_cores, processor->e_core, "cpu_atom", -1);
}
