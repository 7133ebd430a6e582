/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives the endpoints that sysfs lists the names by which people know them. */
#ifndef PCMCTL_MODEL_ENDPOINT_NAMES_H
#define PCMCTL_MODEL_ENDPOINT_NAMES_H

#include "devices.h"
#include "host/endpoints.h"

/* Returns a device for each endpoint. Release them with free_devices(). */
struct device *describe_endpoints(const struct endpoints *endpoints);
void free_devices(struct device *devices, size_t count);

#endif
