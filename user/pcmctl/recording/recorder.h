/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes frames to a recording. A function that returns int prints why it failed, and returns an
 * exit status.
 */
#ifndef PCMCTL_RECORDING_RECORDER_H
#define PCMCTL_RECORDING_RECORDER_H

#include "info.h"

struct recorder;

/**
 * struct recorder_counts - the samples of rates in the file, or held in memory for it
 * @samples: Their number.
 * @lost: The number of samples that were lost among them.
 * @start_ns: The start of the first.
 * @end_ns: The end of the last.
 * @skipped_ns: The time between those two that was left out while a trigger was awaited.
 * @bytes: The bytes that have been written to the file so far.
 * @shortened: The limit on memory made the history shorter than info->before_ns.
 */
struct recorder_counts {
	uint64_t samples, lost;
	uint64_t start_ns, end_ns, skipped_ns;
	uint64_t bytes;
	bool shortened;
};

/*
 * Opens the file, but leaves its content alone until there is a frame to write. The strings of
 * @info must outlive the recorder. The wall clock's offset is taken from the first frame, and so is
 * info->machine if it is NULL.
 */
int recorder_open(const char *path, bool overwrite, const struct recording_info *info,
		  struct recorder **opened);
/*
 * Keeps frames in memory instead of writing them, and only those of the latest info->before_ns, in
 * at most @max_bytes. Call it before the first frame, or to wait again after recorder_fire().
 */
int recorder_hold(struct recorder *recorder, size_t max_bytes);
/* Stores a firing of the trigger. If frames are held, it writes those, and all later ones. */
int recorder_fire(struct recorder *recorder, uint64_t time_ns);
/*
 * Ends a wait in which the trigger did not fire. If it has fired before, the held frames are dropped.
 * Otherwise they are all that the file will have, so they stay. Only totals may follow.
 */
void recorder_give_up(struct recorder *recorder);
/* Adds a snapshot of the host: one before the first frame, and one after the last. */
void recorder_take_snapshot(struct recorder *recorder, const struct snapshot *snapshot);
/* Adds the wrapped command, at the same two moments. The arguments are recorded_command_make()'s. */
void recorder_take_command(struct recorder *recorder, char *const *words, bool with_arguments,
			   int wait_status);
/* Adds a frame to the recording. */
int recorder_take(struct recorder *recorder, const struct frame *frame);
/* Writes the buffered frames. recorder_take() does this several times for each recorded second. */
int recorder_flush(struct recorder *recorder);
const struct recorder_counts *recorder_counts(const struct recorder *recorder);
/*
 * Writes any held frames, ends the file and frees the recorder. If no frame was taken, the file is
 * left as it was before recorder_open().
 */
int recorder_close(struct recorder *recorder);

#endif
