// SPDX-License-Identifier: GPL-2.0-only
/* The run loop's consumer that formats each frame and writes it out. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live_output.h"
#include "util/message.h"
#include "util/process.h"

/*
 * Renders a frame and writes it, with one write() if possible. A closed pipe ends the run quietly.
 */
static int write_frame(void *context, const struct frame *frame)
{
	struct writer *writer = context;
	struct pollfd room = { .fd = writer->fd, .events = POLLOUT };

	writer_render(writer, frame);
	for (size_t done = 0; done < writer->text.length;) {
		ssize_t written =
			write(writer->fd, writer->text.data + done, writer->text.length - done);

		if (written >= 0)
			done += written;
		else if (errno == EPIPE)
			return STATUS_DONE;
		else if (errno == EAGAIN)
			poll(&room, 1, -1);
		else if (errno != EINTR)
			return fail("cannot write the output: %s", strerror(errno));
		if (done < writer->text.length && signals_want_stop())
			return STATUS_DONE;
	}
	return 0;
}

/*
 * Truncates the output file. This is not done when the file is opened, so that a run that is
 * refused, or whose command cannot start, leaves an existing file as it was.
 */
static int truncate_file(void *context)
{
	struct writer *writer = context;
	struct stat file;

	writer->begun = true;
	if (fstat(writer->fd, &file) || !S_ISREG(file.st_mode))
		return 0;
	return ftruncate(writer->fd, 0) ? fail("cannot write the output: %s", strerror(errno)) : 0;
}

/* Removes the file that open() created. If @path is a symbolic link, that is the link's target. */
static void remove_file(const char *path)
{
	char *file = realpath(path, NULL);

	if (file)
		unlink(file);
	free(file);
}

int live_output_run(struct writer *writer, const struct run_loop_options *options, const char *path)
{
	struct consumer consumer = { .begin = path ? truncate_file : NULL,
				     .take = write_frame,
				     .context = writer };
	bool created = path && access(path, F_OK) && errno == ENOENT;
	int status;

	writer->fd = path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : STDOUT_FILENO;
	if (writer->fd < 0)
		return fail("cannot write to '%s': %s", path, strerror(errno));
	writer->redraw = writer->redraw && isatty(writer->fd);
	consumer.output_fd = writer->fd;
	status = run_loop(options, &consumer);
	if (created && !writer->begun)
		remove_file(path);
	if (path && close(writer->fd))
		return fail("cannot write to '%s': %s", path, strerror(errno));
	return status;
}
