// SPDX-License-Identifier: GPL-2.0-only
/* Parses the options that every counting subcommand has. See run_loop_options.h. */
#include "run_loop_options.h"
#include "util/message.h"
#include "util/parse.h"

const char run_loop_options_help[] =
	"  -n, --count N         stop after N samples (default: run until interrupted)\n"
	"  -m, --metrics A,B     only these columns; 'pcmctl list' names them\n" FILTER_OPTIONS_HELP
	"      --split           count the chipset and accelerators by port, and unattributed traffic\n" BACKEND_OPTION_HELP;

const char peak_options_help[] =
	"      --resolution TIME add each port's peak over windows this long, down to 100us\n"
	"      --threshold RATE  add its time above RATE: 10GB/s, or a share of its link (default 80%)\n";

int run_loop_take_option(struct run_loop_options *options, int option, const char *value)
{
	switch (option) {
	case OPTION_WORD:
		if (options->session.views)
			return fail_usage(
				"unexpected '%s': join views with commas, and put -- before a command",
				value);
		options->session.views = value;
		return 0;
	case 'i':
		options->interval_given = true;
		return take_time("--interval", value, 1, ANY_TIME, &options->session.interval_ns);
	case 'n':
		if (!parse_unsigned(value, UINT64_MAX, &options->count) || !options->count)
			return fail_usage("--count takes a whole number from 1, not '%s'", value);
		return 0;
	case 'm':
		if (options->session.metrics)
			return fail_usage("give --metrics once, with commas between the names");
		options->session.metrics = value;
		return 0;
	case 's':
		return filter_add_sockets(&options->session.filter, value);
	case 'd':
		filter_add_device(&options->session.filter, value);
		return 0;
	case OPTION_SPLIT:
		options->session.split = true;
		return 0;
	case OPTION_RESOLUTION:
		return peak_columns_take_resolution(&options->session.peaks, value);
	case OPTION_THRESHOLD:
		return peak_columns_take_threshold(&options->session.peaks, value);
	default:
		return EXIT_USAGE;
	}
}

int run_loop_parse(struct run_loop_options *options, const struct syntax *syntax, int argc,
		   char **argv, void *context)
{
	const struct peak_options *peaks = &options->session.peaks;
	int status = parse_options(syntax, argc, argv, context, &options->command);

	options->session.start_last = options->command;
	if (!status && (peaks->threshold || peaks->threshold_share) && !peaks->resolution_ns)
		return fail_usage("--threshold needs a --resolution, such as 1ms");
	return status;
}
