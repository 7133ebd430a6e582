/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The listening socket and the TLS certificate. libmicrohttpd could set up both, but it would not
 * say what had failed.
 */
#ifndef PCMCTL_SERVE_SERVER_LISTENER_H
#define PCMCTL_SERVE_SERVER_LISTENER_H

#include "util/text.h"

#define DEFAULT_PORT 9738
#define DEFAULT_TIMEOUT_NS (8 * NS_PER_S)

/**
 * struct listen_options - where and how to listen
 * @address: A numeric address, or NULL for 127.0.0.1. "::" accepts IPv4 too.
 * @port: The port, or 0 for any free one.
 * @certificate: The path of a PEM certificate for HTTPS, or NULL for HTTP.
 * @key: The path of the certificate's private key, or NULL for HTTP.
 * @timeout_ns: The time allowed for each request and its reply, or 0 for the default.
 */
struct listen_options {
	const char *address;
	unsigned int port;
	const char *certificate, *key;
	uint64_t timeout_ns;
};

/* The contents of the two PEM files. The struct starts zeroed, and stays so without HTTPS. */
struct credentials {
	struct text certificate, key;
};

/*
 * Reads the files, and checks that the key belongs to the certificate. Returns an exit status. Call
 * credentials_release() even if this fails.
 */
int credentials_load(struct credentials *credentials, const struct listen_options *options);
void credentials_release(struct credentials *credentials);

/* Sets @fd to a non-blocking socket that is listening. Returns an exit status. */
int listener_open(const struct listen_options *options, int *fd);

/* Prints the server's URL on stderr, with the port that was really bound. */
void listener_announce(const struct listen_options *options, int fd);

#endif
