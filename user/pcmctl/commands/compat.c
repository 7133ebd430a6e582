// SPDX-License-Identifier: GPL-2.0-only
/*
 * 'pcmctl compat': finds one of the emulated PCM programs by name, and runs it. The programs are in
 * compat/, except for pcm-sensor-server, which is in serve/sensor/.
 */
#include <stdio.h>

#include "commands.h"
#include "compat.h"
#include "compat/options.h"
#include "compat/program.h"
#include "compat/run.h"
#include "serve.h"
#include "serve/front_ends.h"
#include "util/message.h"
#include "util/options.h"

#define NO_REGISTERS "pcmon gives no access to arbitrary registers, by design"

/* COMPAT_PROGRAMS in user.mk must list the same names, since it makes their symlinks. */
static const struct pcm_program *const programs[] = {
	&pcm_core_program,   &pcm_pcie_program, &pcm_iio_program,
	&pcm_memory_program, &pcm_raw_program,
};

/* PCM's other programs, and what does their job. */
static const struct other_program {
	const char *name, *advice;
} other_programs[] = {
	{ "pcm-accel", "'pcmctl watch pcie --split' shows the accelerators' bytes" },
	{ "pcm-bw-histogram", "'pcmctl record memory' keeps each sample of the bandwidth" },
	{ "pcm-client", "programs read the counters through libpcmon" },
	{ "pcm-daemon", "programs read the counters through libpcmon" },
	{ "pcm-core", "'pcmctl raw -e EVENT' counts the cores' events" },
	{ "pcm-latency", "'pcmctl watch latency' shows the latency of memory and of devices" },
	{ "pcm-lspci", "'pcmctl topology' lists the stacks and their devices" },
	{ "pcm-numa",
	  "'pcmctl watch numa' shows devices' local and remote DMA, and 'pcmctl raw' counts the cores' events" },
	{ "pcm-power", "'pcmctl watch power,cpu' shows energy, idle states and frequencies" },
	{ "pcm-sensor", "'pcmctl serve' exports the counters" },
	{ "pcm-tsx", "'pcmctl raw -e RTM_RETIRED.START,RTM_RETIRED.ABORTED' counts transactions" },
	{ "pcm-mmio", NO_REGISTERS },
	{ "pcm-msr", NO_REGISTERS "; msr-tools has rdmsr" },
	{ "pcm-pcicfg", NO_REGISTERS "; pciutils has setpci" },
	{ "pcm-tpmi", NO_REGISTERS },
};

/* The names in PCM's early releases end in ".x", and many scripts still use those. */
static bool names(const char *given, const char *program)
{
	size_t length = strlen(program);

	return strncmp(given, program, length) == 0 &&
	       (!given[length] || strcmp(given + length, ".x") == 0);
}

static int refuse_program(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(other_programs); i++)
		if (names(name, other_programs[i].name))
			return fail_usage("'%s' is not emulated: %s", name,
					  other_programs[i].advice);
	return fail_usage("unknown program '%s'", name);
}

static const struct pcm_program *find_program(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		if (names(name, programs[i]->name))
			return programs[i];
	return NULL;
}

bool compat_has_program(const char *name)
{
	return find_program(name) || names(name, SENSOR_SERVER);
}

static void print_help(void)
{
	puts("Usage: pcmctl compat [--backend NAME] PROGRAM [ARGUMENTS]\n\n"
	     "Emulates one of Intel PCM's programs, for scripts that were written for it: the flags and the\n"
	     "output format are PCM's. A symlink to pcmctl that has the program's name does the same.\n"
	     "\nOptions:\n" BACKEND_OPTION_HELP "\nPrograms, each with its own --help:");
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		printf("  %-19s%s\n", programs[i]->name, programs[i]->summary);
	printf("  %-19s%s\n", SENSOR_SERVER, "counters over HTTP, as JSON or for Prometheus");
}

static int parse_and_execute(const struct pcm_program *program, char **argv)
{
	struct pcm_run run;
	int status;

	set_usage_name("compat", program->name);
	status = pcm_parse(&run, program, argv);
	if (!status && (run.flags & PCM_HELP))
		printf("Usage: pcmctl compat %s [SECONDS] [OPTIONS]%s\n\nShows %s.\n\n%s%s",
		       program->name, program->takes_command ? " [-- COMMAND...]" : "",
		       program->summary, pcm_common_help, program->help);
	else if (!status && (run.flags & PCM_VERSION))
		printf("%s of pcmctl " PCMON_VERSION "\n", program->name);
	else if (!status)
		status = pcm_execute(&run);
	pcm_release(&run);
	return status;
}

int compat_run_program(const char *name, char **argv)
{
	const struct pcm_program *program = find_program(name);

	if (names(name, SENSOR_SERVER))
		return exec_server(SENSOR_SERVER, argv);
	return program ? parse_and_execute(program, argv) : refuse_program(name);
}

/* The program's own flags are PCM's, so --backend comes before its name. */
static int run(int argc UNUSED, char **argv)
{
	const char *backend = NULL;

	if (argv[1] && strncmp(argv[1], "--backend=", strlen("--backend=")) == 0) {
		backend = *++argv + strlen("--backend=");
	} else if (argv[1] && strcmp(argv[1], "--backend") == 0) {
		backend = argv[2];
		if (!backend)
			return fail_usage("option '--backend' needs a value");
		argv += 2;
	}
	if (backend && take_backend(backend))
		return EXIT_USAGE;
	if (!argv[1])
		return fail_usage("name a program, as in 'pcmctl compat pcm-iio'");
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
		print_help();
		return 0;
	}
	/* The server is another program, and has to be told the backend too. */
	if (backend && names(argv[1], SENSOR_SERVER)) {
		argv[1] = SENSOR_SERVER;
		argv[0] = (char *)backend;
		return exec_server(BACKEND_FIRST, argv);
	}
	return compat_run_program(argv[1], argv + 2);
}

const struct command compat_command = {
	.name = "compat",
	.summary = "emulate Intel PCM's programs, for existing scripts",
	.run = run,
};
