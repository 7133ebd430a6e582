/* SPDX-License-Identifier: GPL-2.0-only */
/* The sensors of the kernel's coretemp driver, as degrees below the thermal limit. */
#ifndef PCMCTL_HOST_THERMAL_H
#define PCMCTL_HOST_THERMAL_H

#include "cpus.h"

struct thermal_sensor {
	unsigned int socket, die, core;
	bool package; /* it is the die's own, and @core means nothing */
	char *directory;
	unsigned int index; /* in its files' names */
	struct pcmon_value headroom; /* at the last read */
};

struct thermal_sensors {
	struct thermal_sensor *items;
	size_t count;
};

/* @devices is SYSFS_DEVICES. It finds none without the driver. */
void thermal_sensors_find(struct thermal_sensors *sensors, const struct cpus *cpus,
			  const char *devices);
void thermal_sensors_read(struct thermal_sensors *sensors);
/* Each returns NULL if there is no such sensor. A socket of several dies gives its hottest. */
const struct thermal_sensor *thermal_sensor_of_core(const struct thermal_sensors *sensors,
						    const struct cpu *cpu);
const struct thermal_sensor *thermal_sensor_of_socket(const struct thermal_sensors *sensors,
						      unsigned int socket);
void thermal_sensors_release(struct thermal_sensors *sensors);

#endif
