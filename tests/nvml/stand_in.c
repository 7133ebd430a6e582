// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stand-in for NVIDIA's libnvidia-ml.so.1, written from the interface that nvml.h documents. It
 * shares no declaration with pcmctl.
 *
 * NVML_STAND_IN lists the GPUs, with spaces between them, each as ADDRESS,TX,RX,KIND. The rates are
 * in B/s. KIND is 32 or 64 for byte counters of that width, "sampled" for a GPU that has only
 * nvmlDeviceGetPcieThroughput(), and "none" for one that lacks that too. Without the variable,
 * nvmlInit_v2() fails as it does without the driver.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_GPUS 16
#define FIELD_PCIE_COUNT_TX_BYTES 197
#define FIELD_PCIE_COUNT_RX_BYTES 198

enum result {
	SUCCESS = 0,
	ERROR_UNINITIALIZED = 1,
	ERROR_INVALID_ARGUMENT = 2,
	ERROR_NOT_SUPPORTED = 3,
	ERROR_NOT_FOUND = 6,
	ERROR_INSUFFICIENT_SIZE = 7,
	ERROR_DRIVER_NOT_LOADED = 9,
};

enum value_type {
	TYPE_UNSIGNED_INT = 1,
	TYPE_UNSIGNED_LONG_LONG = 3,
};

struct field {
	unsigned int id, scope_id;
	long long timestamp, latency_usec;
	enum value_type value_type;
	enum result result;
	union {
		double real;
		unsigned int ui;
		unsigned long long ull;
	} value;
};

static struct device {
	char address[32], kind[16];
	double tx, rx;
} devices[MAX_GPUS];
static unsigned int count;

enum result nvmlInit_v2(void)
{
	const char *list = getenv("NVML_STAND_IN");
	char tx[32], rx[32];
	int used;

	if (!list)
		return ERROR_DRIVER_NOT_LOADED;
	for (count = 0; count < MAX_GPUS; count++, list += used) {
		struct device *device = &devices[count];

		if (sscanf(list, " %31[^,],%31[^,],%31[^,],%15s%n", device->address, tx, rx,
			   device->kind, &used) != 4)
			break;
		device->tx = strtod(tx, NULL);
		device->rx = strtod(rx, NULL);
	}
	return SUCCESS;
}

enum result nvmlShutdown(void)
{
	count = 0;
	return SUCCESS;
}

enum result nvmlDeviceGetHandleByPciBusId_v2(const char *address, struct device **device)
{
	for (*device = devices; *device < devices + count; ++*device)
		if (strcasecmp((*device)->address, address) == 0)
			return SUCCESS;
	return count ? ERROR_NOT_FOUND : ERROR_UNINITIALIZED;
}

enum result nvmlDeviceGetIndex(const struct device *device, unsigned int *index)
{
	*index = device - devices;
	return SUCCESS;
}

enum result nvmlDeviceGetUUID(const struct device *device, char *uuid, unsigned int length)
{
	int needed = snprintf(uuid, length, "GPU-5ca1ab1e-0000-4000-8000-%012tx", device - devices);

	return (unsigned int)needed < length ? SUCCESS : ERROR_INSUFFICIENT_SIZE;
}

enum result nvmlDeviceGetFieldValues(const struct device *device, int field_count,
				     struct field *fields)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	for (struct field *field = fields; field < fields + field_count; field++) {
		double rate = field->id == FIELD_PCIE_COUNT_TX_BYTES ? device->tx : device->rx;
		double seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
		unsigned long long bytes = (unsigned long long)(rate * seconds);

		field->result = SUCCESS;
		field->value.ull = ~0ULL; /* What a narrower member leaves is undefined. */
		if (field->id != FIELD_PCIE_COUNT_TX_BYTES &&
		    field->id != FIELD_PCIE_COUNT_RX_BYTES) {
			field->result = ERROR_INVALID_ARGUMENT;
		} else if (strcmp(device->kind, "32") == 0) {
			field->value_type = TYPE_UNSIGNED_INT;
			field->value.ui = bytes;
		} else if (strcmp(device->kind, "64") == 0) {
			field->value_type = TYPE_UNSIGNED_LONG_LONG;
			field->value.ull = bytes + (1ULL << 40);
		} else {
			field->result = ERROR_NOT_SUPPORTED;
		}
	}
	return SUCCESS;
}

/* Counter 0 is TX and 1 is RX. The result is in KB/s, over 20 ms. */
enum result nvmlDeviceGetPcieThroughput(const struct device *device, int counter,
					unsigned int *value)
{
	if (strcmp(device->kind, "none") == 0)
		return ERROR_NOT_SUPPORTED;
	usleep(20000);
	*value = (unsigned int)((counter ? device->rx : device->tx) / 1000);
	return SUCCESS;
}
