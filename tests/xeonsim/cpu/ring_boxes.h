/* SPDX-License-Identifier: GPL-2.0-only */
/* The boxes that join the ring to the I/O hub, to the QPI links and to a second ring. */
#ifndef XEONSIM_RING_BOXES_H
#define XEONSIM_RING_BOXES_H

#include "box.h"

extern const struct sim_box_type sim_ivb_irp, sim_hsx_irp, sim_bdx_irp;
extern const struct sim_box_type sim_snb_r2pcie, sim_ivb_r2pcie, sim_hsx_r2pcie, sim_bdx_r2pcie;
extern const struct sim_box_type sim_snb_r3qpi, sim_ivb_r3qpi, sim_hsx_r3qpi, sim_bdx_r3qpi;
extern const struct sim_box_type sim_hsx_sbox, sim_bdx_sbox;

#endif
