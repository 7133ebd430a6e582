// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl doctor': says why pcmon does not work on this host. The checks are in doctor/. */
#include "commands.h"
#include "doctor/checks.h"

static const char help[] =
	"Usage: pcmctl doctor\n\n"
	"Checks that this host has what pcmon needs: a supported CPU, a loaded module of the same release,\n"
	"permission to read the counters, and counters that no other program is using. It says how to fix\n"
	"each problem. It loads nothing and writes no register. The exit status is 1 if there is a problem.\n\n"
	"Options:\n"
	"  -h, --help            show this help\n";

static int run(int argc, char **argv)
{
	int status = parse_options(&(struct syntax){ .help = help }, argc, argv, NULL, NULL);

	if (status)
		return status;
	return doctor_run_checks();
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say why pcmon does not work on this host, and what to do",
	.run = run,
};
