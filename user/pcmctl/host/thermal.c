// SPDX-License-Identifier: GPL-2.0-only
/* Finds and reads the temperature sensors of coretemp in sysfs. */
#include <stdio.h>
#include <string.h>

#include "thermal.h"
#include "util/files.h"
#include "util/memory.h"

#define CORE_LABEL "Core "
#define PACKAGE_LABEL "Package id "

static void add_sensors(struct thermal_sensors *sensors, const char *directory,
			const struct cpu *on_die)
{
	glob_t labels;

	find_paths(directory, "temp*_label", &labels);
	for (size_t i = 0; i < labels.gl_pathc; i++) {
		struct thermal_sensor sensor = { .socket = on_die->socket, .die = on_die->die };
		const char *name = strrchr(labels.gl_pathv[i], '/') + 1;
		char label[32];

		read_sysfs_line(directory, name, label, sizeof(label));
		if (strncmp(label, CORE_LABEL, strlen(CORE_LABEL)) == 0)
			sensor.core = strtoul(label + strlen(CORE_LABEL), NULL, 10);
		else if (strncmp(label, PACKAGE_LABEL, strlen(PACKAGE_LABEL)) == 0)
			sensor.package = true;
		else
			continue;
		sensor.index = strtoul(name + strlen("temp"), NULL, 10);
		sensor.directory = format_string("%s", directory);
		sensors->items = reallocate(sensors->items, sensors->count + 1, sizeof(sensor));
		sensors->items[sensors->count++] = sensor;
	}
	globfree(&labels);
}

static bool die_precedes(const struct cpu *one, const struct cpu *other)
{
	return one->socket != other->socket ? one->socket < other->socket : one->die < other->die;
}

/* Returns a CPU of the die after that of @last, of the first die for NULL, or NULL at the end. */
static const struct cpu *next_die(const struct cpus *cpus, const struct cpu *last)
{
	const struct cpu *next = NULL;

	for (const struct cpu *cpu = cpus->items; cpu < cpus->items + cpus->count; cpu++)
		if ((!last || die_precedes(last, cpu)) && (!next || die_precedes(cpu, next)))
			next = cpu;
	return next;
}

/*
 * coretemp has one device for each online die, in order, but does not say which socket a device
 * belongs to. So devices and dies are paired by position, and only if their numbers are equal.
 */
void thermal_sensors_find(struct thermal_sensors *sensors, const struct cpus *cpus,
			  const char *devices)
{
	const struct cpu *die = NULL;
	size_t die_count = 0;
	glob_t monitors;

	*sensors = (struct thermal_sensors){ 0 };
	while ((die = next_die(cpus, die)))
		die_count++;
	find_paths(devices, "platform/coretemp.*/hwmon/hwmon*", &monitors);
	for (size_t i = 0; monitors.gl_pathc == die_count && (die = next_die(cpus, die)); i++)
		add_sensors(sensors, monitors.gl_pathv[i], die);
	globfree(&monitors);
}

static bool read_degrees(const struct thermal_sensor *sensor, const char *kind, double *degrees)
{
	char name[32], line[32], *end;

	snprintf(name, sizeof(name), "temp%u_%s", sensor->index, kind);
	read_sysfs_line(sensor->directory, name, line, sizeof(line));
	*degrees = (double)strtol(line, &end, 10) / 1000;
	return end != line;
}

void thermal_sensors_read(struct thermal_sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++) {
		struct thermal_sensor *sensor = &sensors->items[i];
		double limit, now;

		sensor->headroom = (struct pcmon_value)PCMON_VALUE_ZERO;
		if (read_degrees(sensor, "crit", &limit) && read_degrees(sensor, "input", &now))
			sensor->headroom.value = limit > now ? limit - now : 0;
		else
			pcmon_value_degrade(&sensor->headroom, PCMON_STATUS_UNAVAILABLE,
					    "its sensor gave no reading");
	}
}

const struct thermal_sensor *thermal_sensor_of_core(const struct thermal_sensors *sensors,
						    const struct cpu *cpu)
{
	for (size_t i = 0; i < sensors->count; i++) {
		const struct thermal_sensor *sensor = &sensors->items[i];

		if (!sensor->package && sensor->socket == cpu->socket && sensor->die == cpu->die &&
		    sensor->core == cpu->core)
			return sensor;
	}
	return NULL;
}

const struct thermal_sensor *thermal_sensor_of_socket(const struct thermal_sensors *sensors,
						      unsigned int socket)
{
	const struct thermal_sensor *hottest = NULL;

	for (size_t i = 0; i < sensors->count; i++) {
		const struct thermal_sensor *sensor = &sensors->items[i];

		if (sensor->package && sensor->socket == socket &&
		    (!hottest || sensor->headroom.status ||
		     sensor->headroom.value < hottest->headroom.value))
			hottest = sensor;
	}
	return hottest;
}

void thermal_sensors_release(struct thermal_sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		free(sensors->items[i].directory);
	free(sensors->items);
}
