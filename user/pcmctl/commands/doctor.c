// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "doctor/checks.h"

static const char help[] =
	"Usage: pcmctl doctor\n\n"
	"Checks what pcmon needs of this host, and says what to do about each problem. It loads\n"
	"nothing and writes no register. The exit status is 1 if there is a problem.\n\n"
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
