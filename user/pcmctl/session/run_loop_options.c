// SPDX-License-Identifier: GPL-2.0-only
#include "run_loop_options.h"
#include "util/message.h"
#include "util/parse.h"

const char engine_options_help[] =
	"  -n, --count N         stop after N samples\n"
	"  -m, --metrics A,B     only these columns; 'pcmctl list' names them\n" FILTER_OPTIONS_HELP
	"      --split           count the chipset and accelerators by port, and unattributed traffic\n";

const char peak_options_help[] =
	"      --resolution TIME add each port's peak over windows this long, down to 100us\n"
	"      --threshold RATE  and its time above this: 10GB/s, or a share of its link (default 80%)\n";

int engine_take_option(struct engine_options *options, int option, const char *value)
{
	switch (option) {
	case OPTION_WORD:
		if (options->feed.views)
			return fail_usage(
				"unexpected '%s': join views with commas, and put -- before a command",
				value);
		options->feed.views = value;
		return 0;
	case 'i':
		options->interval_given = true;
		return take_time("--interval", value, 1, ANY_TIME, &options->feed.interval_ns);
	case 'n':
		if (!parse_unsigned(value, UINT64_MAX, &options->count) || !options->count)
			return fail_usage("--count takes a whole number from 1, not '%s'", value);
		return 0;
	case 'm':
		if (options->feed.metrics)
			return fail_usage("give --metrics once, with commas between the names");
		options->feed.metrics = value;
		return 0;
	case 's':
		return filter_add_sockets(&options->feed.filter, value);
	case 'd':
		filter_add_device(&options->feed.filter, value);
		return 0;
	case OPTION_SPLIT:
		options->feed.split = true;
		return 0;
	case OPTION_RESOLUTION:
		return peaks_take_resolution(&options->feed.peaks, value);
	case OPTION_THRESHOLD:
		return peaks_take_threshold(&options->feed.peaks, value);
	default:
		return EXIT_USAGE;
	}
}

int engine_parse(struct engine_options *options, const struct syntax *syntax, int argc, char **argv,
		 void *context)
{
	const struct peak_options *peaks = &options->feed.peaks;
	int status = parse_options(syntax, argc, argv, context, &options->command);

	options->feed.start_last = options->command;
	if (!status && (peaks->threshold || peaks->threshold_share) && !peaks->resolution_ns)
		return fail_usage("--threshold needs a --resolution, such as 1ms");
	return status;
}
