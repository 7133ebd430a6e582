// SPDX-License-Identifier: GPL-2.0-only
/* A wrapper around getopt_long() that answers --help and words the usage errors. */
#include <stdio.h>
#include <string.h>

#include "message.h"
#include "numbers.h"
#include "options.h"
#include "parse.h"
#include "pcmon.h"
#include "text.h"

static const struct option no_options[] = { { 0 } };

/*
 * Builds the option string for getopt_long(). The leading "-" makes it return other arguments in
 * their order, and the ":" stops it from printing errors.
 */
static void build_option_string(struct text *letters, const struct option *option)
{
	text_add(letters, "-:h");
	for (; option->name; option++)
		if (option->val < OPTION_BACKEND)
			text_printf(letters, "%c%s", option->val, option->has_arg ? ":" : "");
}

/*
 * Refuses an abbreviated long option. getopt_long() accepts those, but an option that is added
 * later could make one ambiguous, and so break a user's script.
 */
static int check_spelling(const struct option *option, const char *word)
{
	int length = (int)strcspn(word + 2, "=");
	const char *longer = NULL;

	for (; option->name; option++) {
		if (strncmp(option->name, word + 2, length) != 0)
			continue;
		if (!option->name[length]) {
			if (word[2 + length] && !option->has_arg)
				return fail_usage("option '--%s' takes no value", option->name);
			return 0;
		}
		if (!longer)
			longer = option->name;
	}
	if (longer && length)
		return fail_usage("unknown option '%s': write it in full, as in --%s", word,
				  longer);
	return fail_usage("unknown option '%s'", word);
}

static int show_help(const struct syntax *syntax)
{
	if (syntax->print_help)
		syntax->print_help();
	else
		fputs(syntax->help, stdout);
	return STATUS_DONE;
}

static int take_word(const struct syntax *syntax, void *context, const char *word)
{
	return syntax->takes_words ? syntax->take(context, OPTION_WORD, word) :
				     fail_usage("unexpected argument '%s'", word);
}

static int take_next(const struct syntax *syntax, const char *letters, int argc, char **argv,
		     void *context)
{
	const struct option *options = syntax->options ?: no_options;
	const char *word = argv[optind];
	int option;

	if (strcmp(word, "--help") == 0)
		return show_help(syntax);
	if (strncmp(word, "--", 2) == 0 && check_spelling(options, word))
		return EXIT_USAGE;

	option = getopt_long(argc, argv, letters, options, NULL);
	switch (option) {
	case 'h':
		return show_help(syntax);
	case ':':
		return fail_usage("option '%s' needs a value", word);
	case '?':
		return fail_usage("unknown option '%s'", word);
	case OPTION_BACKEND:
		return take_backend(optarg);
	case OPTION_WORD:
		return take_word(syntax, context, optarg);
	default:
		return syntax->take(context, option, optarg);
	}
}

int parse_options(const struct syntax *syntax, int argc, char **argv, void *context,
		  char ***command)
{
	struct text letters = { 0 };
	int status = 0;

	build_option_string(&letters, syntax->options ?: no_options);
	while (!status && optind < argc && strcmp(argv[optind], "--") != 0)
		status = take_next(syntax, text_string(&letters), argc, argv, context);
	text_free(&letters);
	if (status || optind >= argc)
		return status;

	if (command) {
		*command = argv + optind + 1;
		return **command ? 0 : fail_usage("a command must follow --");
	}
	while (!status && ++optind < argc)
		status = take_word(syntax, context, argv[optind]);
	return status;
}

int take_time(const char *option, const char *value, uint64_t least_ns, uint64_t most_ns,
	      uint64_t *ns)
{
	struct text range = { 0 };

	if (parse_duration(value, ns) && *ns >= least_ns && *ns <= most_ns)
		return 0;
	if (least_ns) {
		text_add(&range, least_ns == 1 ? " above 0" : " from ");
		if (least_ns > 1)
			text_duration(&range, least_ns);
	}
	if (most_ns != ANY_TIME) {
		text_add(&range, " to ");
		text_duration(&range, most_ns);
	}
	fail_usage("%s takes a time%s, such as 0.5, 500ms or 2s, not '%s'", option,
		   text_string(&range), value);
	text_free(&range);
	return EXIT_USAGE;
}

int take_choice(const char *what, const char *value, const char *names, size_t *choice)
{
	const char *rest = names;
	char name[64];

	for (size_t i = 0; next_item(&rest, name, sizeof(name)); i++) {
		if (strcmp(name + (i > 0), value) != 0)
			continue;
		*choice = i;
		return 0;
	}
	return fail_usage("unknown %s '%s': choose from %s", what, value, names);
}

static enum pcmon_backend chosen = PCMON_BACKEND_AUTO;

enum pcmon_backend chosen_backend(void)
{
	return chosen;
}

int take_backend(const char *name)
{
	static const enum pcmon_backend backends[] = { PCMON_BACKEND_AUTO, PCMON_BACKEND_MODULE,
						       PCMON_BACKEND_PERF };
	size_t choice = 0;
	int status = take_choice("backend", name, "auto, module, perf", &choice);

	if (!status && choice < ARRAY_SIZE(backends)) {
		chosen = backends[choice];
		pcmon_choose_backend(chosen);
	}
	return status;
}
