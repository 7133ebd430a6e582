// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emulates PCM's pcm-sensor-server: parses its flags, and starts the server with the callbacks of
 * site.c.
 */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "host/acpi.h"
#include "history.h"
#include "sensor_server.h"
#include "serve/server/server.h"
#include "site.h"
#include "session/pcm_environment.h"
#include "util/message.h"
#include "util/parse.h"
#include "views/pcm.h"

static const char help[] =
	"Usage: pcmctl compat pcm-sensor-server [OPTIONS]\n\n"
	"Serves counters over HTTP, with the JSON and the Prometheus names of Intel's program. The routes\n"
	"are /metrics, /, /persecond/N and /dashboard. It samples once a second. Figures that pcmon does\n"
	"not measure are left out. Near memory and the shares of local and remote requests need\n"
	"CAP_SYS_ADMIN, and the L3 occupancy and the cores' bandwidth need resctrl to be mounted.\n\n"
	"  -p PORT                      listen on this port (default 9738)\n"
	"  -l, --listen ADDRESS         listen on this address; 0.0.0.0 or :: for all (default 127.0.0.1)\n"
	"  -4, --ipv4                   refuse an IPv6 address for --listen\n"
	"  -s                           serve HTTPS, which needs -C and -P (default: HTTP)\n"
	"  -C, --certificateFile FILE   the certificate, in PEM form\n"
	"  -P, --privateKeyFile FILE    the certificate's private key, in PEM form\n"
	"  -dsa, -iaa, -qat             also count the accelerators of one kind\n"
	"  -evt=FILE                    count this file's events on them (default:\n"
	"                               opCode-6-143-accel.txt in the current folder, or PCM's events)\n"
	"  -d                           go into the background once the port is bound\n"
	"  -silent                      print nothing but errors on stderr\n"
	"  -D, --debug LEVEL            accepted, and changes nothing\n"
	"  -r, --reset                  accepted, and changes nothing\n"
	"  -R, --real-time              accepted, and changes nothing\n"
	"  -force-rtm-abort-mode        accepted, and changes nothing\n"
	"  -h, --help                   show this help\n"
	"  --version                    show the version\n";

/* The flags up to LAST_WITH_VALUE take the next word as their value. */
enum flag {
	PORT,
	LISTEN,
	CERTIFICATE,
	KEY,
	DEBUG,
	LAST_WITH_VALUE = DEBUG,
	HTTPS,
	IPV4,
	BACKGROUND,
	SILENT,
	RESET,
	REAL_TIME,
	RTM_ABORT,
	ACCELERATOR,
	EVENT_FILE,
	HELP,
	VERSION,
	FLAGS,
};

static const char *const spellings[FLAGS][6] = {
	[PORT] = { "-p" },
	[LISTEN] = { "-l", "--listen" },
	[CERTIFICATE] = { "-C", "--certificateFile" },
	[KEY] = { "-P", "--privateKeyFile" },
	[DEBUG] = { "-D", "--debug" },
	[HTTPS] = { "-s" },
	[IPV4] = { "-4", "--ipv4" },
	[BACKGROUND] = { "-d" },
	[SILENT] = { "-silent", "/silent" },
	[RESET] = { "-r", "--reset" },
	[REAL_TIME] = { "-R", "--real-time" },
	[RTM_ABORT] = { "-force-rtm-abort-mode" },
	[ACCELERATOR] = { "-dsa", "/dsa", "-iaa", "/iaa", "-qat", "/qat" },
	[EVENT_FILE] = { "-evt=", "/evt=" },
	[HELP] = { "-h", "--help", "/h" },
	[VERSION] = { "--version" },
};

/* A spelling that ends in '=' has its value in the same word. */
static bool is_spelled(const char *word, const char *spelling)
{
	return strncmp(word, spelling, strlen(spelling) + !strchr(spelling, '=')) == 0;
}

static enum flag find_flag(const char *word)
{
	for (enum flag flag = 0; flag < FLAGS; flag++)
		for (size_t i = 0; i < ARRAY_SIZE(spellings[flag]); i++)
			if (spellings[flag][i] && is_spelled(word, spellings[flag][i]))
				return flag;
	return FLAGS;
}

/*
 * For each flag on the command line, sets its entry of @given to its value, or to the flag itself.
 */
static int parse_flags(int argc, char **argv, const char *given[FLAGS])
{
	for (int i = 1; i < argc; i++) {
		enum flag flag = find_flag(argv[i]);

		if (flag == FLAGS)
			return fail_usage("option '%s' is not supported", argv[i]);
		if (flag <= LAST_WITH_VALUE && ++i == argc)
			return fail_usage("option '%s' needs a value", argv[i - 1]);
		given[flag] = argv[i];
	}
	return 0;
}

static int choose_listener(struct listen_options *listen, const char *const given[FLAGS])
{
	uint64_t port = DEFAULT_PORT, level;

	if (given[PORT] && !parse_unsigned(given[PORT], UINT16_MAX, &port))
		return fail_usage("-p takes a port up to 65535, not '%s'", given[PORT]);
	if (given[DEBUG] && !parse_unsigned(given[DEBUG], UINT64_MAX, &level))
		return fail_usage("-D takes a whole number, not '%s'", given[DEBUG]);
	if (given[IPV4] && given[LISTEN] && strchr(given[LISTEN], ':'))
		return fail_usage("-4 needs an IPv4 address, not '%s'", given[LISTEN]);
	if (!given[HTTPS] != !given[CERTIFICATE] || !given[HTTPS] != !given[KEY])
		return fail_usage("HTTPS needs all three of -s, -C FILE and -P FILE");
	*listen = (struct listen_options){ .address = given[LISTEN],
					   .port = port,
					   .certificate = given[CERTIFICATE],
					   .key = given[KEY] };
	return 0;
}

static int go_into_background(void *context UNUSED)
{
	return daemon(0, 0) ? fail("cannot go into the background: %s", strerror(errno)) : 0;
}

static unsigned int find_lacking_hardware(void)
{
	unsigned int lacking = acpi_lacks(ACPI_NVDIMMS) ? HARDWARE_NVDIMMS : 0;

	if (acpi_lacks(ACPI_CXL))
		lacking |= HARDWARE_CXL | (sensor_has_near_memory() ? HARDWARE_FAR_MEMORY : 0);
	return lacking;
}

static int open_accelerators(struct sensor_site *site, const char *const given[FLAGS])
{
	const char *file = given[EVENT_FILE] ? strchr(given[EVENT_FILE], '=') + 1 : NULL;

	if (!given[ACCELERATOR]) {
		if (file)
			note("-evt= changes nothing without -dsa, -iaa or -qat");
		return 0;
	}
	if (file && !*file)
		return fail_usage("-evt= needs the name of a file");
	site->history.accelerators = &site->accelerators;
	return accelerators_open(&site->accelerators, given[ACCELERATOR] + 1, file);
}

static int serve(const char *const given[FLAGS])
{
	struct sensor_site site = { .history.lacking = find_lacking_hardware() };
	struct server_options options = {
		.session = { .runtime_view = &sensor_view,
			     .views = "cpu,memory,upi,power,ddio",
			     .interval_ns = NS_PER_S },
		.context = &site,
		.listening = given[BACKGROUND] ? go_into_background : NULL,
		.take = sensor_site_take,
		.mark_stale = sensor_site_mark_stale,
		.answer = sensor_site_answer,
	};
	int status = choose_listener(&options.listen, given);

	notes_silenced = given[SILENT];
	pcm_environment_note();
	if (!status)
		status = open_accelerators(&site, given);
	if (!status)
		status = server_run(&options);
	sensor_site_release(&site);
	return status;
}

int sensor_server_run(int argc, char **argv)
{
	const char *given[FLAGS] = { 0 };
	int status = parse_flags(argc, argv, given);

	if (status)
		return status;
	if (given[HELP])
		fputs(help, stdout);
	else if (given[VERSION])
		printf("%s of pcmctl " PCMON_VERSION "\n", argv[0]);
	else
		status = serve(given);
	return status;
}
