/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads whole files, and one-line files such as those of sysfs. */
#ifndef PCMCTL_UTIL_FILES_H
#define PCMCTL_UTIL_FILES_H

#include <glob.h>

#include "text.h"

/*
 * Appends the contents of a file, or of stdin if @path is "-". Reading stops once the text is
 * longer than @limit, so the caller can tell that the file is too large. Returns 0 or an errno.
 */
int text_read_file(struct text *text, const char *path, size_t limit);

/* Reads the first line of a file, without its newline. On failure, @line is empty. */
bool read_sysfs_line(const char *directory, const char *name, char *line, size_t size);
/* Whether @directory has a file, a directory or a working link of that name. */
bool has_entry(const char *directory, const char *name);
/* A dangling link counts here, so that reading it reports the fault. */
bool is_in_current_folder(const char *name);
/* Whether two paths lead to one file. @other may be "-" for stdin. */
bool is_same_file(const char *one, const char *other);
/*
 * Finds the paths in @directory that match @pattern, sorted by the numbers in them: temp2 comes
 * before temp10. Release them with globfree().
 */
void find_paths(const char *directory, const char *pattern, glob_t *paths);

#endif
