/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's own counts of what network interfaces and disks move, from sysfs. */
#ifndef PCMCTL_SELFTEST_STATISTICS_H
#define PCMCTL_SELFTEST_STATISTICS_H

#include "model/devices.h"

enum direction {
	TO_MEMORY, /* a packet received, or a disk read: an inbound write */
	FROM_MEMORY, /* a packet sent, or a disk write: an inbound read */
	DIRECTIONS,
};

struct traffic {
	double bytes[DIRECTIONS];
	double operations; /* packets or disk requests, in both directions together */
};

/**
 * struct statistic - the kernel's counts for one network interface or disk
 * @next: The next in the list, or NULL.
 * @address: The address of its PCI function.
 * @directory: Its directory in sysfs.
 * @is_disk: It is a disk, and not a network interface.
 * @valid: Every reading succeeded, and no count went backwards.
 * @read_ns: When it was last read.
 * @total: The counts at that time.
 * @rate: The counts per second between the last two readings.
 */
struct statistic {
	struct statistic *next;
	char address[sizeof(((struct device *)0)->address)];
	char *directory;
	bool is_disk;
	bool valid;
	uint64_t read_ns;
	struct traffic total, rate;
};

/*
 * Appends the interfaces and disks of the PCI function at @address to @list, which starts as NULL.
 * @sysfs is the directory of PCI devices.
 */
void statistics_find(struct statistic **list, const char *sysfs, const char *address);

/* Reads every entry of the list, and updates its total and its rate. */
void statistics_read(struct statistic *list);
void statistics_free(struct statistic *list);

#endif
