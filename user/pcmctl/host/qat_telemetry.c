// SPDX-License-Identifier: GPL-2.0-only
/* Starts, reads and stops a QAT device's telemetry. See qat_telemetry.h. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "qat_telemetry.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/message.h"

#define MAX_REPORT_BYTES (64 << 10)
/* The driver repeats the last report for as long as the device makes no new one. */
#define OLDEST_REPORT_NS (5 * NS_PER_S / 2)

void qat_telemetry_find(const char *sysfs, glob_t *folders)
{
	find_paths(sysfs, "kernel/debug/qat_*/telemetry", folders);
	if (folders->gl_pathc)
		return;
	globfree(folders);
	find_paths(sysfs, "bus/pci/devices/*/telemetry", folders);
}

/* Returns 0 or an errno. */
static int write_control(const char *directory, char setting)
{
	char *path = format_string("%s/control", directory);
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int error = fd < 0 || write(fd, &setting, 1) != 1 ? errno : 0;

	if (fd >= 0)
		close(fd);
	free(path);
	return error;
}

int qat_telemetry_open(struct qat_telemetry *telemetry, const char *directory)
{
	char setting[16];
	int error;

	*telemetry = (struct qat_telemetry){ .directory = format_string("%s", directory) };
	/* Another program may have started it, and a write would restart that program's samples. */
	read_sysfs_line(directory, "control", setting, sizeof(setting));
	if (strtol(setting, NULL, 10) > 0)
		return 0;
	error = write_control(directory, '1');
	telemetry->started = !error;
	return error ? fail("cannot start the telemetry in %s: %s", directory, strerror(error)) : 0;
}

void qat_telemetry_read(struct qat_telemetry *telemetry, uint64_t now_ns)
{
	char *path = format_string("%s/device_data", telemetry->directory);
	double reports;

	telemetry->report.length = 0;
	if (text_read_file(&telemetry->report, path, MAX_REPORT_BYTES))
		telemetry->report.length = 0;
	free(path);
	text_string(&telemetry->report);

	reports = qat_telemetry_value(telemetry, "sample_cnt");
	if (reports > 0 && reports != telemetry->reports) {
		telemetry->reports = reports;
		telemetry->reported_ns = now_ns;
	}
	if (reports != telemetry->reports || !reports ||
	    now_ns - telemetry->reported_ns > OLDEST_REPORT_NS)
		telemetry->report.length = 0;
}

/* A line has a name and the latest value. It may go on with the least, the most and the mean. */
double qat_telemetry_value(const struct qat_telemetry *telemetry, const char *name)
{
	const char *line = telemetry->report.length ? telemetry->report.data : "";
	size_t length = strlen(name);

	for (; *line; line += strcspn(line, "\n"), line += *line == '\n') {
		char *end;
		double value;

		if (strcspn(line, " \t\n") != length || strncmp(line, name, length) != 0)
			continue;
		value = strtod(line + length, &end);
		return end == line + length ? NAN : value;
	}
	return NAN;
}

void qat_telemetry_close(struct qat_telemetry *telemetry)
{
	if (telemetry->started)
		write_control(telemetry->directory, '0');
	free(telemetry->directory);
	text_free(&telemetry->report);
}
