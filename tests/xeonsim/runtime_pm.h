/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts devices to sleep through Linux's runtime power management, as an idle driver would. */
#ifndef XEONSIM_RUNTIME_PM_H
#define XEONSIM_RUNTIME_PM_H

#include "request.h"

struct sim_device;

void sim_device_suspend(struct sim_request *request, struct sim_device *device);
/* Does nothing to a device that is awake. */
void sim_device_resume(struct sim_device *device);

#endif
