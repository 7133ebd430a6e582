/* SPDX-License-Identifier: GPL-2.0-only */
/* Raises the limit on open files as perf events need it. */
#ifndef PCMCTL_UTIL_FILE_LIMIT_H
#define PCMCTL_UTIL_FILE_LIMIT_H

#include <stdbool.h>

/* Returns whether one more event may be opened. */
bool make_room_for_file(void);

#endif
