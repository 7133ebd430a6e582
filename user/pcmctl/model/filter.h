/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Limits counting to some sockets and devices. A filter holds the arguments of --socket and
 * --device. filter_resolve() turns it into a node selection, which holds the nodes that they match.
 */
#ifndef PCMCTL_MODEL_FILTER_H
#define PCMCTL_MODEL_FILTER_H

#include "devices.h"
#include "util/base.h"

/* A zeroed filter lets everything through. */
struct filter {
	uint32_t *sockets;
	size_t socket_count;
	char **devices; /* PCI addresses or names */
	size_t device_count;
	int process; /* if not 0, the cpu and raw views count the core events of this process only */
	bool by_die; /* the cpu view puts a row for each die between a socket and its CPUs */
};

/* Which devices on a port an argument of --device selects, including those plugged in later. */
enum choice_kind {
	CHOICE_PORT, /* every device on the port */
	CHOICE_DEVICE, /* only the same model at the same address */
	CHOICE_DRIVER, /* the device that was found, and any other with that driver */
	CHOICE_MODEL, /* the device that was found, and any other whose model name matches */
};

/**
 * struct device_choice - one match of an argument of --device
 * @kind: How the argument matched.
 * @port: The node id of the port on which it matched.
 * @name: The argument.
 * @device: The device that was found. It is zeroed for CHOICE_PORT.
 */
struct device_choice {
	enum choice_kind kind;
	uint32_t port;
	const char *name;
	struct device device;
};

/**
 * struct node_selection - the nodes that a filter matched; it starts zeroed
 * @nodes: The ids of the selected sockets or ports. There are none if the filter is empty.
 * @sockets: For each of @nodes, the id of its socket's node.
 * @count: The length of @nodes and of @sockets.
 * @choices: The matches of --device.
 * @choice_count: How many those are.
 *
 * The ids stay valid for as long as the module stays loaded.
 */
struct node_selection {
	uint32_t *nodes;
	uint32_t *sockets;
	size_t count;
	struct device_choice *choices;
	size_t choice_count;
};

/* Adds a list such as "0,1". Returns 0 or an exit status. */
int filter_add_sockets(struct filter *filter, const char *list);
/* Adds a list such as "eth0,gpu1". A comma before a space is part of a name, as in "Co., Ltd". */
void filter_add_device(struct filter *filter, const char *list);
void filter_release(struct filter *filter);

/* Whether --socket lets that socket through. Without --socket, all sockets pass. */
bool filter_has_socket(const struct filter *filter, uint32_t socket);
/*
 * Whether --device selects the device's whole socket for this metric. That is so for memory
 * channels and UPI links, which belong to no stack or port.
 */
bool filter_widens_for(const struct pcmon_metric *metric);
/*
 * Finds the nodes that @filter matches, and returns 0 or an exit status. Release @selection even
 * after a failure. @filter must outlive it.
 */
int filter_resolve(const struct filter *filter, const struct pcmon_topology *topology,
		   struct node_selection *selection);

/* Whether @device has @name as a kernel name (CHOICE_DEVICE), as its driver, or in its model. */
bool device_has_name(const struct device *device, enum choice_kind kind, const char *name);

bool node_selection_has_port(const struct node_selection *selection, uint32_t port);
/* Whether @device, which is on @port, is one that the user asked for. */
bool node_selection_has(const struct node_selection *selection, uint32_t port,
			const struct device *device);
void node_selection_release(struct node_selection *selection);

#endif
