/* SPDX-License-Identifier: GPL-2.0-only */
/* The boxes of a socket as a whole: the UBOX, its fixed counter and the power control unit. */
#ifndef XEONSIM_UBOX_PCU_H
#define XEONSIM_UBOX_PCU_H

#include "box.h"

extern const struct sim_box_type sim_snb_ubox, sim_ivb_ubox, sim_hsx_ubox, sim_bdx_ubox;
extern const struct sim_box_type sim_snr_ubox, sim_spr_ubox, sim_gnr_ubox, sim_srf_ubox;
extern const struct sim_box_type sim_snb_uclk, sim_hsx_uclk, sim_snr_uclk, sim_spr_uclk;
extern const struct sim_box_type sim_gnr_uclk, sim_srf_uclk;
extern const struct sim_box_type sim_snb_pcu, sim_hsx_pcu, sim_bdx_pcu, sim_skx_pcu, sim_snr_pcu;
extern const struct sim_box_type sim_spr_pcu, sim_gnr_pcu;
extern const struct sim_box_type sim_grr_ubox, sim_grr_uclk, sim_grr_pcu;

#endif
