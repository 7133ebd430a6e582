/* SPDX-License-Identifier: GPL-2.0-only */
/* A block device that holds no data, but whose statistics follow a drive's traffic. */
#ifndef XEONSIM_DISK_H
#define XEONSIM_DISK_H

#include "drivers.h"

/* Adds it below an NVMe controller, with which it goes away. */
int sim_disk_add(struct device *controller, struct sim_device *device);

#endif
