// SPDX-License-Identifier: GPL-2.0-only
/*
 * pcmctl-serve, the program that pcmctl executes to serve HTTP. It is separate so that only it
 * loads libmicrohttpd and GnuTLS.
 *
 * server/ has the event loop, the sockets and the session. A front end decides what the replies
 * are: exporter/ is 'pcmctl serve', and sensor/ is the emulation of PCM's pcm-sensor-server.
 */

#include <string.h>

#include "front_ends.h"
#include "serve/exporter/exporter.h"
#include "serve/sensor/sensor_server.h"
#include "util/message.h"
#include "util/options.h"
#include "util/program.h"

static int run(int argc, char **argv)
{
	if (argc > 2 && strcmp(argv[1], BACKEND_FIRST) == 0) {
		if (take_backend(argv[2]))
			return EXIT_USAGE;
		argc -= 2;
		argv += 2;
	}
	if (argc > 1 && strcmp(argv[1], EXPORTER_COMMAND) == 0) {
		set_usage_name(argv[1], NULL);
		return exporter_run(argc - 1, argv + 1);
	}
	if (argc > 1 && strcmp(argv[1], SENSOR_SERVER) == 0) {
		set_usage_name("compat", argv[1]);
		return sensor_server_run(argc - 1, argv + 1);
	}
	return fail_usage("run this through 'pcmctl serve'");
}

int main(int argc, char **argv)
{
	return run_program(run, argc, argv);
}
