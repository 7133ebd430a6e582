/* SPDX-License-Identifier: GPL-2.0-only */
/* A measure is one figure that pcm-sensor-server reports, such as "DRAM Reads". */
#ifndef PCMCTL_SERVE_SENSOR_MEASURES_H
#define PCMCTL_SERVE_SENSOR_MEASURES_H

#include "util/text.h"

/* The object of PCM's JSON in which a measure appears. */
enum sensor_group {
	GROUP_CORE,
	GROUP_CORE_ENERGY,
	GROUP_CORE_BANDWIDTH,
	GROUP_UNCORE,
	GROUP_CXL, /* a socket's figures in the object of its links */
	GROUP_LINK,
	GROUP_PCIE,
	GROUP_ACCELERATOR,
};

/**
 * enum sensor_kind - how a measure is computed from its metric's samples
 * @KIND_AMOUNT: The rate is added up over the time that was asked for.
 * @KIND_TOTAL: The rate is added up since the start, whatever time was asked for.
 * @KIND_MEAN: The mean over the time that was asked for.
 * @KIND_UTILISATION: The mean on /persecond. Among the totals it is added up instead,
 *	because dashboards take its rate.
 * @KIND_LEVEL: The latest value.
 */
enum sensor_kind {
	KIND_AMOUNT,
	KIND_TOTAL,
	KIND_MEAN,
	KIND_UTILISATION,
	KIND_LEVEL,
};

/* Hardware that pcmon may fail to find. Its figures are 0 only if it is known to be absent. */
enum sensor_hardware {
	HARDWARE_NVDIMMS = 1 << 0,
	HARDWARE_CXL = 1 << 1,
	HARDWARE_FAR_MEMORY = 1 << 2, /* on a CPU for which PCM has figures of near memory */
	HARDWARE_GRAPHICS = 1 << 3,
};

/**
 * struct sensor_measure - one such figure
 * @group: Where it appears in the JSON.
 * @kind: How it is computed.
 * @key: PCM's name for it. A link's number or @index is appended.
 * @metric: The metric that supplies it.
 * @otherwise: The metric to use in a row that lacks @metric, or NULL.
 * @zero_with: If the CPU lacks @metric, the measure is 0 wherever this metric has a value.
 * @zero_without: If set, that holds only on a machine that is known to lack this hardware.
 * @less: A metric that is subtracted where the row has it, or NULL.
 * @weight: A metric by which each sample is multiplied, or NULL.
 * @index: The number of a C-state, or NULL.
 * @scale: Converts the metric to PCM's unit. 0 means that it needs no conversion.
 * @decimals: How many decimals are printed.
 * @zero_if_idle: A mean whose weights are all 0 is 0, instead of absent.
 * @least_of_sockets: The system's value is the least of the sockets'.
 * @not_in_json: PCM leaves it out of the JSON.
 * @not_in_prometheus: PCM leaves it out of the Prometheus text.
 */
struct sensor_measure {
	enum sensor_group group;
	enum sensor_kind kind;
	const char *key;
	const char *metric;
	const char *otherwise;
	const char *zero_with;
	enum sensor_hardware zero_without;
	const char *less;
	const char *weight;
	const char *index;
	double scale;
	unsigned int decimals;
	bool zero_if_idle, least_of_sockets;
	bool not_in_json, not_in_prometheus;
};

static inline bool group_is_of_cores(enum sensor_group group)
{
	return group <= GROUP_CORE_BANDWIDTH;
}

extern const struct sensor_measure sensor_measures[];
extern const size_t sensor_measure_count;

/* Appends the name that a key has in Prometheus, which leaves out a unit in brackets. */
void sensor_add_name(struct text *text, const char *key);

#endif
