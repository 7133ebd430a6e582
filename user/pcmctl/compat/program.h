/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Describes an emulated program of Intel PCM. Each program is a table of flags and a function that
 * prints a frame in PCM's format; run.c does the counting. To add one, define its struct
 * pcm_program in a new file, declare it below, and list it in commands/compat.c and user.mk.
 */
#ifndef PCMCTL_COMPAT_PROGRAM_H
#define PCMCTL_COMPAT_PROGRAM_H

#include "formats/writer.h"
#include "host/cpus.h"
#include "model/view.h"
#include "session/run_loop.h"
#include "views/views.h"

/* The bits of a run's flags that all programs share. A program's own start at PCM_FIRST_FREE. */
enum {
	PCM_CSV = 1 << 0,
	PCM_SILENT = 1 << 1,
	PCM_HELP = 1 << 2,
	PCM_VERSION = 1 << 3,
	PCM_LIST = 1 << 4, /* call list() instead of counting */
	PCM_FIRST_FREE = 1 << 5,
};

struct pcm_run;

/**
 * struct pcm_flag - one command-line flag
 * @name: The flag without its first '-' or '/'. If it ends in '=', the value is the rest of
 *	the same word. Any other flag that has a value takes the next word.
 * @sets: The bits that it sets in the run's flags.
 * @take: Handles its value, and returns an exit status. It is NULL for a flag without a value.
 * @choose: For one of several flags of which the last wins, this is called with @choice.
 * @choice: The program's number for that flag.
 */
struct pcm_flag {
	const char *name;
	uint32_t sets;
	int (*take)(struct pcm_run *run, const char *value);
	void (*choose)(int choice);
	int choice;
};

/**
 * struct pcm_program - one of PCM's programs
 * @name: PCM's name for it.
 * @summary: Its line in 'pcmctl compat --help'.
 * @help: The lines of --help for its own flags, and any paragraphs after them.
 * @flags: Its own flags. The table ends with a NULL name.
 * @views: The views that it needs, with commas between them. It is NULL if @choose_views is
 *	set, or if @prepare makes a view of its own.
 * @choose_views: Returns the views, for a program that can also run without the module. The
 *	catalogue is NULL in that case.
 * @default_interval_ns: The interval if the user gives none.
 * @least_screen_interval_ns: Unless the output is CSV, a shorter interval is raised to this.
 * @takes_command: It accepts '-- COMMAND'.
 * @prepare: Chooses the columns for this machine, and calls pcm_request_metric() for each
 *	metric that they need. It returns an exit status.
 * @render: Appends the output for one frame to the text.
 * @list: Appends the topology to the text. Only a program that can set PCM_LIST needs it.
 * @release: Frees what @prepare made. It may be NULL.
 */
struct pcm_program {
	const char *name, *summary;
	const char *help;
	const struct pcm_flag *flags;
	const char *views;
	const char *(*choose_views)(struct pcmon_metric *const *catalogue);
	uint64_t default_interval_ns;
	uint64_t least_screen_interval_ns;
	bool takes_command;

	int (*prepare)(struct pcm_run *run, struct pcmon_metric *const *catalogue);
	void (*render)(struct pcm_run *run, const struct frame *frame, struct text *text);
	void (*list)(struct pcm_run *run, const struct pcmon_topology *topology, struct text *text);
	void (*release)(void);
};

#define PCM_MAX_EXPLAINED 16

/**
 * struct pcm_run - one run of such a program
 * @writer: Collects the output. It must come first, because run.c casts the writer's address
 *	back to the run.
 * @program: The program.
 * @cpu: The machine's CPU, once pcm_cpu() has read it.
 * @loop: What to count, how often, and when to stop.
 * @flags: The PCM_ bits above, and the program's own.
 * @csv_file: The file to write, or NULL for stdout.
 * @delimiter: What goes between the cells of CSV.
 * @layout: The program's own description of its columns on this machine, set by its prepare().
 * @offered: All the columns that the views have on this machine. It is set only during prepare().
 * @metrics: The metrics that the program has requested, with commas between them.
 * @explained: The reasons that pcm_explain() has already printed.
 */
struct pcm_run {
	struct writer writer;
	const struct pcm_program *program;
	struct cpu_id cpu;
	struct run_loop_options loop;
	uint32_t flags;
	const char *csv_file, *delimiter;
	const void *layout;

	struct column_set *offered;
	struct text metrics;
	const char *explained[PCM_MAX_EXPLAINED];
};

/* Returns the machine's CPU. Reading /proc/cpuinfo is slow on a large host, so it is done on demand. */
static inline const struct cpu_id *pcm_cpu(struct pcm_run *run)
{
	if (!run->cpu.family)
		cpu_id_read(&run->cpu, PROC_CPUINFO);
	return &run->cpu;
}

extern const struct pcm_program pcm_core_program, pcm_pcie_program, pcm_iio_program;
extern const struct pcm_program pcm_memory_program, pcm_raw_program;

#endif
