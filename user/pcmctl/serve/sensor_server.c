// SPDX-License-Identifier: GPL-2.0-only
#include "server.h"

int sensor_server_run(int argc UNUSED, char **argv)
{
	return fail("this build cannot stand in for %s; use 'pcmctl serve'", argv[0]);
}
