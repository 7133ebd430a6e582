// SPDX-License-Identifier: GPL-2.0-only
/* Opens the listening socket, and loads and checks the TLS certificate and key. */
#include <arpa/inet.h>
#include <errno.h>
#include <gnutls/gnutls.h>
#include <gnutls/x509.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#include "listener.h"
#include "util/files.h"
#include "util/message.h"

#define LOOPBACK "127.0.0.1"
#define MAX_PEM_BYTES ((size_t)1024 * 1024)

static int read_pem(struct text *text, const char *what, const char *path)
{
	int error = text_read_file(text, path, MAX_PEM_BYTES);

	if (!error && text->length > MAX_PEM_BYTES)
		error = EFBIG;
	return error ? fail("cannot read the %s '%s': %s", what, path, strerror(error)) : 0;
}

static gnutls_datum_t datum_of(const struct text *text)
{
	return (gnutls_datum_t){ (unsigned char *)text->data, strlen(text->data) };
}

static int check_certificate(const gnutls_datum_t *pem, const char *path)
{
	gnutls_x509_crt_t certificate;
	int error = gnutls_x509_crt_init(&certificate);

	if (!error) {
		error = gnutls_x509_crt_import(certificate, pem, GNUTLS_X509_FMT_PEM);
		gnutls_x509_crt_deinit(certificate);
	}
	return error ? fail("'%s' is not a certificate in PEM form: %s", path,
			    gnutls_strerror(error)) :
		       0;
}

static int check_pair(const struct credentials *credentials, const struct listen_options *options)
{
	const gnutls_datum_t certificate = datum_of(&credentials->certificate);
	const gnutls_datum_t key = datum_of(&credentials->key);
	gnutls_certificate_credentials_t trial;
	int error;

	if (check_certificate(&certificate, options->certificate))
		return EXIT_FAILURE;
	error = gnutls_certificate_allocate_credentials(&trial);
	if (!error) {
		error = gnutls_certificate_set_x509_key_mem(trial, &certificate, &key,
							    GNUTLS_X509_FMT_PEM);
		gnutls_certificate_free_credentials(trial);
	}
	if (error == GNUTLS_E_CERTIFICATE_KEY_MISMATCH)
		return fail("the key '%s' does not belong to the certificate '%s'", options->key,
			    options->certificate);
	if (error < 0)
		return fail("'%s' is not a private key in PEM form without a passphrase: %s",
			    options->key, gnutls_strerror(error));
	return 0;
}

int credentials_load(struct credentials *credentials, const struct listen_options *options)
{
	int status;

	if (!options->certificate && !options->key)
		return 0;
	if (!options->certificate || !options->key)
		return fail_usage("HTTPS needs both a certificate and its key");
	status = read_pem(&credentials->certificate, "certificate", options->certificate);
	if (!status)
		status = read_pem(&credentials->key, "key", options->key);
	if (status)
		return status;
	return check_pair(credentials, options);
}

void credentials_release(struct credentials *credentials)
{
	text_free(&credentials->certificate);
	text_free(&credentials->key);
}

/* Returns a listening socket, or -1 with errno set. */
static int listen_at(const struct addrinfo *local)
{
	int fd = socket(local->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), error;
	const int on = 1, off = 0;

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (local->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
	if (!bind(fd, local->ai_addr, local->ai_addrlen) && !listen(fd, SOMAXCONN))
		return fd;
	error = errno;
	close(fd);
	errno = error;
	return -1;
}

int listener_open(const struct listen_options *options, int *fd)
{
	const struct addrinfo numeric = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
					  .ai_socktype = SOCK_STREAM };
	const char *address = options->address ?: LOOPBACK;
	struct addrinfo *local;
	char port[16];
	int status = 0;

	snprintf(port, sizeof(port), "%u", options->port);
	/* getaddrinfo() alone would accept a bare number, or 127.1, as an IPv4 address. */
	if ((!strchr(address, ':') && inet_pton(AF_INET, address, &(struct in_addr){ 0 }) != 1) ||
	    getaddrinfo(address, port, &numeric, &local))
		return fail_usage("'%s' is not an IPv4 or IPv6 address, such as 0.0.0.0 or ::1",
				  address);
	*fd = listen_at(local);
	if (*fd < 0)
		status = fail("cannot listen on port %s of %s: %s", port, address, strerror(errno));
	freeaddrinfo(local);
	return status;
}

void listener_announce(const struct listen_options *options, int fd)
{
	struct sockaddr_storage local = { 0 };
	socklen_t length = sizeof(local);
	char address[NI_MAXHOST], port[NI_MAXSERV];

	if (getsockname(fd, (struct sockaddr *)&local, &length) ||
	    getnameinfo((struct sockaddr *)&local, length, address, sizeof(address), port,
			sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV))
		return;
	note(local.ss_family == AF_INET6 ? "listening on %s://[%s]:%s/" :
					   "listening on %s://%s:%s/",
	     options->certificate ? "https" : "http", address, port);
}
