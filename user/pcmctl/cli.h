/* SPDX-License-Identifier: GPL-2.0-only */
/* What every subcommand shares. A function that can fail says why and returns an exit status. */
#ifndef PCMCTL_CLI_H
#define PCMCTL_CLI_H

#include <getopt.h>
#include <pcmon.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define UNUSED __attribute__((unused))

#define EXIT_USAGE 2
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define BUDGET_PARAMETER "/sys/module/pcmon/parameters/budget_percent"

struct command {
	const char *name, *summary;
	int (*run)(int argc, char **argv);
};

extern const struct command top_command;
extern const struct command watch_command, topology_command, list_command, status_command;
extern const struct command doctor_command, reset_command, selftest_command, compat_command;
extern const struct command regions_command;
extern const struct command report_command;
extern const struct command raw_command;
extern const struct command record_command;
extern const struct command serve_command;
#define SENSOR_SERVER "pcm-sensor-server"
/* Becomes pcmctl-serve, or fails. @argv starts after the front end's name, and ends with NULL. */
int exec_server(const char *front_end, char **argv);
int list_events(int argc, char **argv);
bool compat_has_program(const char *name);
/* @argv starts after the name, and ends with NULL. */
int compat_run_program(const char *name, char **argv);

/* Whose --help a message about wrong usage points to. @program may be NULL. */
void set_usage_name(const char *command, const char *program);
extern bool notes_silenced;

/* Each prints one line on stderr. */
void note(const char *format, ...) PRINTF_LIKE(1);
int fail(const char *format, ...) PRINTF_LIKE(1);
int fail_usage(const char *format, ...) PRINTF_LIKE(1);
/* Words a negative result of libpcmon, with the cure where there is one. */
int fail_library(int error);

/* getopt_long() that stops at "--", gives other words as OPTION_WORD, and words its own errors. */
enum {
	OPTION_END = -1,
	OPTION_WORD = 1,
	OPTION_BAD = '?',
};
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Why the module cannot measure a machine, and what to do. */
struct obstacle {
	char cause[256];
	const char *cure;
};

bool find_obstacle(const struct pcmon_info *info, struct obstacle *obstacle);

/* Whether another program has a counter of that box, or has frozen it. */
static inline bool box_is_taken(const struct pcmon_box *box)
{
	return box->foreign || box->reason == PCMON_REASON_FROZEN;
}

/* For a subcommand that takes no argument but --help. */
int answer_help(const char *argument, const char *help);
/* Connects, and refuses a machine that the module cannot measure. @info is for pcmon_info_free(). */
int connect_module(struct pcmon **connection, struct pcmon_info **info);
/* The same, only to get the metrics. @catalogue is for pcmon_list_free(). */
int fetch_catalogue(struct pcmon_metric ***catalogue);
/* Runs a subcommand that takes no option but --help, and reports on a connected module. */
int run_report(int argc, char **argv, const char *help,
	       int (*report)(struct pcmon *connection, const struct pcmon_info *info));

/* These exit when memory runs out. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

uint64_t monotonic_ns(void);

/* Gives the first line without its end, or an empty one and false. */
bool read_sysfs_line(const char *directory, const char *name, char *line, size_t size);

#endif
