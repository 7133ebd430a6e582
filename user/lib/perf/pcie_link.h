/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the speed, the width and the Max Payload Size of PCIe links, without waking a device. */
#ifndef PCMON_PERF_PCIE_LINK_H
#define PCMON_PERF_PCIE_LINK_H

#include "functions.h"

/* The files of the port at a link's upper end, which are kept open while the link is watched. */
struct perf_link_files {
	int status, speed, width;
};

/* Whether the function is at the lower end of a real link. */
bool perf_is_lower_end(const struct perf_function *function);
/* What the function's end of a link supports. It is unknown until the function has been awake. */
struct perf_link_mode perf_link_maximum(struct perf_function *function);

/* The remaining calls take the function at the link's lower end. */

void perf_link_open(struct perf_link_files *files, const struct perf_function *function);
void perf_link_close(struct perf_link_files *files);
/* Reads how the link has trained. Returns false if it is switched off or cannot be read. */
bool perf_link_trained(const struct perf_link_files *files, const struct perf_function *function,
		       struct perf_link_mode *trained);
/*
 * Reads the Max Payload Size, which needs CAP_SYS_ADMIN. Without that, this gives the usual size
 * and returns false.
 */
bool perf_link_payload(const struct perf_function *function, uint32_t *payload);

#endif
