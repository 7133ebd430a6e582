/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads the telemetry of a QuickAssist (QAT) device from its driver. The device reports once a
 * second, and each figure is about that second. Linux's driver has the files in debugfs, from 6.8
 * on, and Intel's own has them in sysfs.
 */
#ifndef PCMCTL_HOST_QAT_TELEMETRY_H
#define PCMCTL_HOST_QAT_TELEMETRY_H

#include <glob.h>

#include "util/text.h"

/**
 * struct qat_telemetry - one device's telemetry
 * @directory: The folder of its files.
 * @started: It was off before qat_telemetry_open().
 * @report: The latest report, which is empty if there is none or it is old.
 * @reports: How many reports the device had made by then.
 * @reported_ns: When that number was first seen.
 */
struct qat_telemetry {
	char *directory;
	bool started;
	struct text report;
	double reports;
	uint64_t reported_ns;
};

/* Finds the folder of each device, below the root of sysfs. Release them with globfree(). */
void qat_telemetry_find(const char *sysfs, glob_t *folders);
/* Turns the telemetry on, if it is off. Returns 0 or an exit status. Close it in either case. */
int qat_telemetry_open(struct qat_telemetry *telemetry, const char *directory);
void qat_telemetry_read(struct qat_telemetry *telemetry, uint64_t now_ns);
/* Returns a figure of the latest report, or NaN. */
double qat_telemetry_value(const struct qat_telemetry *telemetry, const char *name);
/* Turns the telemetry off, if qat_telemetry_open() turned it on. */
void qat_telemetry_close(struct qat_telemetry *telemetry);

#endif
