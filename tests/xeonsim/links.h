/* SPDX-License-Identifier: GPL-2.0-only */
/* The links between sockets. Each end has traffic of its own, kept in QPI flits or UPI slots. */
#ifndef XEONSIM_LINKS_H
#define XEONSIM_LINKS_H

#include "box.h"
#include "request.h"

#define SIM_MAX_LINKS 6

enum sim_link_flow {
	SIM_DATA_IN,
	SIM_DATA_OUT,
	SIM_NON_DATA_OUT,
	SIM_LINK_FLOWS,
	/* These are not traffic, but shares of the link's clock. */
	SIM_AWAKE_CYCLES,
	SIM_ASLEEP_CYCLES
};

/* So many counts stand for so many bytes. */
struct sim_link_unit {
	u8 counts, bytes;
};

struct sim_socket_link {
	u32 megatransfers; /* a second */
	struct sim_link_unit payload, wire; /* of data alone, and of data and the rest together */
	/* Where the link's device tells the speed. */
	u8 speed_function;
	u16 speed_offset; /* 0: nowhere */
	u32 speed_value;
};

u64 sim_link_seen(const struct sim_box *box, const struct sim_counter *counter,
		  const struct sim_event *event);
void sim_set_link(struct sim_request *request);
void sim_set_link_state(struct sim_request *request);
void sim_list_links(struct sim_request *request);

/* Brings the registers that tell each link's state and speed up to date. */
void sim_describe_links(struct sim_request *request);

static inline bool sim_link_is_trained(const struct sim_box *box)
{
	return box->link_state == SIM_LINK_UP || box->link_state == SIM_LINK_ASLEEP;
}

/* In cpu/qpi_upi.c. */
extern const struct sim_box_type sim_snb_qpi, sim_ivb_qpi, sim_hsx_qpi, sim_bdx_qpi;
extern const struct sim_box_type sim_skx_upi, sim_icx_upi, sim_spr_upi, sim_emr_upi;
extern const struct sim_box_type sim_gnr_upi, sim_srf_upi;

#endif
