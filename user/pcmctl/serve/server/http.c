// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs libmicrohttpd without threads. It passes each request to the front end's answer(), and
 * leaves the timeouts and the limit on connections to clients.c.
 */
#include <microhttpd.h>

#include "clients.h"
#include "http.h"
#include "listener.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/message.h"

/* The memory for one connection. It must hold the request's line and headers, and the reply's. */
#define CONNECTION_BYTES ((size_t)16 * 1024)
/* Room for connections that have been evicted, but that the library has not closed yet. */
#define CLOSING_CONNECTIONS 32U
/*
 * While a TLS handshake has stalled within a record, the library asks to run again without end.
 * After this many such runs since the last request, the runs are spaced out. It is enough to send
 * 16 MB at full speed, at one TLS record in a run.
 */
#define MAX_BUSY_RUNS 1000U
#define BUSY_PAUSE_NS (20 * NS_PER_MS)
#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"
#define PLAIN_TEXT "text/plain; charset=utf-8"

/* Before 0.9.71, libmicrohttpd's results are plain integers. Status 413 was renamed in 0.9.74. */
#ifdef MHD_YES
typedef int mhd_result;
#else
typedef enum MHD_Result mhd_result;
#endif
#ifndef MHD_HTTP_CONTENT_TOO_LARGE
#define MHD_HTTP_CONTENT_TOO_LARGE MHD_HTTP_PAYLOAD_TOO_LARGE
#endif
/*
 * Before 0.9.70, the library sends an early reply only to a POST or a PUT. With any other method it
 * waits for the body but never consumes it, and spins once its buffer is full.
 */
#define CAN_REFUSE_BODY (MHD_VERSION >= 0x00097000)

struct http {
	const struct server_options *options;
	struct MHD_Daemon *daemon;
	struct credentials credentials;
	struct clients clients;
	unsigned int busy_runs; /* those in a row that left work, up to MAX_BUSY_RUNS */
};

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name) ?: "";
}

static bool has_body(struct MHD_Connection *connection)
{
	const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);

	return length[strspn(length, "0")] ||
	       *header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING);
}

/* The library does not copy the reply's body, which must last until the request is over. */
static mhd_result send_reply(struct MHD_Connection *connection, const struct reply *reply)
{
	struct MHD_Response *response = MHD_create_response_from_buffer(
		reply->body->length, reply->body->data, MHD_RESPMEM_PERSISTENT);
	mhd_result result;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				reply->content_type ?: PLAIN_TEXT);
	MHD_add_response_header(response, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ACCEPT);
	if (reply->status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(connection, reply->status, response);
	MHD_destroy_response(response);
	return result;
}

/*
 * The library calls this twice for a request: once after its headers, and once when it is complete.
 * A reply to the first call makes it close the connection, so only a refusal is sent then.
 * From the first call until on_completion(), *@held has a reference to a body: an empty one, and
 * then the reply's.
 */
static mhd_result on_request(void *context, struct MHD_Connection *connection, const char *path,
			     const char *method, const char *version UNUSED,
			     const char *upload UNUSED, size_t *upload_size UNUSED, void **held)
{
	struct http *http = context;
	const struct request request = { .method = method,
					 .path = path,
					 .accept = header(connection, MHD_HTTP_HEADER_ACCEPT) };
	struct reply reply = { .status = MHD_HTTP_OK };

	http->busy_runs = 0;
	if (has_body(connection)) {
		if (!CAN_REFUSE_BODY)
			return MHD_NO;
		reply_with_message(&reply, MHD_HTTP_CONTENT_TOO_LARGE, "A request takes no body.");
	} else if (*held) {
		http->options->answer(http->options->context, &request, &reply);
	} else {
		*held = body_new("", 0);
		return MHD_YES;
	}
	if (!reply.body)
		reply.body = body_new("", 0);
	body_release(*held);
	*held = reply.body;
	return send_reply(connection, &reply);
}

static void on_completion(void *context, struct MHD_Connection *connection, void **held,
			  enum MHD_RequestTerminationCode code)
{
	struct http *http = context;

	body_release(*held);
	*held = NULL;
	if (code == MHD_REQUEST_TERMINATED_COMPLETED_OK)
		clients_renew(&http->clients, connection, monotonic_ns());
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state UNUSED,
			  enum MHD_ConnectionNotificationCode code)
{
	struct http *http = context;
	int fd;

	if (code != MHD_CONNECTION_NOTIFY_STARTED) {
		clients_remove(&http->clients, connection);
		return;
	}
	fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	clients_add(&http->clients, connection, fd,
		    MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
			    ->client_addr,
		    monotonic_ns());
}

static struct MHD_Daemon *start_daemon(struct http *http, int fd)
{
	bool secure = http->options->listen.certificate;
	struct MHD_OptionItem tls[] = {
		{ .option = MHD_OPTION_HTTPS_MEM_CERT,
		  .ptr_value = http->credentials.certificate.data },
		{ .option = MHD_OPTION_HTTPS_MEM_KEY, .ptr_value = http->credentials.key.data },
		{ .option = MHD_OPTION_HTTPS_PRIORITIES, .ptr_value = TLS_PRIORITIES },
		{ .option = MHD_OPTION_END },
	};

	/* clang-format off */
	return MHD_start_daemon(MHD_USE_EPOLL | (secure ? MHD_USE_TLS : 0), 0, NULL, NULL,
		on_request, http,
		MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, MAX_CLIENTS + CLOSING_CONNECTIONS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES,
		MHD_OPTION_STRICT_FOR_CLIENT, 1,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
		MHD_OPTION_NOTIFY_COMPLETED, on_completion, http,
		MHD_OPTION_ARRAY, secure ? tls : &tls[ARRAY_SIZE(tls) - 1],
		MHD_OPTION_END);
	/* clang-format on */
}

int http_start(const struct server_options *options, struct http **started)
{
	struct http *http = allocate(1, sizeof(*http));
	int fd, status = credentials_load(&http->credentials, &options->listen);

	*started = http;
	http->options = options;
	http->clients.timeout_ns = options->listen.timeout_ns ?: DEFAULT_TIMEOUT_NS;
	if (!status)
		status = listener_open(&options->listen, &fd);
	if (status)
		return status;
	http->daemon = start_daemon(http, fd);
	if (!http->daemon)
		return fail("cannot start libmicrohttpd %s, which needs epoll%s", MHD_get_version(),
			    options->listen.certificate ? " and TLS" : "");
	listener_announce(&options->listen, fd);
	return 0;
}

void http_stop(struct http *http)
{
	if (!http)
		return;
	if (http->daemon)
		MHD_stop_daemon(http->daemon);
	credentials_release(&http->credentials);
	free(http);
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

/* No timeout is configured in the library, so it asks for one only if it has work to do now. */
static bool has_work(const struct http *http)
{
	MHD_UNSIGNED_LONG_LONG timeout_ms;

	return MHD_get_timeout(http->daemon, &timeout_ms) == MHD_YES;
}

uint64_t http_due_ns(const struct http *http)
{
	if (!has_work(http))
		return clients_due_ns(&http->clients);
	return http->busy_runs < MAX_BUSY_RUNS ? 0 : monotonic_ns() + BUSY_PAUSE_NS;
}

void http_work(struct http *http)
{
	MHD_run(http->daemon);
	/* At its limit the library stops listening, and it needs another run to start again. */
	if (http->clients.evicted)
		MHD_run(http->daemon);
	http->clients.evicted = false;
	clients_expire(&http->clients, monotonic_ns());
	if (!has_work(http))
		http->busy_runs = 0;
	else if (http->busy_runs < MAX_BUSY_RUNS)
		http->busy_runs++;
}
