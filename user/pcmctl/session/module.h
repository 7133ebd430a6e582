/* SPDX-License-Identifier: GPL-2.0-only */
/* Connects to the module, and explains to the user why that failed. */
#ifndef PCMCTL_SESSION_MODULE_H
#define PCMCTL_SESSION_MODULE_H

#include "util/text.h"

/* Prints the message for a negative result of libpcmon, with a hint. Returns EXIT_FAILURE. */
int fail_library(int error);

/* Why the module cannot measure a machine, and what to do. */
struct module_error {
	char cause[256];
	const char *hint;
};
/* Returns true, and fills @module_error, if the module cannot measure this machine. */
bool find_module_error(const struct pcmon_info *info, struct module_error *module_error);
/* The same without any driver. It finds only a hypervisor, or a CPU that is not Intel's. */
bool guess_module_error(struct module_error *module_error);

/* Whether another program is using a counter of the box, or has frozen the box. */
static inline bool box_is_taken(const struct pcmon_box *box)
{
	return box->foreign || box->reason == PCMON_REASON_FROZEN;
}

/*
 * Connects, and fails if the module cannot measure this machine. Returns 0 or an exit status. The
 * caller frees @connection and @info even after a failure.
 */
int connect_module(struct pcmon **connection, struct pcmon_info **info);
/* Says, once in a process, what the figures of a backend other than the module cannot show. */
void note_backend(const struct pcmon_info *info);
/* Whether the topology has a stack or a port with any of these flags, other than an empty port. */
bool topology_has_flags(const struct pcmon_topology *topology, uint32_t flags);
/*
 * Has the module measure the map of @node's socket, or of all for node 0, and replaces @topology if
 * that has made it stale. A module that is too old to measure is no error. Returns 0 or a negative
 * result of libpcmon.
 */
int measure_map(struct pcmon *connection, uint32_t node, struct pcmon_topology **topology);
/* Fetches the topology, after measuring any guesses in it if the user may. Returns the same. */
int get_best_topology(struct pcmon *connection, struct pcmon_topology **topology);
/* Connects just to fetch the module's list of metrics. Free @catalogue with pcmon_list_free(). */
int fetch_catalogue(struct pcmon_metric ***catalogue);

#endif
