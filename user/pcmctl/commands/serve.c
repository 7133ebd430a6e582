// SPDX-License-Identifier: GPL-2.0-only
/* Hands over to pcmctl-serve, so that no other subcommand loads the HTTP and TLS libraries. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "serve.h"
#include "serve/front_ends.h"
#include "util/memory.h"
#include "util/message.h"

/* From the directory of pcmctl. An installed one is compiled for its own directories. */
#ifndef SERVER_DIRECTORY
#define SERVER_DIRECTORY "../libexec/pcmon"
#endif

int exec_server(const char *front_end, char **argv)
{
	char self[PATH_MAX], **arguments;
	ssize_t length = readlink("/proc/self/exe", self, sizeof(self) - 1);
	size_t count = 0;
	int status;

	if (length < 0)
		return fail("cannot find pcmctl-serve without /proc/self/exe: %s", strerror(errno));
	self[length] = '\0';
	while (argv[count])
		count++;
	arguments = allocate(count + 3, sizeof(*arguments));
	arguments[0] = format_string("%.*s" SERVER_DIRECTORY "/pcmctl-serve",
				     (int)(basename(self) - self), self);
	arguments[1] = (char *)front_end;
	memcpy(arguments + 2, argv, count * sizeof(*argv));
	execv(arguments[0], arguments);
	status = fail("cannot run %s, which is installed with pcmctl: %s", arguments[0],
		      strerror(errno));
	free(arguments[0]);
	free(arguments);
	return status;
}

static int run(int argc UNUSED, char **argv)
{
	return exec_server(argv[0], argv + 1);
}

const struct command serve_command = {
	.name = EXPORTER_COMMAND,
	.summary = "export metrics to Prometheus over HTTP or HTTPS",
	.run = run,
};
