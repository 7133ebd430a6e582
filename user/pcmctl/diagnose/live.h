/* SPDX-License-Identifier: GPL-2.0-only */
/* Diagnoses the live machine from a session's frames. It takes the snapshots, and finds the holders. */
#ifndef PCMCTL_DIAGNOSE_LIVE_H
#define PCMCTL_DIAGNOSE_LIVE_H

#include "findings.h"
#include "model/filter.h"
#include "model/frame.h"

struct live_diagnosis;
struct snapshot;

/**
 * struct live_options - what to diagnose
 * @filter: The devices that the user asks about. It must outlive the diagnosis.
 * @why_no_counters: Why the frames have no counters, or NULL if they have.
 * @with_holders: Look for the processes that hold the devices at fault.
 * @sysfs: Replaces /sys in tests. It is otherwise NULL.
 * @proc: Replaces /proc likewise.
 */
struct live_options {
	const struct filter *filter;
	const char *why_no_counters;
	bool with_holders;
	const char *sysfs, *proc;
};

/* Takes the first snapshot, so call it just before counting starts. */
struct live_diagnosis *live_diagnosis_open(const struct live_options *options);
/* Fails if an argument of --device matches no device. Returns an exit status. */
int live_diagnosis_check_filter(const struct live_diagnosis *live);
/* Call this as soon as each frame arrives. Returns whether the findings may have changed. */
bool live_diagnosis_take(struct live_diagnosis *live, const struct frame *frame);
/*
 * Does the slow part of the search for holders now, rather than when the current window ends. Call
 * it at the start of the last window, so that the answer does not wait for it.
 */
void live_diagnosis_list_open_devices(struct live_diagnosis *live);
/* Judges the frames since the last whole second too. Call it once, after the last frame. */
void live_diagnosis_finish(struct live_diagnosis *live);
/* Fills @findings, which must be zeroed, with what has been found so far. */
void live_diagnosis_conclude(const struct live_diagnosis *live, struct findings *findings);
const struct snapshot *live_diagnosis_snapshot(const struct live_diagnosis *live);
/* @live may be NULL. */
void live_diagnosis_close(struct live_diagnosis *live);

#endif
