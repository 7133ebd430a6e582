/* SPDX-License-Identifier: GPL-2.0-only */
/* The socket and the certificate. libmicrohttpd could see to both, but would not say what failed. */
#ifndef PCMCTL_SERVE_SERVER_LISTENER_H
#define PCMCTL_SERVE_SERVER_LISTENER_H

#include "util/text.h"

#define DEFAULT_PORT 9738
#define DEFAULT_TIMEOUT_NS (8 * NS_PER_S)

struct listen_options {
	const char *address; /* numeric; NULL for 127.0.0.1. "::" takes IPv4 too */
	unsigned int port; /* 0 for any that is free */
	const char *certificate, *key; /* PEM files for HTTPS, or both NULL */
	uint64_t timeout_ns; /* for each request and its reply; 0 for the default */
};

/* PEM, as C strings. It starts zeroed, and stays so without HTTPS. */
struct credentials {
	struct text certificate, key;
};

/* Reads the files, and checks that they belong together. Release it even if that fails. */
int credentials_load(struct credentials *credentials, const struct listen_options *options);
void credentials_release(struct credentials *credentials);

int listener_open(const struct listen_options *options, int *fd);
/* Notes the URL, with the port that it got. */
void listener_announce(const struct listen_options *options, int fd);

#endif
