// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses the command line that PCM's programs share: [SECONDS] [OPTIONS] [-- COMMAND...]. getopt
 * cannot do it, since PCM's flags are words that follow a single '-' or '/'.
 */
#include <limits.h>

#include "options.h"
#include "program.h"
#include "util/message.h"
#include "util/parse.h"

const char pcm_common_help[] =
	"  SECONDS           the time between samples, as a plain decimal such as 0.5\n"
	"  -csv, -csv=FILE   write CSV to stdout, or to FILE\n"
	"  -i=N              stop after N samples (default: no limit)\n"
	"  -silent           print nothing but errors on stderr\n"
	"  -h, --help        show this help\n"
	"  --version         show the version\n";

int pcm_take_file(struct pcm_run *run, const char *value)
{
	run->csv_file = *value ? value : NULL;
	return 0;
}

int pcm_take_process(struct pcm_run *run, const char *value)
{
	uint64_t pid;

	if (!parse_unsigned(value, INT_MAX, &pid) || !pid)
		return fail_usage("-pid takes the id of a process, not '%s'", value);
	run->loop.session.filter.process = (int)pid;
	return 0;
}

int pcm_check_cores(const char *list, bool allow_empty)
{
	const char *rest = list;
	uint64_t number;
	char item[32];

	while (next_item(&rest, item, sizeof(item)))
		if ((*item || !allow_empty) && !parse_unsigned(item, INT_MAX, &number))
			return fail_usage("-yc takes CPU numbers such as 0,2,5, not '%s'", list);
	return 0;
}

static int take_count(struct pcm_run *run, const char *value)
{
	if (!parse_unsigned(value, UINT64_MAX, &run->loop.count))
		return fail_usage("-i= takes a whole number, not '%s'", value);
	return 0;
}

static const struct pcm_flag common_flags[] = {
	{ .name = "csv", .sets = PCM_CSV },
	{ .name = "csv=", .sets = PCM_CSV, .take = pcm_take_file },
	{ .name = "i=", .take = take_count },
	{ .name = "silent", .sets = PCM_SILENT },
	{ .name = "h", .sets = PCM_HELP },
	{ .name = "-help", .sets = PCM_HELP },
	{ .name = "-version", .sets = PCM_VERSION },
	{ 0 },
};

static bool has_joined_value(const struct pcm_flag *flag)
{
	return strchr(flag->name, '=');
}

/*
 * Finds @word in a table. A flag that ends in '=' matches a prefix, and any other the whole word.
 */
static const struct pcm_flag *find_flag(const struct pcm_flag *flag, const char *word)
{
	if (*word != '-' && *word != '/')
		return NULL;
	for (; flag->name; flag++)
		if (strncmp(word + 1, flag->name, strlen(flag->name) + !has_joined_value(flag)) ==
		    0)
			return flag;
	return NULL;
}

/* Parses SECONDS. As in PCM, 0 selects the program's default. */
static int take_interval(struct pcm_run *run, const char *word)
{
	uint64_t ns;

	if (word[strspn(word, "0123456789.")] || !parse_duration(word, &ns))
		return fail_usage("'%s' is not a number of seconds", word);
	if (ns && ns < MIN_INTERVAL_NS)
		return fail_usage("the shortest interval is 0.001, not '%s'", word);
	run->loop.interval_given = ns != 0;
	run->loop.session.interval_ns = ns ? ns : run->program->default_interval_ns;
	return 0;
}

/* Handles the word at *@words. If the next word is that flag's value, *@words is advanced to it. */
static int take_word(struct pcm_run *run, char ***words)
{
	const char *word = **words;
	const struct pcm_flag *flag = find_flag(run->program->flags, word);

	if (!flag)
		flag = find_flag(common_flags, word);
	if (flag) {
		run->flags |= flag->sets;
		if (flag->choose)
			flag->choose(flag->choice);
		if (!flag->take)
			return 0;
		if (has_joined_value(flag))
			return flag->take(run, word + 1 + strlen(flag->name));
		return (*words)[1] ? flag->take(run, *++*words) :
				     fail_usage("option '%s' needs a value", word);
	}
	if (*word == '-' || *word == '/')
		return fail_usage("option '%s' is not supported", word);
	return take_interval(run, word);
}

static int take_command(struct pcm_run *run, char **command)
{
	if (!run->program->takes_command)
		return fail_usage("'-- COMMAND' is not supported");
	if (!*command)
		return fail_usage("a command must follow --");
	run->loop.command = command;
	run->loop.session.start_last = true;
	return 0;
}

int pcm_parse(struct pcm_run *run, const struct pcm_program *program, char **argv)
{
	struct session_options *session = &run->loop.session;
	int status = 0;

	*run = (struct pcm_run){ .program = program, .delimiter = "," };
	session->views = program->views;
	session->interval_ns = program->default_interval_ns;
	for (; !status && *argv && strcmp(*argv, "--") != 0; argv++)
		status = take_word(run, &argv);
	if (!status && *argv)
		status = take_command(run, argv + 1);
	if (!(run->flags & PCM_CSV) && session->interval_ns < program->least_screen_interval_ns)
		session->interval_ns = program->least_screen_interval_ns;
	return status;
}
