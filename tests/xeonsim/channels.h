/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory channels, which share the cores' traffic and the DMA that misses the cache. */
#ifndef XEONSIM_CHANNELS_H
#define XEONSIM_CHANNELS_H

#include "box.h"
#include "pci.h"

struct sim_device;

#define SIM_M2M_SLOT 12 /* of the first controller's mesh-to-memory function */

enum sim_memory_flow {
	SIM_MEMORY_READ,
	SIM_MEMORY_WRITE,
	/* Persistent memory, which is on the same channels. */
	SIM_MEMORY_PMEM_READ,
	SIM_MEMORY_PMEM_WRITE,
};

sim_total_fn sim_channel_seen, sim_channel_waited;
/* Sets how long each read stays in its channel's queue. The caller holds the socket's lock. */
void sim_channels_set_wait(struct sim_socket *socket, u64 ns);
/* Passes on a change of the device's flows, hit ratios or remote share. The caller holds no lock. */
void sim_channels_follow(const struct sim_device *device);
void sim_set_pmem(struct sim_request *request);
void sim_list_channels(struct sim_request *request);

/* In cpu/imc.c. */
extern const struct sim_box_type sim_snb_imc, sim_ivb_imc, sim_hsx_imc, sim_bdx_imc, sim_bdx_de_imc;
extern const struct sim_box_type sim_skx_imc, sim_icx_imc, sim_icxd_imc, sim_spr_imc;
extern const struct sim_box_type sim_gnr_imc, sim_gnrd_imc, sim_srf_imc, sim_grr_imc, sim_adl_imc;
extern const struct sim_box_type sim_icx_imc_free, sim_icxd_imc_free, sim_spr_imc_free;

void sim_fill_memory_bars(struct sim_function *function, const struct sim_socket *socket,
			  unsigned int stack);

#endif
