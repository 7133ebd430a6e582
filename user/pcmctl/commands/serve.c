// SPDX-License-Identifier: GPL-2.0-only
/*
 * 'pcmctl serve': executes pcmctl-serve (serve/main.c), which parses the options. The server is a
 * separate program so that no other subcommand has to load the HTTP and TLS libraries.
 */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "serve.h"
#include "serve/front_ends.h"
#include "util/memory.h"
#include "util/message.h"

/*
 * Where pcmctl-serve is, relative to the directory of pcmctl. This value suits the build tree;
 * 'make install' compiles the file again with the installed path.
 */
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
