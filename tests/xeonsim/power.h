/* SPDX-License-Identifier: GPL-2.0-only */
/* The MSRs of energy, C-state residency, temperature and SMIs, of packages and of cores. */
#ifndef XEONSIM_POWER_H
#define XEONSIM_POWER_H

#include "machine.h"
#include "uncore.h"

#define SIM_PER_MILLE 1000

void sim_power_start(struct sim_request *request);
void sim_power_preset(u64 distance);

/* With the socket's lock held. */
void sim_power_reset(const struct sim_socket *socket);
void sim_power_set_fault(const struct sim_socket *socket, enum sim_fault fault);
void sim_power_update_c1(unsigned int cpu);

/* Any context but NMI. The access goes to the calling CPU; -EIO is a fault. */
bool sim_power_has_msr(u32 address);
int sim_power_access_msr(struct sim_access *access);

void sim_set_power(struct sim_request *request);
void sim_set_smi(struct sim_request *request);
void sim_set_package_idle(struct sim_request *request);
void sim_set_package_thermal(struct sim_request *request);
void sim_set_core_idle(struct sim_request *request);
void sim_set_core_thermal(struct sim_request *request);

#endif
