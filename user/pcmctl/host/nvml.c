// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls NVML through its documented C interface. See nvml.h.
 *
 * A GPU's bytes come from two of NVML's counters. Drivers that lack those only have a rate over
 * 20 ms, which is sampled instead. Each GPU has a thread, because both must be read often.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "nvml.h"
#include "util/clock.h"
#include "util/memory.h"

#define NVML_SUCCESS 0
#define UUID_BYTES 96
#define WRAP_BYTES 4294967296.0
#define KB 1000 /* the unit of nvmlDeviceGetPcieThroughput() */
#define LONGEST_PERIOD_NS (200 * NS_PER_MS)

#define COUNTED "NVML's count, which includes packet headers, and traffic with other devices"
#define READ_LATE "NVML's count was read late, so it may have wrapped unseen"
#define SAMPLED "NVML gives only samples of 20 ms for this GPU"
#define NO_COUNT "NVML gives no PCIe byte counts for this GPU"

/* nvmlValueType_t */
enum {
	VALUE_UNSIGNED_INT = 1,
	VALUE_UNSIGNED_LONG = 2,
	VALUE_UNSIGNED_LONG_LONG = 3,
};

/* nvmlFieldValue_t */
struct field_value {
	unsigned int field, scope;
	long long timestamp_us, latency_us;
	int type, result;
	union {
		unsigned int narrow;
		unsigned long long wide;
	} value;
};

/* What the GPU transmits goes towards the host. */
static const struct {
	unsigned int field; /* NVML_FI_DEV_PCIE_COUNT_TX_BYTES and _RX_BYTES */
	int counter; /* NVML_PCIE_UTIL_TX_BYTES and _RX_BYTES */
} ways[DIRECTIONS] = {
	[TO_MEMORY] = { .field = 197, .counter = 0 },
	[FROM_MEMORY] = { .field = 198, .counter = 1 },
};

struct nvml {
	void *library;
	int (*shutdown)(void);
	int (*find)(const char *address, void **device);
	int (*get_index)(void *device, unsigned int *index);
	int (*get_uuid)(void *device, char *uuid, unsigned int size);
	int (*get_fields)(void *device, int count, struct field_value *values);
	int (*get_throughput)(void *device, int counter, unsigned int *kb_per_s);
};

/**
 * struct gpu - one GPU
 * @nvml: The library.
 * @device: NVML's handle.
 * @wrap_ns: The shortest time in which a count of 32 bits can wrap.
 * @has_counters: NVML has the byte counters. Otherwise its rate is sampled.
 * @running: @thread exists.
 * @thread: Reads the counters, or samples the rate.
 * @stop: Signalled when @stopping is set.
 * @lock: Guards the members after it.
 * @stopping: The thread must end.
 * @known: @counts or @rates is valid.
 * @counts: The counters at the last reading.
 * @rates: The last sample of the rate, in B/s.
 * @read_ns: The time up to which @bytes reaches.
 * @since_ns: The time from which @bytes counts.
 * @bytes: What has moved in that time.
 * @failed: A reading in that time has failed.
 * @late: Two readings in that time were more than @wrap_ns apart.
 */
struct gpu {
	const struct nvml *nvml;
	void *device;
	uint64_t wrap_ns;
	bool has_counters, running;
	pthread_t thread;
	pthread_cond_t stop;

	pthread_mutex_t lock;
	bool stopping, known;
	uint64_t counts[DIRECTIONS];
	double rates[DIRECTIONS];
	uint64_t read_ns, since_ns;
	double bytes[DIRECTIONS];
	bool failed, late;
};

struct nvml *nvml_open(const char **why_not)
{
	/* NVML may leave threads behind, so it stays mapped. */
	void *library = dlopen(NVML_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	struct nvml *nvml;
	int (*init)(void);

	if (!library) {
		*why_not = "a GPU's bytes need NVIDIA's " NVML_LIBRARY ", which is not installed";
		return NULL;
	}
	nvml = allocate(1, sizeof(*nvml));
	nvml->library = library;
	nvml->shutdown = dlsym(library, "nvmlShutdown");
	nvml->find = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
	nvml->get_index = dlsym(library, "nvmlDeviceGetIndex");
	nvml->get_uuid = dlsym(library, "nvmlDeviceGetUUID");
	nvml->get_fields = dlsym(library, "nvmlDeviceGetFieldValues");
	nvml->get_throughput = dlsym(library, "nvmlDeviceGetPcieThroughput");
	init = dlsym(library, "nvmlInit_v2");
	if (init && nvml->shutdown && nvml->find && nvml->get_index && nvml->get_uuid &&
	    init() == NVML_SUCCESS)
		return nvml;
	*why_not = "NVML does not start; see whether nvidia-smi works for this user";
	dlclose(library);
	free(nvml);
	return NULL;
}

void nvml_close(struct nvml *nvml)
{
	if (!nvml)
		return;
	nvml->shutdown();
	dlclose(nvml->library);
	free(nvml);
}

static void init_monotonic_condition(pthread_cond_t *condition)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(condition, &attributes);
	pthread_condattr_destroy(&attributes);
}

struct gpu *gpu_open(struct nvml *nvml, const char *address)
{
	struct gpu *gpu;
	void *device;

	if (nvml->find(address, &device) != NVML_SUCCESS)
		return NULL;
	gpu = allocate(1, sizeof(*gpu));
	gpu->nvml = nvml;
	gpu->device = device;
	pthread_mutex_init(&gpu->lock, NULL);
	init_monotonic_condition(&gpu->stop);
	return gpu;
}

void gpu_close(struct gpu *gpu)
{
	if (!gpu)
		return;
	pthread_mutex_lock(&gpu->lock);
	gpu->stopping = true;
	pthread_cond_signal(&gpu->stop);
	pthread_mutex_unlock(&gpu->lock);
	if (gpu->running)
		pthread_join(gpu->thread, NULL);
	pthread_cond_destroy(&gpu->stop);
	pthread_mutex_destroy(&gpu->lock);
	free(gpu);
}

void gpu_add_names(const struct gpu *gpu, struct text *names)
{
	char name[UUID_BYTES + 1] = "";
	unsigned int index;

	if (gpu->nvml->get_index(gpu->device, &index) == NVML_SUCCESS)
		text_printf(names, "%sgpu%u", names->length ? " " : "", index);
	if (gpu->nvml->get_uuid(gpu->device, name, UUID_BYTES) == NVML_SUCCESS && *name)
		text_add_item(names, " ", name);
}

bool is_gpu_name(const char *name)
{
	return strncmp(name, "gpu", 3) == 0 || strncmp(name, "GPU-", 4) == 0;
}

static bool fetch_counts(const struct gpu *gpu, uint64_t counts[DIRECTIONS])
{
	struct field_value values[DIRECTIONS] = { 0 };

	for (size_t way = 0; way < DIRECTIONS; way++)
		values[way].field = ways[way].field;
	if (!gpu->nvml->get_fields ||
	    gpu->nvml->get_fields(gpu->device, DIRECTIONS, values) != NVML_SUCCESS)
		return false;
	for (size_t way = 0; way < DIRECTIONS; way++) {
		const struct field_value *value = &values[way];

		if (value->result != NVML_SUCCESS || value->type < VALUE_UNSIGNED_INT ||
		    value->type > VALUE_UNSIGNED_LONG_LONG)
			return false;
		counts[way] =
			value->type == VALUE_UNSIGNED_INT ? value->value.narrow : value->value.wide;
	}
	return true;
}

/* NVML does not say how wide a count is. One that has never passed 32 bits may wrap there. */
static void add_counts(struct gpu *gpu)
{
	uint64_t counts[DIRECTIONS], now_ns = monotonic_ns();
	bool known = fetch_counts(gpu, counts);

	gpu->failed |= !known || !gpu->known;
	for (size_t way = 0; known && way < DIRECTIONS; way++) {
		uint64_t before = gpu->counts[way], rise = counts[way] - before;

		if (before <= UINT32_MAX && counts[way] <= UINT32_MAX) {
			rise = (uint32_t)rise;
			gpu->late |= now_ns - gpu->read_ns > gpu->wrap_ns;
		} else if (counts[way] < before) {
			gpu->failed = true;
		}
		gpu->bytes[way] += (double)rise;
		gpu->counts[way] = counts[way];
	}
	gpu->known = known;
	gpu->read_ns = now_ns;
}

/* Takes the last sample of the rate to have held until now. */
static void add_at_last_rates(struct gpu *gpu)
{
	uint64_t now_ns = monotonic_ns();

	gpu->failed |= !gpu->known;
	for (size_t way = 0; way < DIRECTIONS; way++)
		gpu->bytes[way] += gpu->rates[way] * (double)(now_ns - gpu->read_ns) / NS_PER_S;
	gpu->read_ns = now_ns;
}

/* Each of NVML's calls takes 20 ms, for which the lock is dropped. */
static void sample_rates(struct gpu *gpu)
{
	unsigned int rates[DIRECTIONS] = { 0 };
	bool known = gpu->nvml->get_throughput;

	pthread_mutex_unlock(&gpu->lock);
	for (size_t way = 0; known && way < DIRECTIONS; way++)
		known = gpu->nvml->get_throughput(gpu->device, ways[way].counter, &rates[way]) ==
			NVML_SUCCESS;
	pthread_mutex_lock(&gpu->lock);
	gpu->known = known;
	for (size_t way = 0; way < DIRECTIONS; way++)
		gpu->rates[way] = (double)rates[way] * KB;
	add_at_last_rates(gpu);
}

static void *follow(void *context)
{
	struct gpu *gpu = context;
	uint64_t period_ns = LONGEST_PERIOD_NS;

	if (gpu->has_counters && gpu->wrap_ns / 2 < period_ns)
		period_ns = gpu->wrap_ns / 2;
	pthread_mutex_lock(&gpu->lock);
	while (!gpu->stopping) {
		uint64_t due_ns;

		(gpu->has_counters ? add_counts : sample_rates)(gpu);
		due_ns = monotonic_ns() + period_ns;
		if (!gpu->stopping)
			pthread_cond_timedwait(
				&gpu->stop, &gpu->lock,
				&(struct timespec){ .tv_sec = (time_t)(due_ns / NS_PER_S),
						    .tv_nsec = (long)(due_ns % NS_PER_S) });
	}
	pthread_mutex_unlock(&gpu->lock);
	return NULL;
}

void gpu_start(struct gpu *gpu, double max_rate)
{
	sigset_t all, before;

	if (gpu->running)
		return;
	gpu->wrap_ns = (uint64_t)(WRAP_BYTES / max_rate * NS_PER_S);
	gpu->since_ns = monotonic_ns();
	gpu->read_ns = gpu->since_ns;
	gpu->has_counters = fetch_counts(gpu, gpu->counts);
	gpu->known = gpu->has_counters;
	/* Signals are for the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	gpu->running = !pthread_create(&gpu->thread, NULL, follow, gpu);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void gpu_read(struct gpu *gpu, struct pcmon_value rates[DIRECTIONS])
{
	pthread_mutex_lock(&gpu->lock);
	(gpu->has_counters ? add_counts : add_at_last_rates)(gpu);
	for (size_t way = 0; way < DIRECTIONS; way++) {
		struct pcmon_value *rate = &rates[way];

		*rate = (struct pcmon_value)PCMON_VALUE_ZERO;
		rate->value = gpu->bytes[way] * NS_PER_S / (double)(gpu->read_ns - gpu->since_ns);
		if (gpu->failed)
			pcmon_value_degrade(rate, PCMON_STATUS_UNAVAILABLE, NO_COUNT);
		if (gpu->late)
			pcmon_value_degrade(rate, PCMON_STATUS_DISTURBED, READ_LATE);
		pcmon_value_degrade(rate, PCMON_STATUS_ESTIMATED,
				    gpu->has_counters ? COUNTED : SAMPLED);
		gpu->bytes[way] = 0;
	}
	gpu->since_ns = gpu->read_ns;
	gpu->failed = false;
	gpu->late = false;
	pthread_mutex_unlock(&gpu->lock);
}
