/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording keeps of the command in 'pcmctl record -- COMMAND'. */
#ifndef PCMCTL_RECORDING_COMMAND_H
#define PCMCTL_RECORDING_COMMAND_H

#include "util/base.h"

/* This many of the longest strings still fit in one chunk. */
#define MAX_COMMAND_WORDS 1024

/* A recording stores these numbers. */
enum command_end {
	COMMAND_END_UNKNOWN,
	COMMAND_EXITED,
	COMMAND_KILLED,
};

/**
 * struct recorded_command - a wrapped command
 * @words: Its program, and the arguments that are stored, in printable UTF-8.
 * @word_count: How many those are.
 * @omitted: How many more arguments it had.
 * @end: How it ended.
 * @code: Its exit status, or the number of the signal that killed it.
 */
struct recorded_command {
	char **words;
	size_t word_count;
	uint32_t omitted;
	enum command_end end;
	uint8_t code;
};

/*
 * Describes the command line @words, which ends with NULL. A command line may hold secrets, so only
 * the program's name is kept, without its directory, unless @with_arguments is set. @wait_status is
 * from waitpid(), or -1 if the command has not ended.
 */
struct recorded_command recorded_command_make(char *const *words, bool with_arguments,
					      int wait_status);
/* Frees the contents, and leaves @command zeroed. */
void recorded_command_release(struct recorded_command *command);

#endif
