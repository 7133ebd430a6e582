/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Limits the HTTP connections, so that slow or numerous clients cannot block a scrape. Each
 * connection has a deadline that only a finished reply extends, so sending bytes slowly gains no
 * time. A new connection is always accepted, and if the table is full an old one is evicted.
 */
#ifndef PCMCTL_SERVE_SERVER_CLIENTS_H
#define PCMCTL_SERVE_SERVER_CLIENTS_H

#include <netinet/in.h>

#include "util/base.h"

#define MAX_CLIENTS 128U

/**
 * struct client - one connection
 * @key: The caller's handle for it.
 * @fd: Its socket.
 * @peer: The client's address. An IPv4 address is kept in the first four bytes.
 * @same_peer_count: The number of other connections from that address.
 * @deadline_ns: When it will be evicted, unless it is renewed.
 */
struct client {
	const void *key;
	int fd;
	struct in6_addr peer;
	unsigned int same_peer_count;
	uint64_t deadline_ns;
};

/**
 * struct clients - the table of connections
 * @timeout_ns: The time allowed for each request and its reply.
 * @evicted: A connection was evicted to make room. The caller clears this.
 * @items: The connections.
 * @count: The number of @items in use.
 *
 * Set @timeout_ns, and zero the rest. An evicted connection is shut down, and its owner closes it.
 */
struct clients {
	uint64_t timeout_ns;
	bool evicted;
	struct client items[MAX_CLIENTS];
	size_t count;
};

/*
 * Adds a connection. If the table is full, it first evicts the connection with the earliest
 * deadline among those of the address that has the most.
 */
void clients_add(struct clients *clients, const void *key, int fd, const struct sockaddr *peer,
		 uint64_t now_ns);

/* Restarts a connection's timeout. It ignores a connection that has been evicted. */
void clients_renew(struct clients *clients, const void *key, uint64_t now_ns);

/* Forgets a connection that has closed. It ignores one that has been evicted. */
void clients_remove(struct clients *clients, const void *key);

/* Evicts the connections whose deadline has passed. */
void clients_expire(struct clients *clients, uint64_t now_ns);

/* Returns the earliest deadline, or UINT64_MAX if there is no connection. */
uint64_t clients_due_ns(const struct clients *clients);

#endif
