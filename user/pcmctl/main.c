// SPDX-License-Identifier: GPL-2.0-only
/*
 * The entry point of pcmctl. It runs the subcommand that the first argument names or, if pcmctl was
 * started through a link such as pcm-iio, the emulation of that program of Intel PCM.
 *
 * To add a subcommand, write a file in commands/, declare it in commands.h, and list it below.
 */
#include <stdio.h>
#include <string.h>

#include "commands/commands.h"
#include "commands/compat.h"
#include "util/message.h"
#include "util/program.h"

static const struct command *const commands[] = {
	&watch_command,	 &diagnose_command, &top_command,      &raw_command,
	&record_command, &report_command,   &diff_command,     &regions_command,
	&serve_command,	 &compat_command,   &topology_command, &list_command,
	&status_command, &doctor_command,   &selftest_command, &reset_command,
};

static void print_help(void)
{
	puts("Usage: pcmctl COMMAND [OPTIONS]\n\n"
	     "Shows what a Xeon's uncore counters see, through the pcmon module or through perf.\n\n"
	     "Commands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
	puts("\nOptions:\n"
	     "  -h, --help     show this help; each command has its own\n"
	     "  -V, --version  show the version\n\n"
	     "Start with 'sudo pcmctl watch pcie'. Directions are seen from the host: a device starts\n"
	     "inbound transfers, so a disk read is an inbound write.");
}

static int dispatch(int argc, char **argv)
{
	if (argc < 1)
		return fail_usage("name a command, as in 'pcmctl watch pcie'");
	if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
		print_help();
		return EXIT_SUCCESS;
	}
	if (strcmp(argv[0], "--version") == 0 || strcmp(argv[0], "-V") == 0) {
		puts("pcmctl " PCMON_VERSION);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[0], commands[i]->name) == 0) {
			set_usage_name(commands[i]->name, NULL);
			return commands[i]->run(argc, argv);
		}
	}
	return fail_usage("unknown %s '%s'", argv[0][0] == '-' ? "option" : "command", argv[0]);
}

static int run(int argc, char **argv)
{
	const char *name = argc ? basename(argv[0]) : "";

	return compat_has_program(name) ? compat_run_program(name, argv + 1) :
					  dispatch(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	return run_program(run, argc, argv);
}
