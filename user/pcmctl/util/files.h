/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads whole files, and one-line files such as those of sysfs. */
#ifndef PCMCTL_UTIL_FILES_H
#define PCMCTL_UTIL_FILES_H

#include "text.h"

/* Adds a file, or stdin for "-", and stops once the text is longer than @limit. Returns an errno. */
int text_read_file(struct text *text, const char *path, size_t limit);

/* Gives the first line without its end, or an empty one and false. */
bool read_sysfs_line(const char *directory, const char *name, char *line, size_t size);

#endif
