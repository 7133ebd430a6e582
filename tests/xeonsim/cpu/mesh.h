/* SPDX-License-Identifier: GPL-2.0-only */
/* The boxes that join the ring or the mesh to memory, to the IIO stacks and to the socket links. */
#ifndef XEONSIM_MESH_H
#define XEONSIM_MESH_H

#include "box.h"

extern const struct sim_box_type sim_snb_ha, sim_ivb_ha, sim_hsx_ha, sim_bdx_ha, sim_bdx_de_ha;
extern const struct sim_box_type sim_skx_m2m, sim_icx_m2m, sim_icxd_m2m, sim_snr_m2m, sim_spr_m2m;
extern const struct sim_box_type sim_gnr_b2cmi, sim_gnrd_b2cmi, sim_srf_b2cmi, sim_grr_b2cmi;
extern const struct sim_box_type sim_skx_m2pcie, sim_icx_m2pcie, sim_snr_m2pcie, sim_spr_m2pcie;
extern const struct sim_box_type sim_skx_m3upi, sim_icx_m3upi, sim_spr_m3upi, sim_emr_m3upi;
extern const struct sim_box_type sim_gnr_b2upi, sim_srf_b2upi;
extern const struct sim_box_type sim_spr_mdf, sim_gnr_mdf;
extern const struct sim_box_type sim_gnr_b2hot, sim_gnr_b2cxl;

#endif
