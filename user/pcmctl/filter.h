/* SPDX-License-Identifier: GPL-2.0-only */
/* Narrows a watch to some sockets and devices. */
#ifndef PCMCTL_FILTER_H
#define PCMCTL_FILTER_H

#include "cli.h"

/* Starts zeroed, which lets everything through. */
struct filter {
	uint32_t *sockets;
	size_t socket_count;
	const char **devices; /* as typed: addresses or names */
	size_t device_count;
};

int filter_add_sockets(struct filter *filter, const char *list);
void filter_add_device(struct filter *filter, const char *device);
void filter_release(struct filter *filter);

bool filter_has_socket(const struct filter *filter, uint32_t socket);
/* Whether it is counted beside the stacks, so that a device stands for its whole socket. */
bool filter_widens_for(const struct pcmon_metric *metric);
/* Gives the ids of the matching nodes, for free(); none if it lets everything through. */
int filter_resolve(const struct filter *filter, const struct pcmon_topology *topology,
		   uint32_t **nodes, size_t *count);

#endif
