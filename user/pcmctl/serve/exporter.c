// SPDX-License-Identifier: GPL-2.0-only
#include "server.h"

int exporter_run(int argc UNUSED, char **argv UNUSED)
{
	return fail("this build has no exporter");
}
