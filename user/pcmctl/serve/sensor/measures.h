/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures that pcm-sensor-server reports, and the metric behind each. */
#ifndef PCMCTL_SERVE_SENSOR_MEASURES_H
#define PCMCTL_SERVE_SENSOR_MEASURES_H

#include "util/base.h"

/* The JSON object that a measure is in. */
enum sensor_group {
	GROUP_CORE,
	GROUP_CORE_ENERGY,
	GROUP_UNCORE,
	GROUP_LINK,
	GROUP_PCIE,
};

enum sensor_kind {
	KIND_AMOUNT, /* a rate, added up over the time */
	KIND_TOTAL, /* likewise, but since the start on every route */
	KIND_MEAN,
	KIND_UTILISATION, /* a mean, but an amount since the start, since dashboards take its rate */
	KIND_LEVEL, /* the latest */
	KIND_PERSISTENT, /* zero beside its metric, on a machine without persistent memory */
};

struct sensor_measure {
	enum sensor_group group;
	enum sensor_kind kind;
	const char *key; /* a link's number or an index follows it */
	const char *metric;
	const char *otherwise; /* for a row that lacks @metric; or NULL */
	const char *weight; /* a metric that multiplies each sample; or NULL */
	const char *index; /* of a C-state; or NULL */
	double scale; /* 0 for none */
	unsigned int decimals;
	bool not_in_json, not_in_prometheus;
};

extern const struct sensor_measure sensor_measures[];
extern const size_t sensor_measure_count;

#endif
