// SPDX-License-Identifier: GPL-2.0-only
/* Builds a selection from the events and event files on a command line. See options.h. */
#include "event_file.h"
#include "options.h"
#include "selection.h"
#include "util/memory.h"
#include "util/message.h"
#include "words.h"

void event_options_add(struct event_options *options, const char *value, bool is_file)
{
	options->arguments = reallocate(options->arguments, options->argument_count + 1,
					sizeof(*options->arguments));
	options->arguments[options->argument_count++] =
		(struct event_argument){ .value = value, .is_file = is_file };
}

void event_options_release(struct event_options *options)
{
	free(options->arguments);
	*options = (struct event_options){ 0 };
}

static bool add_file(struct event_selection *selection, const char *path, struct text *why)
{
	struct text content = { 0 };
	bool good = read_whole_file(path, MAX_EVENT_FILE, &content, why) &&
		    selection_parse_file(selection, path, content.data, content.length, why);

	text_free(&content);
	return good;
}

static void note_dropped(struct event_selection *selection)
{
	char *rest = (char *)text_string(&selection->dropped);

	while (rest && *rest)
		note("leaving out %s", strsep(&rest, "\n"));
	text_free(&selection->dropped);
	selection->dropped = (struct text){ 0 };
}

int selection_open(struct event_selection *selection, const struct event_options *options)
{
	const char *folder = options->folder ?: getenv(PERFMON_VARIABLE);
	struct text why = { 0 };
	bool good = true;

	*selection = (struct event_selection){ .perfmon.folder = folder && *folder ? folder : NULL,
					       .perfmon.folder_flag = options->folder_flag,
					       .like_pcm = options->like_pcm };
	if (!options->cpu)
		cpu_id_read(&selection->perfmon.cpu, PROC_CPUINFO);
	else if (!cpu_id_parse(options->cpu, &selection->perfmon.cpu))
		return fail_usage(
			"--cpu takes VENDOR-FAMILY-MODEL-STEPPING, as in GenuineIntel-6-6A-6, not '%s'",
			options->cpu);
	for (size_t i = 0; i < options->argument_count && good; i++) {
		const struct event_argument *argument = &options->arguments[i];

		good = argument->is_file ? add_file(selection, argument->value, &why) :
					   selection_add(selection, argument->value, &why);
	}
	note_dropped(selection);
	if (!good)
		return fail_events(&why);
	text_free(&why);
	return 0;
}
