// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the emulation of pcm-sensor-server. The input's lines are a request's method, path and
 * Accept header, and the server already has some samples.
 */
#include "fuzz.h"
#include "serve/sensor/history.h"
#include "serve/sensor/site.h"
#include "serve/server/reply.h"
#include "serve/server/request.h"

#define SAMPLES 5 /* This is fewer than a request may ask for. */

static void take_samples(struct sensor_site *site)
{
	static const struct field field = { .name = "memory_read" };
	struct frame frame = { .fields = &field, .field_count = 1 };
	struct row *system = frame_add_row(&frame, NULL, "system", "system");
	struct row *socket = frame_add_row(&frame, system, "socket", "socket 0");

	socket->socket = 0;
	cell_enable(system->cells);
	cell_enable(socket->cells);
	for (int i = 0; i < SAMPLES; i++) {
		frame.start_ns = frame.end_ns;
		frame.end_ns += NS_PER_S;
		sensor_site_take(site, NULL, &frame);
	}
	frame_clear(&frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *input = input_string(data, size), *rest = input;
	struct request request = { .method = strsep(&rest, "\n") };
	struct reply reply = { .status = 200 };
	struct sensor_site site = { 0 };

	request.path = strsep(&rest, "\n") ?: "";
	request.accept = rest ?: "";
	take_samples(&site);
	sensor_site_answer(&site, &request, &reply);
	require(reply.body && reply.body->length);
	prefers_json(request.accept);
	body_release(reply.body);
	sensor_site_release(&site);
	free(input);
	return 0;
}
