/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How the library reports a failure. Each function stores a message for pcmon_last_error() and
 * returns a negative errno, so that a caller can write "return pcmon_fail(...)".
 */
#ifndef PCMON_LAST_ERROR_H
#define PCMON_LAST_ERROR_H

#include <errno.h>

/* @error is a positive errno. */
int pcmon_fail(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Reports the current errno as "cannot @action: ...". */
int pcmon_fail_errno(const char *action);
int pcmon_fail_memory(void);
int pcmon_fail_malformed(void);

#endif
