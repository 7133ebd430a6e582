/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic that value.c shares with series_peaks.c. */
#ifndef PCMON_VALUE_H
#define PCMON_VALUE_H

#include "pcmon.h"

/* Converts a count to the metric's unit. */
static inline double value_scaled(const struct pcmon_metric *metric, uint64_t count)
{
	return (double)count * (double)metric->scale_numerator / (double)metric->scale_denominator;
}

#endif
