/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes frames to a recording. A function that returns int prints why it failed, and returns an
 * exit status.
 */
#ifndef PCMCTL_RECORDING_RECORDER_H
#define PCMCTL_RECORDING_RECORDER_H

#include "info.h"

struct recorder;

/* Of the rates that the file has, or would have if what is held were released. */
struct recorder_counts {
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
const struct recorder_counts *recorder_counts(const struct recorder *recorder);
/* Releases, ends the file and frees. With no frame taken, all is as before recorder_open(). */
int recorder_close(struct recorder *recorder);

#endif
