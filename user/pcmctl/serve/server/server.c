// SPDX-License-Identifier: GPL-2.0-only
/* The server's event loop, which waits for signals, samples and HTTP connections. */
#include <errno.h>
#include <poll.h>

#include "http.h"
#include "reconnect.h"
#include "server.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/process.h"

#define LONGEST_WAIT_MS 60000

static int milliseconds_until(uint64_t due_ns)
{
	uint64_t now_ns = monotonic_ns();

	if (due_ns <= now_ns)
		return 0;
	if (due_ns - now_ns >= LONGEST_WAIT_MS * NS_PER_MS)
		return LONGEST_WAIT_MS;
	return (int)((due_ns - now_ns + NS_PER_MS - 1) / NS_PER_MS);
}

static int loop(struct http *http, struct reconnect *reconnect, int signal_fd)
{
	int status = 0;

	while (!status && !signals_want_stop()) {
		struct pollfd waits[] = { { .fd = signal_fd, .events = POLLIN },
					  { .fd = reconnect_fd(reconnect), .events = POLLIN },
					  { .fd = http_fd(http), .events = POLLIN } };
		uint64_t http_ns = http_due_ns(http), reconnect_ns = reconnect_due_ns(reconnect);
		int timeout_ms =
			milliseconds_until(http_ns < reconnect_ns ? http_ns : reconnect_ns);

		if (poll(waits, ARRAY_SIZE(waits), timeout_ms) < 0 && errno != EINTR)
			return fail("cannot wait for requests: %s", strerror(errno));
		if (waits[0].revents)
			signals_acknowledge();
		/* Read the session first, so that no request is answered from a stale sample. */
		if (waits[1].revents || monotonic_ns() >= reconnect_ns)
			status = reconnect_work(reconnect);
		if (!status)
			http_work(http);
	}
	return signals_want_stop() ? 0 : status;
}

int server_run(const struct server_options *options)
{
	struct http *http = NULL;
	struct reconnect reconnect;
	int signal_fd, status = reconnect_init(&reconnect, options);

	if (!status)
		status = signals_catch(&signal_fd);
	if (!status)
		status = http_start(options, &http);
	if (!status && options->listening)
		status = options->listening(options->context);
	if (!status)
		status = loop(http, &reconnect, signal_fd);
	http_stop(http);
	reconnect_release(&reconnect);
	return status;
}
