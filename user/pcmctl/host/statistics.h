/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's own counts of what network interfaces, RDMA ports and disks move, from sysfs. */
#ifndef PCMCTL_HOST_STATISTICS_H
#define PCMCTL_HOST_STATISTICS_H

#include "util/text.h"

enum direction {
	TO_MEMORY, /* a packet received, or a disk read: an inbound write */
	FROM_MEMORY, /* a packet sent, or a disk write: an inbound read */
	DIRECTIONS,
};

enum statistic_kind {
	STATISTIC_INTERFACE,
	STATISTIC_RDMA,
	STATISTIC_DISK,
	STATISTIC_KINDS,
};

struct traffic {
	double bytes[DIRECTIONS];
	double operations; /* packets or disk requests, in both directions together */
};

/**
 * struct statistic - the kernel's counts for one network interface, RDMA port or disk
 * @next: The next in the list, or NULL.
 * @address: The address of its PCI function.
 * @directory: Its directory in sysfs.
 * @kind: What it belongs to.
 * @switched_off: It is a disk for which Linux keeps no counts, so it is never readable.
 * @readable: The last reading succeeded.
 * @valid: So did any reading just before it, and no count went backwards between the two.
 * @read_ns: When it was last read.
 * @total: The counts at that time.
 * @rate: The counts per second between the last two readings.
 */
struct statistic {
	struct statistic *next;
	char address[24];
	char *directory;
	enum statistic_kind kind;
	bool switched_off, readable, valid;
	uint64_t read_ns;
	struct traffic total, rate;
};

/*
 * Appends the interfaces and disks of the PCI function at @address to @list, which starts as NULL.
 * @sysfs is the directory of PCI devices.
 */
void statistics_find(struct statistic **list, const char *sysfs, const char *address);
/* Does the same for its RDMA ports. Their bytes may be in an interface's counts too. */
void statistics_find_rdma(struct statistic **list, const char *sysfs, const char *address);
/* Appends the name that users know, such as eth0, mlx5_0 or nvme4n1. It may hold any byte. */
void text_statistic_name(struct text *text, const struct statistic *statistic);

/* Reads every entry of the list, and updates its total and its rate. */
void statistics_read(struct statistic *list);
void statistics_free(struct statistic *list);
/*
 * Gives the bytes per second of one function's list, between its last two readings. Returns false
 * if an entry is not valid.
 */
bool statistics_rate(const struct statistic *list, double bytes[DIRECTIONS]);

/* How an interface loses packets. A driver may count one loss as several of the first three. */
enum drop_kind {
	DROPS_MISSED, /* the host did not take them from the NIC in time */
	DROPS_FIFO, /* the NIC's own buffer was full */
	DROPS_OVER, /* likewise */
	DROPS_DROPPED, /* no buffer was free, or Linux does not know their protocol */
	DROP_KINDS,
};

/* The packets that were received and lost, since the driver last reset the counts. */
struct drops {
	uint64_t packets[DROP_KINDS];
};

/* Adds an interface's counts to @drops. Returns false if one cannot be read. */
bool statistic_add_drops(const struct statistic *statistic, struct drops *drops);
/* Returns an interface's line rate in Mbit/s, or 0 if it is down or does not say. */
double statistic_read_speed(const struct statistic *statistic);

#endif
