/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Decides which connections stay. Each has a deadline that only a finished reply moves, so that a
 * trickle of bytes buys no time; and a newcomer always gets in, so that a crowd keeps nobody out.
 */
#ifndef PCMCTL_SERVE_SERVER_CLIENTS_H
#define PCMCTL_SERVE_SERVER_CLIENTS_H

#include <netinet/in.h>

#include "util/base.h"

#define MAX_CLIENTS 128U

struct client {
	const void *key;
	int fd;
	struct in6_addr peer; /* an IPv4 address is its first four bytes */
	unsigned int siblings; /* other connections from that address */
	uint64_t deadline_ns;
};

/* Set the timeout and zero the rest. A connection that must go is shut down, but not closed. */
struct clients {
	uint64_t timeout_ns;
	bool turned_out; /* set when one has had to make room */
	struct client items[MAX_CLIENTS];
	size_t count;
};

/* If it is full, the address with the most connections loses the one that has waited longest. */
void clients_add(struct clients *clients, const void *key, int fd, const struct sockaddr *peer,
		 uint64_t now_ns);
/* These two ignore a connection that has been shut down. */
void clients_renew(struct clients *clients, const void *key, uint64_t now_ns);
void clients_remove(struct clients *clients, const void *key);
void clients_expire(struct clients *clients, uint64_t now_ns);
/* The earliest deadline, or UINT64_MAX. */
uint64_t clients_due_ns(const struct clients *clients);

#endif
