/* SPDX-License-Identifier: GPL-2.0-only */
/* The endpoints that a machine may have, and placeholder drivers that give them kernel names. */
#ifndef XEONSIM_DRIVERS_H
#define XEONSIM_DRIVERS_H

#include "pcie.h"
#include "traffic.h"

struct sim_device;

enum sim_device_kind {
	SIM_NIC,
	SIM_GPU,
	SIM_NVME,
	SIM_DEVICE_KINDS
};

extern const char *const sim_device_kind_names[SIM_DEVICE_KINDS];
extern const struct sim_identity sim_device_identities[SIM_DEVICE_KINDS];

int sim_drivers_register(void);
/* The command `line-rate`, after its address. */
void sim_set_line_rate(struct sim_request *request, struct sim_device *device);
void sim_line_rate_reset(struct sim_device *device);
/* The bytes that a driver would count: those on the link, less the descriptors. */
u64 sim_payload_moved(struct sim_device *device, enum sim_traffic traffic);

#endif
