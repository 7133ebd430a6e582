/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Frames in a file, as docs/recording.md describes. A function that returns int says why it
 * failed and gives an exit status.
 */
#ifndef PCMCTL_RECORDING_INFO_H
#define PCMCTL_RECORDING_INFO_H

#include <stdio.h>

#include "model/frame.h"

/* A reader's strings are printable ASCII and never NULL. A writer may leave any of them NULL. */
struct recording_info {
	const char *version; /* of the pcmctl that wrote it */
	const char *machine, *cpu_id, *host, *kernel;
	const char *views; /* with commas between them */
	const char *trigger; /* as it was typed, or empty */
	uint64_t interval_ns; /* as asked for */
	uint64_t trigger_ns; /* the end of the sample that fired it; 0 if none did */
	uint64_t before_ns, after_ns; /* as asked for around the trigger */
	uint64_t wall_offset_ns; /* the wall clock less the monotonic one, modulo 2^64 */
};

/* ---- Reading ---- */

struct recording;

/* A node of the recorded machine. It is not linked to the others: go by node.parent_id. */
struct recording_node {
	struct pcmon_node node;
	struct device device; /* its strings are empty unless the node is an endpoint */
};

/* "-" is stdin. Sets @opened to NULL if it fails. A file cut before its first sample still opens. */
int recording_open(const char *path, struct recording **opened);
/* The same for a stream at its start, which it takes over. @name is for messages. */
int recording_open_stream(FILE *stream, const char *name, struct recording **opened);
/* Accepts NULL. */
void recording_close(struct recording *recording);

const struct recording_info *recording_info(const struct recording *recording);
/*
 * Sets @frame, or NULL at the end. Its fields, scopes and reasons last until recording_close(),
 * and its rows until its layout changes. Its topology is NULL: see recording_nodes().
 */
int recording_next(struct recording *recording, const struct frame **frame);
/* The whole topology as of the latest frame, parents first, without the root. */
const struct recording_node *recording_nodes(const struct recording *recording, size_t *count);
/* Known at the end. */
bool recording_is_cut_short(const struct recording *recording);
/* The layouts' numbers do not start again, so whatever was cached by layout is renewed. */
int recording_rewind(struct recording *recording);

/* ---- Writing ---- */

struct recorder;

/* Of the rates that the file has, or would have if what is held were released. */
struct recorder_tally {
	uint64_t samples, lost;
	uint64_t start_ns, end_ns;
	uint64_t bytes; /* written so far */
	bool shortened; /* the bound on memory cost some of the history */
};

/*
 * Claims the file, but leaves what it holds until there is a frame to write. The strings of @info
 * must outlive the recorder. The wall clock comes from the first frame, as does a NULL machine.
 */
int recorder_open(const char *path, bool overwrite, const struct recording_info *info,
		  struct recorder **opened);
/* From the first frame on, keeps only the latest info->before_ns, in memory. */
void recorder_hold(struct recorder *recorder, size_t most_bytes);
/* Writes what is held, and goes on as usual. @trigger_ns is for the file's info. */
int recorder_release(struct recorder *recorder, uint64_t trigger_ns);
int recorder_take(struct recorder *recorder, const struct frame *frame);
/* recorder_take() does this itself, several times in each second of the frames' time. */
int recorder_flush(struct recorder *recorder);
const struct recorder_tally *recorder_tally(const struct recorder *recorder);
/* Releases, ends the file and frees. With no frame taken, all is as before recorder_open(). */
int recorder_close(struct recorder *recorder);

#endif
