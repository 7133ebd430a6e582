// SPDX-License-Identifier: GPL-2.0-only
/*
 * Serves many requests in one boot, one at a time, for tests/vm/session.py. A shell would start
 * five more processes for each, which takes QEMU longer than most scripts do.
 *
 *   request:  "run BYTES SH_OPTION\n" and a script, or "put BYTES OCTAL_MODE PATH\n" and a file
 *   reply:    "STATUS STDOUT_BYTES STDERR_BYTES\n" and both streams
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCRIPT "/run/script"
#define KILLED_BY_SIGNAL 128

/* A file for one request alone, so that a process left in the background cannot spoil the next. */
static int open_capture(void)
{
	int capture = memfd_create("capture", MFD_CLOEXEC);

	if (capture < 0 || fcntl(capture, F_SETFL, O_APPEND))
		err(EXIT_FAILURE, "cannot capture output");
	return capture;
}

static off_t size_of(int capture)
{
	struct stat status;

	if (fstat(capture, &status))
		err(EXIT_FAILURE, "cannot measure output");
	return status.st_size;
}

static void send_and_close(int capture, off_t size)
{
	char buffer[1 << 16];

	for (off_t sent = 0; sent < size;) {
		size_t wanted = size - sent < (off_t)sizeof(buffer) ? (size_t)(size - sent) :
								      sizeof(buffer);
		ssize_t length = pread(capture, buffer, wanted, sent);

		if (length <= 0 || fwrite(buffer, length, 1, stdout) != 1)
			errx(EXIT_FAILURE, "cannot send output");
		sent += length;
	}
	close(capture);
}

/* Takes @size bytes from stdin whatever happens to the file. Returns a status as a command does. */
static int receive_file(const char *path, size_t size, mode_t mode, int errors)
{
	char *content = malloc(size + 1);
	int file, status = EXIT_SUCCESS;

	if (!content || fread(content, 1, size, stdin) != size)
		errx(EXIT_FAILURE, "cannot receive %s", path);
	file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
	if (file < 0 || write(file, content, size) != (ssize_t)size || fchmod(file, mode)) {
		dprintf(errors, "cannot write %s: %s\n", path, strerror(errno));
		status = EXIT_FAILURE;
	}
	if (file >= 0)
		close(file);
	free(content);
	return status;
}

static int run_script(char *option, int output, int errors)
{
	char *arguments[] = { "sh", option, SCRIPT, NULL };
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	pid_t child;
	int status;

	if (posix_spawn_file_actions_init(&files) ||
	    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
	    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) ||
	    posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO) ||
	    posix_spawnattr_init(&attributes) ||
	    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID) ||
	    posix_spawn(&child, "/usr/bin/sh", &files, &attributes, arguments, environ) ||
	    waitpid(child, &status, 0) < 0)
		errx(EXIT_FAILURE, "cannot run sh");
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	unlink(SCRIPT);
	return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_BY_SIGNAL + WTERMSIG(status);
}

static int carry_out(char *request, int output, int errors)
{
	const char *verb = strsep(&request, " "), *bytes = strsep(&request, " ");
	char *option = strsep(&request, " ");
	size_t size;

	if (!option)
		errx(EXIT_FAILURE, "incomplete request '%s'", verb);
	size = strtoul(bytes, NULL, 10);
	if (strcmp(verb, "put") == 0 && request)
		return receive_file(request, size, strtoul(option, NULL, 8), errors);
	if (strcmp(verb, "run") != 0)
		errx(EXIT_FAILURE, "unknown request '%s'", verb);
	return receive_file(SCRIPT, size, 0644, errors) ?: run_script(option, output, errors);
}

int main(void)
{
	char *request = NULL;
	size_t room = 0;

	while (getline(&request, &room, stdin) > 0) {
		int output = open_capture(), errors = open_capture(), status;
		off_t output_size, errors_size;

		request[strcspn(request, "\n")] = '\0';
		status = carry_out(request, output, errors);
		output_size = size_of(output);
		errors_size = size_of(errors);
		printf("%d %lld %lld\n", status, (long long)output_size, (long long)errors_size);
		send_and_close(output, output_size);
		send_and_close(errors, errors_size);
		if (fflush(stdout))
			err(EXIT_FAILURE, "cannot reply");
	}
	free(request);
	return EXIT_SUCCESS;
}
