// SPDX-License-Identifier: GPL-2.0-only
/* Tracks the open connections, and shuts down those that time out or must make room. */
#include <string.h>

#include "clients.h"

static struct client *find(struct clients *clients, const void *key)
{
	for (size_t i = 0; i < clients->count; i++)
		if (clients->items[i].key == key)
			return &clients->items[i];
	return NULL;
}

static bool have_same_peer(const struct client *one, const struct client *other)
{
	return memcmp(&one->peer, &other->peer, sizeof(one->peer)) == 0;
}

static void forget(struct clients *clients, struct client *client)
{
	const struct client gone = *client;

	*client = clients->items[--clients->count];
	for (size_t i = 0; i < clients->count; i++)
		clients->items[i].same_peer_count -= have_same_peer(&clients->items[i], &gone);
}

static void evict(struct clients *clients, struct client *client)
{
	/* Without this, the kernel would keep an unread reply for minutes after the close. */
	const struct linger discard = { .l_onoff = 1 };

	setsockopt(client->fd, SOL_SOCKET, SO_LINGER, &discard, sizeof(discard));
	shutdown(client->fd, SHUT_RDWR);
	forget(clients, client);
}

static void make_room(struct clients *clients)
{
	struct client *chosen = clients->items;

	for (struct client *other = chosen; other < clients->items + clients->count; other++)
		if (other->same_peer_count > chosen->same_peer_count ||
		    (other->same_peer_count == chosen->same_peer_count &&
		     other->deadline_ns < chosen->deadline_ns))
			chosen = other;
	evict(clients, chosen);
	clients->evicted = true;
}

void clients_add(struct clients *clients, const void *key, int fd, const struct sockaddr *peer,
		 uint64_t now_ns)
{
	struct client client = { .key = key,
				 .fd = fd,
				 .deadline_ns = now_ns + clients->timeout_ns };

	if (peer->sa_family == AF_INET6)
		client.peer = ((const struct sockaddr_in6 *)peer)->sin6_addr;
	else
		client.peer.s6_addr32[0] = ((const struct sockaddr_in *)peer)->sin_addr.s_addr;
	if (clients->count == MAX_CLIENTS)
		make_room(clients);
	for (size_t i = 0; i < clients->count; i++) {
		if (have_same_peer(&clients->items[i], &client)) {
			clients->items[i].same_peer_count++;
			client.same_peer_count++;
		}
	}
	clients->items[clients->count++] = client;
}

void clients_renew(struct clients *clients, const void *key, uint64_t now_ns)
{
	struct client *client = find(clients, key);

	if (client)
		client->deadline_ns = now_ns + clients->timeout_ns;
}

void clients_remove(struct clients *clients, const void *key)
{
	struct client *client = find(clients, key);

	if (client)
		forget(clients, client);
}

void clients_expire(struct clients *clients, uint64_t now_ns)
{
	for (size_t i = clients->count; i--;)
		if (clients->items[i].deadline_ns <= now_ns)
			evict(clients, &clients->items[i]);
}

uint64_t clients_due_ns(const struct clients *clients)
{
	uint64_t due_ns = UINT64_MAX;

	for (size_t i = 0; i < clients->count; i++)
		if (clients->items[i].deadline_ns < due_ns)
			due_ns = clients->items[i].deadline_ns;
	return due_ns;
}
