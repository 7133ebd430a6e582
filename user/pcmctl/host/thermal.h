/* SPDX-License-Identifier: GPL-2.0-only */
/* The sensors of Linux's coretemp driver. They are read as headroom: degrees below the limit. */
#ifndef PCMCTL_HOST_THERMAL_H
#define PCMCTL_HOST_THERMAL_H

#include "cpus.h"

/**
 * struct thermal_sensor - the sensor of one core or one die
 * @socket: The physical id of its socket.
 * @die: The physical id of its die.
 * @core: The physical id of its core, unless @package is set.
 * @package: The sensor measures the whole die.
 * @directory: Its hwmon folder in sysfs.
 * @index: The number in the names of its files, as in temp3_input.
 * @headroom: The degrees below the thermal limit, at the last read.
 */
struct thermal_sensor {
	unsigned int socket, die, core;
	bool package;
	char *directory;
	unsigned int index;
	struct pcmon_value headroom;
};

struct thermal_sensors {
	struct thermal_sensor *items;
	size_t count;
};

/* Finds the sensors, or none if the driver is not loaded. @devices is SYSFS_DEVICES. */
void thermal_sensors_find(struct thermal_sensors *sensors, const struct cpus *cpus,
			  const char *devices);
/* Updates the headroom of every sensor. */
void thermal_sensors_read(struct thermal_sensors *sensors);
/*
 * These return NULL if there is no such sensor. For a socket with several dies, the result is the
 * sensor of the hottest die.
 */
const struct thermal_sensor *thermal_sensor_of_core(const struct thermal_sensors *sensors,
						    const struct cpu *cpu);
const struct thermal_sensor *thermal_sensor_of_socket(const struct thermal_sensors *sensors,
						      unsigned int socket);
void thermal_sensors_release(struct thermal_sensors *sensors);

#endif
