/* SPDX-License-Identifier: GPL-2.0-only */
/* The CXL ports, whose traffic is apart from that of the DDR channels and the IIO stacks. */
#ifndef XEONSIM_CXL_H
#define XEONSIM_CXL_H

#include "box.h"
#include "request.h"

#define SIM_CXL_PORTS 2 /* a socket */

enum sim_cxl_flow {
	SIM_CXL_MEMORY_READ,
	SIM_CXL_MEMORY_WRITE,
	SIM_CXL_CACHE_TO_HOST,
	SIM_CXL_CACHE_TO_DEVICE,
	SIM_CXL_FLOWS
};

/* A request as which some reads of CXL memory show at the cache slices. */
struct sim_cxl_request {
	u8 umask;
	u32 extension; /* of the umask */
	u8 weight; /* its share of the reads, against the other requests' */
};

bool sim_cxl_is_present(const struct sim_box *box);
sim_total_fn sim_cxl_seen;
/* The socket's reads that a cache slice's @control selects. The caller holds the socket's lock. */
u64 sim_cxl_requests(const struct sim_socket *socket, u64 control);
void sim_set_cxl(struct sim_request *request);
void sim_apply_cxl_choice(struct sim_request *request);

/* In cpu/cxl_boxes.c. Each list of requests ends with an empty entry. */
extern const struct sim_box_type sim_spr_cxlcm, sim_spr_cxldp, sim_gnr_cxlcm, sim_gnr_cxldp;
extern const struct sim_cxl_request sim_spr_cxl_requests[], sim_emr_cxl_requests[];

#endif
