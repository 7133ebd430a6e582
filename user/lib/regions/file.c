// SPDX-License-Identifier: LGPL-2.1-or-later
/* Formats rows as CSV in a buffer, and writes the buffer to the file. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "last_error.h"
#include "regions/file.h"

/* The longest row has a name made only of quotes, and 20 digits in every number. */
#define LONGEST_ROW (2 * PCMON_REGION_MAX_NAME + 3 + 21 * (3 + PCMON_REGION_MAX_EVENTS))

static void add_string(struct region_file *file, const char *string)
{
	while (*string)
		file->text[file->length++] = *string++;
}

/* Adds @string and @suffix as one cell, quoted if need be. Bytes such as UTF-8 pass unchanged. */
static void add_cell(struct region_file *file, const char *string, const char *suffix)
{
	const char *quote = strpbrk(string, ",\"") ? "\"" : "";

	add_string(file, quote);
	for (; *string; string++) {
		if (*string == '"')
			file->text[file->length++] = '"';
		file->text[file->length++] = *string;
	}
	add_string(file, suffix);
	add_string(file, quote);
}

/* Adds a comma and a number. */
static void add_count(struct region_file *file, uint64_t count)
{
	char digits[21], *first = digits + sizeof(digits);

	file->text[file->length++] = ',';
	if (count == REGION_NOT_COUNTED)
		return;
	*--first = '\0';
	do {
		*--first = (char)('0' + count % 10);
		count /= 10;
	} while (count);
	add_string(file, first);
}

static void write_buffer(struct region_file *file)
{
	for (size_t done = 0; done < file->length && !file->error;) {
		ssize_t written = write(file->fd, file->text + done, file->length - done);

		if (written > 0)
			done += written;
		else if (!written || errno != EINTR)
			file->error = written ? errno : EIO;
	}
	file->length = 0;
}

static int report_error(const struct region_file *file)
{
	if (!file->error)
		return 0;
	return pcmon_fail(file->error, "cannot write the regions' file, which lacks rows: %s",
			  strerror(file->error));
}

int region_file_open(struct region_file *file, const char *path,
		     const struct region_schedule *schedule)
{
	file->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (file->fd < 0)
		return pcmon_fail(errno, "cannot create %s: %s", path, strerror(errno));
	pthread_mutex_init(&file->lock, NULL);
	file->event_count = schedule->event_count;
	add_string(file, "region,thread,start_ns,duration_ns");
	for (unsigned int i = 0; i < schedule->event_count; i++) {
		add_string(file, ",");
		add_cell(file, schedule->events[i].name, schedule->events[i].fell_back ? ":u" : "");
	}
	add_string(file, "\n");
	write_buffer(file);
	return file->error ? region_file_close(file) : 0;
}

int region_file_write(struct region_file *file, int thread_id, const struct region_rows *rows)
{
	int error, cancel;

	/* write() is a cancellation point, and a cancelled thread would leave the lock held. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pthread_mutex_lock(&file->lock);
	for (size_t i = 0; i < rows->count; i++) {
		const struct region_row *row = region_row_at(rows, i);

		if (sizeof(file->text) - file->length < LONGEST_ROW)
			write_buffer(file);
		add_cell(file, row->name, "");
		add_count(file, thread_id);
		add_count(file, row->start_ns);
		add_count(file, row->duration_ns);
		for (unsigned int event = 0; event < file->event_count; event++)
			add_count(file, row->counts[event]);
		add_string(file, "\n");
	}
	write_buffer(file);
	error = report_error(file);
	pthread_mutex_unlock(&file->lock);
	pthread_setcancelstate(cancel, NULL);
	return error;
}

int region_file_close(struct region_file *file)
{
	if (close(file->fd) && !file->error)
		file->error = errno;
	pthread_mutex_destroy(&file->lock);
	return report_error(file);
}
