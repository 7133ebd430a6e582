// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps each thread's latest error message. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "last_error.h"
#include "pcmon.h"

static _Thread_local char last_error[256];

const char *pcmon_last_error(void)
{
	return last_error;
}

int pcmon_fail(int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(last_error, sizeof(last_error), format, arguments);
	va_end(arguments);
	return -error;
}

int pcmon_fail_errno(const char *action)
{
	return pcmon_fail(errno, "cannot %s: %s", action, strerror(errno));
}

int pcmon_fail_memory(void)
{
	return pcmon_fail(ENOMEM, "out of memory");
}

int pcmon_fail_malformed(void)
{
	return pcmon_fail(EBADMSG, "the pcmon module sent a malformed message");
}
