/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The dies of the uncore, which have separate clocks from Granite Rapids on. Linux's driver
 * intel_uncore_frequency_tpmi lists them. Those of I/O have no CPU, so struct cpu lacks them.
 */
#ifndef PCMCTL_HOST_UNCORE_DIES_H
#define PCMCTL_HOST_UNCORE_DIES_H

#include "cpus.h"

#define MAX_UNCORE_DIES 8 /* of one socket */

/**
 * struct uncore_die - one die
 * @directory: Its folder in sysfs.
 * @socket: The physical id of its socket, or -1. Only root may read that.
 * @position: Its number within its socket.
 * @agents: What it holds, as the words "core", "cache", "memory" and "io". Older kernels do not
 *	say, so it may be empty.
 */
struct uncore_die {
	char *directory;
	int socket;
	unsigned int position;
	char agents[32];
};

struct uncore_dies {
	struct uncore_die *items;
	size_t count;
	unsigned int per_socket; /* the most that a socket has, up to MAX_UNCORE_DIES */
};

/* Finds the dies, or none if the driver is not loaded. @devices is SYSFS_DEVICES. */
void uncore_dies_find(struct uncore_dies *dies, const char *devices);
void uncore_dies_release(struct uncore_dies *dies);
/* Returns the present clock of one die in GHz, or NaN if it cannot be read. */
double uncore_die_gigahertz(const struct uncore_dies *dies, unsigned int socket,
			    unsigned int position);
/* Returns the agents of the dies at that position. */
const char *uncore_die_agents(const struct uncore_dies *dies, unsigned int position);

#endif
