/* SPDX-License-Identifier: GPL-2.0-only */
/* Narrows a watch to some sockets and devices. */
#ifndef PCMCTL_MODEL_FILTER_H
#define PCMCTL_MODEL_FILTER_H

#include "devices.h"
#include "util/base.h"

/* Starts zeroed, which lets everything through. */
struct filter {
	uint32_t *sockets;
	size_t socket_count;
	const char **devices; /* as typed: addresses or names */
	size_t device_count;
};

/* What a name of --device stands for on one port, also after a hot-plug. */
enum choice_kind {
	CHOICE_PORT, /* whatever is plugged in there */
	CHOICE_DEVICE, /* that model at that address */
	CHOICE_DRIVER, /* any device of that driver, and the one that was found */
	CHOICE_MODEL, /* likewise, any with those words in its model's name */
};

struct device_choice {
	enum choice_kind kind;
	uint32_t port;
	const char *name; /* as typed */
	struct device device; /* the one that was found; zeroed for a port */
};

/* What a filter has matched. It holds while the module stays loaded. Starts zeroed. */
struct node_selection {
	uint32_t *nodes; /* sockets or ports; none if the filter lets everything through */
	uint32_t *sockets; /* the node of each one's socket */
	size_t count;
	struct device_choice *choices;
	size_t choice_count;
};

int filter_add_sockets(struct filter *filter, const char *list);
void filter_add_device(struct filter *filter, const char *device);
void filter_release(struct filter *filter);

bool filter_has_socket(const struct filter *filter, uint32_t socket);
/* Whether it is counted beside the stacks, so that a device stands for its whole socket. */
bool filter_widens_for(const struct pcmon_metric *metric);
/* @selection needs node_selection_release() even after a failure. The filter must outlive it. */
int filter_resolve(const struct filter *filter, const struct pcmon_topology *topology,
		   struct node_selection *selection);

bool node_selection_has_port(const struct node_selection *selection, uint32_t port);
/* Whether a device that is on that port is one that was asked for. */
bool node_selection_has(const struct node_selection *selection, uint32_t port,
			const struct device *device);
void node_selection_release(struct node_selection *selection);

#endif
