// SPDX-License-Identifier: GPL-2.0-only
/* Chooses what a recording keeps of a command line. See command.h. */
#include <string.h>
#include <sys/wait.h>

#include "command.h"
#include "util/memory.h"
#include "util/utf8.h"

struct recorded_command recorded_command_make(char *const *words, bool with_arguments,
					      int wait_status)
{
	size_t most = with_arguments ? MAX_COMMAND_WORDS : 1;
	struct recorded_command command = { .words = allocate(most, sizeof(void *)) };

	for (; *words; words++) {
		if (command.word_count == most)
			command.omitted++;
		else
			command.words[command.word_count++] =
				printable_copy(with_arguments ? *words : basename(*words));
	}
	if (wait_status < 0)
		return command;
	command.end = WIFSIGNALED(wait_status) ? COMMAND_KILLED : COMMAND_EXITED;
	command.code = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
	return command;
}

void recorded_command_release(struct recorded_command *command)
{
	for (size_t i = 0; i < command->word_count; i++)
		free(command->words[i]);
	free(command->words);
	*command = (struct recorded_command){ 0 };
}
