/* SPDX-License-Identifier: GPL-2.0-only */
/* The high-bandwidth memory of a Xeon Max, whose traffic is apart from that of the DDR channels. */
#ifndef XEONSIM_HBM_H
#define XEONSIM_HBM_H

#include "box.h"
#include "request.h"

#define SIM_HBM_BOXES 32

bool sim_hbm_is_present(const struct sim_box *box);
u64 sim_hbm_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event);
void sim_add_hbm_function(struct sim_request *request, const struct sim_box *box);
void sim_set_hbm(struct sim_request *request);
void sim_apply_hbm_choice(struct sim_request *request);

/* In cpu/imc.c. */
extern const struct sim_box_type sim_spr_hbm;

#endif
