// SPDX-License-Identifier: GPL-2.0-only
/* Redirects stderr to a file in memory while top has the screen, and reads the messages back. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "notes.h"
#include "util/message.h"
#include "util/text.h"

static int real_stderr = -1;
static off_t read_offset;
static struct text held; /* The distinct lines so far, each ended by a NUL. */

int notes_hold(void)
{
	int file = memfd_create("notes", MFD_CLOEXEC), error = 0;

	if (file < 0)
		return fail("cannot make a file for messages: %s", strerror(errno));
	real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (real_stderr < 0 || dup2(file, STDERR_FILENO) < 0)
		error = errno;
	close(file);
	return error ? fail("cannot redirect stderr: %s", strerror(error)) : 0;
}

static bool is_held(const char *line)
{
	for (size_t at = 0; at < held.length; at += strlen(held.data + at) + 1)
		if (strcmp(held.data + at, line) == 0)
			return true;
	return false;
}

const char *notes_take(void)
{
	static char latest[1024];
	char line[sizeof(latest)];
	bool found = false;
	ssize_t length;

	while ((length = pread(STDERR_FILENO, line, sizeof(line) - 1, read_offset)) > 0) {
		line[length] = '\0';
		length = (ssize_t)strcspn(line, "\n");
		read_offset += length + (line[length] == '\n' || !length);
		line[length] = '\0';
		if (is_held(line))
			continue;
		text_bytes(&held, line, length + 1);
		memcpy(latest, line, length + 1);
		found = true;
	}
	return found ? latest : NULL;
}

void notes_release(void)
{
	if (real_stderr < 0)
		return;
	notes_take();
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	real_stderr = -1;
	for (size_t at = 0; at < held.length; at += strlen(held.data + at) + 1)
		fprintf(stderr, "%s\n", held.data + at);
	text_free(&held);
}
