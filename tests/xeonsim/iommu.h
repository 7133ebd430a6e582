/* SPDX-License-Identifier: GPL-2.0-only */
/* The IOMMU's mode for a device of the model, as sysfs shows it. */
#ifndef XEONSIM_IOMMU_H
#define XEONSIM_IOMMU_H

#include "request.h"

struct sim_device;

/* The command `iommu`, after its address. */
void sim_set_iommu_mode(struct sim_request *request, struct sim_device *device);
void sim_iommu_reset(struct sim_device *device);

#endif
