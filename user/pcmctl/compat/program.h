/* SPDX-License-Identifier: GPL-2.0-only */
/* Intel PCM's programs as formatters of frames. To add one, list its file in commands/compat.c. */
#ifndef PCMCTL_COMPAT_PROGRAM_H
#define PCMCTL_COMPAT_PROGRAM_H

#include "formats/writer.h"
#include "model/view.h"
#include "session/run_loop.h"
#include "views/views.h"

/* Bits of a run's flags. A program numbers its own from PCM_FIRST_FREE. */
enum {
	PCM_CSV = 1 << 0,
	PCM_SILENT = 1 << 1,
	PCM_HELP = 1 << 2,
	PCM_VERSION = 1 << 3,
	PCM_LIST = 1 << 4, /* call list() instead of counting */
	PCM_FIRST_FREE = 1 << 5,
};

struct pcm_run;

struct pcm_flag {
	/* Without its '-' or '/'. Its value follows a final '=', or else is the next word. */
	const char *name;
	uint32_t sets;
	int (*take)(struct pcm_run *run, const char *value); /* for one that takes a value */
};

struct pcm_program {
	const char *name, *summary;
	const char *help; /* the lines for its own flags, and any paragraphs */
	const struct pcm_flag *flags; /* ends with a NULL name */
	const char *views; /* with commas between them; NULL if prepare() makes its own */
	/* Instead of @views, for a program that also runs without the module, and @catalogue NULL. */
	const char *(*choose_views)(struct pcmon_metric *const *catalogue);
	uint64_t default_interval_ns;
	uint64_t least_screen_interval_ns; /* without CSV, a shorter one becomes this */
	bool takes_command;

	/* Chooses run->layout, and calls pcm_want() for each metric. Returns an exit status. */
	int (*prepare)(struct pcm_run *run, struct pcmon_metric *const *catalogue);
	void (*render)(struct pcm_run *run, const struct frame *frame, struct text *text);
	void (*list)(struct pcm_run *run, const struct pcmon_topology *topology, struct text *text);
	void (*release)(void); /* optional */
};

#define PCM_MAX_TOLD 16

struct pcm_run {
	struct writer writer; /* first, so that a format finds the run */
	const struct pcm_program *program;
	struct run_loop_options loop;
	uint32_t flags;
	const char *csv_file, *delimiter;
	const void *layout; /* the program's own: its columns on this machine */

	struct column_set *offered; /* during prepare(): all that the views have here */
	struct text metrics;
	const char *told[PCM_MAX_TOLD]; /* the reasons for empty cells that were given already */
};

extern const struct pcm_program pcm_core_program, pcm_pcie_program, pcm_iio_program;
extern const struct pcm_program pcm_memory_program, pcm_raw_program;

#endif
