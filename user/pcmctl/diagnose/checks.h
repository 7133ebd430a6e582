/* SPDX-License-Identifier: GPL-2.0-only */
/* The checks that the rules of rules.c make. Each fills in a verdict, or leaves it zeroed. */
#ifndef PCMCTL_DIAGNOSE_CHECKS_H
#define PCMCTL_DIAGNOSE_CHECKS_H

#include "verdict.h"

typedef void function_check(const struct observation *observation,
			    const struct seen_function *function, struct verdict *verdict);
typedef void place_check(const struct observation *observation, const struct place *place,
			 struct verdict *verdict);

/* link_health.c */
function_check check_width, check_speed, check_errors;
/* link_load.c */
function_check check_own_link_full, check_uplink_full, check_link_bursts;
/* settings.c */
function_check check_payload, check_read_request, check_peer_path;
/* network.c */
function_check check_line_rate_bursts, check_drops;
/* memory_path.c */
place_check check_iommu, check_ddio, check_remote_dma, check_memory;

/* Whether the endpoint is a NIC that lost packets since the previous snapshot. */
bool is_dropping(const struct observation *observation, const struct seen_function *endpoint);
/*
 * Call this if no bursts were found at the endpoint. If it drops packets, and the peaks are too coarse
 * to rule bursts out as the cause, this leaves the subject unchecked.
 */
void doubt_coarse_peaks(const struct observation *observation, const struct seen_function *endpoint,
			struct verdict *verdict);

#endif
