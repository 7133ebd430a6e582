/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's own counts of what network interfaces and disks move, from sysfs. */
#ifndef PCMCTL_SELFTEST_STATISTICS_H
#define PCMCTL_SELFTEST_STATISTICS_H

#include "model/devices.h"

enum direction {
	TO_MEMORY, /* received, or read from a disk: an inbound write */
	FROM_MEMORY,
	DIRECTIONS,
};

struct traffic {
	double bytes[DIRECTIONS];
	double operations; /* packets or disk requests, both ways */
};

/* One interface or disk. */
struct statistic {
	struct statistic *next;
	char address[sizeof(((struct device *)0)->address)]; /* of its PCI function */
	char *directory;
	bool is_disk;
	bool valid; /* every reading worked, and none went backwards */
	uint64_t read_ns;
	struct traffic total, rate; /* the rate is a second, between the last two readings */
};

/* Appends those of a PCI function to @list, which starts as NULL. */
void statistics_find(struct statistic **list, const char *sysfs, const char *address);
void statistics_read(struct statistic *list);
void statistics_free(struct statistic *list);

#endif
