/* SPDX-License-Identifier: GPL-2.0-only */
/* What every subcommand shares. A function that can fail says why and returns an exit status. */
#ifndef PCMCTL_UTIL_BASE_H
#define PCMCTL_UTIL_BASE_H

#include <pcmon.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define UNUSED __attribute__((unused))

#define EXIT_USAGE 2
/* In place of an exit status: nothing is left to do, and nothing has failed. */
#define STATUS_DONE (-1)

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define BUDGET_PARAMETER "/sys/module/pcmon/parameters/budget_percent"

/* Whose --help a message about wrong usage points to. @program may be NULL. */
void set_usage_name(const char *command, const char *program);
extern bool notes_silenced;

/* Each prints one line on stderr. */
void note(const char *format, ...) PRINTF_LIKE(1);
int fail(const char *format, ...) PRINTF_LIKE(1);
int fail_usage(const char *format, ...) PRINTF_LIKE(1);

/* All of main(). A write to a closed pipe or past 'ulimit -f' fails, instead of killing it. */
int run_program(int (*run)(int argc, char **argv), int argc, char **argv);
bool terminal_is_dumb(void);

/* These exit when memory runs out. A count may be 0. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

uint64_t monotonic_ns(void);

/* Gives the first line without its end, or an empty one and false. */
bool read_sysfs_line(const char *directory, const char *name, char *line, size_t size);

#endif
