/* SPDX-License-Identifier: GPL-2.0-only */
/* The sensors of the kernel's coretemp driver, as degrees below the thermal limit. */
#ifndef PCMCTL_HOST_THERMAL_H
#define PCMCTL_HOST_THERMAL_H

#include "cpus.h"

struct sensor {
	unsigned int socket, die, core;
	bool package; /* it is the die's own, and @core means nothing */
	char *directory;
	unsigned int index; /* in its files' names */
	struct pcmon_value headroom; /* at the last read */
};

struct sensors {
	struct sensor *items;
	size_t count;
};

/* @devices is SYSFS_DEVICES. It finds none without the driver. */
void sensors_find(struct sensors *sensors, const struct cpus *cpus, const char *devices);
void sensors_read(struct sensors *sensors);
/* Each returns NULL if there is no such sensor. A socket of several dies gives its hottest. */
const struct sensor *sensor_of_core(const struct sensors *sensors, const struct cpu *cpu);
const struct sensor *sensor_of_socket(const struct sensors *sensors, unsigned int socket);
void sensors_release(struct sensors *sensors);

#endif
