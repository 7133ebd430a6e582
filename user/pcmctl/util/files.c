// SPDX-License-Identifier: GPL-2.0-only
/* Reads files into memory. See files.h. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "memory.h"

#define READ_SIZE 16384

int text_read_file(struct text *text, const char *path, size_t limit)
{
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
	int error = 0;

	if (!file)
		return errno;
	while (!error && !feof(file) && text->length <= limit) {
		size_t got = fread(text_extend(text, READ_SIZE), 1, READ_SIZE, file);

		text->length -= READ_SIZE - got;
		error = ferror(file) ? errno : 0;
	}
	if (file != stdin)
		fclose(file);
	text_string(text);
	return error;
}

bool read_sysfs_line(const char *directory, const char *name, char *line, size_t size)
{
	char *path = format_string("%s/%s", directory, name);
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, (int)size, file);

	line[found ? strcspn(line, "\n") : 0] = '\0';
	if (file)
		fclose(file);
	free(path);
	return found;
}

bool has_entry(const char *directory, const char *name)
{
	char *path = format_string("%s/%s", directory, name);
	bool found = access(path, F_OK) == 0;

	free(path);
	return found;
}

bool is_in_current_folder(const char *name)
{
	struct stat status;

	return !lstat(name, &status);
}

bool is_same_file(const char *one, const char *other)
{
	struct stat left, right;

	return !stat(one, &left) &&
	       !(strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &right) : stat(other, &right)) &&
	       left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

static int compare_paths(const void *one, const void *other)
{
	return strverscmp(*(char *const *)one, *(char *const *)other);
}

void find_paths(const char *directory, const char *pattern, glob_t *paths)
{
	char *whole = format_string("%s/%s", directory, pattern);

	*paths = (glob_t){ 0 };
	if (!glob(whole, GLOB_NOSORT, NULL, paths))
		qsort(paths->gl_pathv, paths->gl_pathc, sizeof(char *), compare_paths);
	free(whole);
}
