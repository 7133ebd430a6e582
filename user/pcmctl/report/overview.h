/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a report shows: the findings, the busy devices, and the figures of the sockets. The text, the
 * page and the JSON summary are all made from it.
 */
#ifndef PCMCTL_REPORT_OVERVIEW_H
#define PCMCTL_REPORT_OVERVIEW_H

#include "diagnose/findings.h"
#include "roles.h"

enum section_kind {
	SECTION_DEVICE, /* a device's series, and the misses and latencies of its stack and socket */
	SECTION_PLACE, /* the main series of another row, such as a socket */
	SECTION_WHOLE_ROW, /* every series of a row, for --all */
};

/**
 * struct section - one heading of a report, with its series
 * @kind: How the series were chosen.
 * @row: The row that the heading names.
 * @series: The series, each of which has a usable sample. Those of @row come first.
 * @count: How many those are.
 * @bytes: For a device, the bytes that it moved.
 * @is_busy: It is a device that moved enough to be shown.
 */
struct section {
	enum section_kind kind;
	struct row_stats *row;
	struct series **series;
	size_t count;
	double bytes;
	bool is_busy;
};

struct sections {
	struct section *items;
	size_t count;
};

/**
 * struct overview - the contents of a report; it starts zeroed
 * @findings: What 'pcmctl diagnose' finds in the same part of the recording.
 * @roles: The role of each metric.
 * @devices: Every device whose bytes were recorded, or several if they were counted together. The
 *	busy ones come first, and then each is ranked by its bytes.
 * @busy_count: How many of those are busy.
 * @places: The sockets, and other rows that have figures which belong to no device.
 * @rows: With --all, every row. Otherwise it is empty.
 * @matters: For each series id, whether the short report has the series, or would if it had a value.
 */
struct overview {
	struct findings findings;
	enum role *roles;
	struct sections devices;
	size_t busy_count;
	struct sections places, rows;
	bool *matters;
};

/*
 * Reads the recording again for its findings and its bursts, and chooses what to show. Call it right
 * after stats_run() and bursts_set_thresholds(). Release @overview even if this fails.
 */
int overview_make(struct stats *stats, struct overview *overview);
void overview_release(struct overview *overview);

static inline enum role series_role(const struct stats *stats, const struct overview *overview,
				    const struct series *series)
{
	return overview->roles[series->metric - stats->metrics];
}

/* Whether the series went above a threshold that the user gave. */
static inline bool series_has_wanted_bursts(const struct series *series)
{
	return series->bursts.is_asked_for && series->bursts.count;
}

#endif
