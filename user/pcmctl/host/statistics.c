// SPDX-License-Identifier: GPL-2.0-only
/* Finds the interfaces, RDMA ports and disks of a PCI function in sysfs, and reads their counts. */
#include <dirent.h>
#include <glob.h>
#include <stdio.h>

#include "statistics.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/parse.h"

#define SECTOR_BYTES 512 /* the unit of a stat file, whatever the disk's sector size */
#define RDMA_WORD_BYTES 4 /* the unit of an RDMA port's data counters */
/* The deepest search below a PCI function. It is enough for SAS expanders and USB hubs. */
#define MAX_DEPTH 16

/* Positions in a disk's stat file. */
enum {
	STAT_READS = 0,
	STAT_SECTORS_READ = 2,
	STAT_WRITES = 4,
	STAT_SECTORS_WRITTEN = 6,
	STAT_FIELDS,
};

static bool read_numbers(const char *directory, const char *name, double *numbers, size_t count)
{
	char line[512], *rest = line;

	if (!read_sysfs_line(directory, name, line, sizeof(line)))
		return false;
	for (size_t i = 0; i < count; i++) {
		const char *word = strtok_r(i ? NULL : line, " ", &rest);
		uint64_t number;

		if (!word || !parse_unsigned(word, UINT64_MAX, &number))
			return false;
		numbers[i] = (double)number;
	}
	return true;
}

static bool read_disk(const char *directory, struct traffic *total)
{
	double fields[STAT_FIELDS];

	if (!read_numbers(directory, "stat", fields, STAT_FIELDS))
		return false;
	total->bytes[TO_MEMORY] = fields[STAT_SECTORS_READ] * SECTOR_BYTES;
	total->bytes[FROM_MEMORY] = fields[STAT_SECTORS_WRITTEN] * SECTOR_BYTES;
	total->operations = fields[STAT_READS] + fields[STAT_WRITES];
	return true;
}

static bool read_interface(const char *directory, struct traffic *total)
{
	double received, sent;

	if (!read_numbers(directory, "statistics/rx_bytes", &total->bytes[TO_MEMORY], 1) ||
	    !read_numbers(directory, "statistics/tx_bytes", &total->bytes[FROM_MEMORY], 1) ||
	    !read_numbers(directory, "statistics/rx_packets", &received, 1) ||
	    !read_numbers(directory, "statistics/tx_packets", &sent, 1))
		return false;
	total->operations = received + sent;
	return true;
}

static bool read_rdma_port(const char *directory, struct traffic *total)
{
	double received, sent;

	if (!read_numbers(directory, "counters/port_rcv_data", &received, 1) ||
	    !read_numbers(directory, "counters/port_xmit_data", &sent, 1))
		return false;
	total->bytes[TO_MEMORY] = received * RDMA_WORD_BYTES;
	total->bytes[FROM_MEMORY] = sent * RDMA_WORD_BYTES;
	return true;
}

static void read_statistic(struct statistic *statistic)
{
	static bool (*const readers[])(const char *directory, struct traffic *total) = {
		[STATISTIC_INTERFACE] = read_interface,
		[STATISTIC_RDMA] = read_rdma_port,
		[STATISTIC_DISK] = read_disk,
	};
	struct traffic before = statistic->total, *total = &statistic->total;
	bool was_readable = statistic->readable || !statistic->read_ns;
	uint64_t now_ns = monotonic_ns();
	double seconds = (double)(now_ns - statistic->read_ns) / NS_PER_S;

	statistic->readable =
		!statistic->switched_off && readers[statistic->kind](statistic->directory, total);
	statistic->valid = was_readable && statistic->readable;
	statistic->read_ns = now_ns;
	for (size_t way = 0; way < DIRECTIONS; way++) {
		statistic->valid &= total->bytes[way] >= before.bytes[way];
		statistic->rate.bytes[way] = (total->bytes[way] - before.bytes[way]) / seconds;
	}
	statistic->rate.operations = (total->operations - before.operations) / seconds;
}

void statistics_read(struct statistic *list)
{
	for (; list; list = list->next)
		read_statistic(list);
}

/*
 * An RDMA port may count its interface's packets too, and the interface may leave RDMA out. The
 * higher of the two therefore counts no byte twice.
 */
bool statistics_rate(const struct statistic *list, double bytes[DIRECTIONS])
{
	double sums[DIRECTIONS][STATISTIC_KINDS] = { 0 };

	for (; list; list = list->next) {
		if (!list->valid)
			return false;
		for (size_t way = 0; way < DIRECTIONS; way++)
			sums[way][list->kind] += list->rate.bytes[way];
	}
	for (size_t way = 0; way < DIRECTIONS; way++) {
		double packets = sums[way][STATISTIC_INTERFACE], rdma = sums[way][STATISTIC_RDMA];

		bytes[way] = sums[way][STATISTIC_DISK] + (packets > rdma ? packets : rdma);
	}
	return true;
}

static bool read_count(const char *directory, const char *name, uint64_t *count)
{
	char line[32];

	return read_sysfs_line(directory, name, line, sizeof(line)) &&
	       parse_unsigned(line, UINT64_MAX, count);
}

bool statistic_add_drops(const struct statistic *statistic, struct drops *drops)
{
	static const char *const files[DROP_KINDS] = {
		[DROPS_MISSED] = "statistics/rx_missed_errors",
		[DROPS_FIFO] = "statistics/rx_fifo_errors",
		[DROPS_OVER] = "statistics/rx_over_errors",
		[DROPS_DROPPED] = "statistics/rx_dropped",
	};

	for (size_t kind = 0; kind < DROP_KINDS; kind++) {
		uint64_t count;

		if (!read_count(statistic->directory, files[kind], &count))
			return false;
		drops->packets[kind] += count;
	}
	return true;
}

double statistic_read_speed(const struct statistic *statistic)
{
	uint64_t speed;

	/* An unknown speed is -1, which old kernels print without its sign. */
	return read_count(statistic->directory, "speed", &speed) && speed < INT32_MAX ?
		       (double)speed :
		       0;
}

/*
 * A switchdev representor, such as pf0vf3 or c1pf0, reports another function's traffic with the
 * directions reversed. Counting it would count those bytes twice.
 */
static bool is_representor(const char *directory)
{
	char name[64];

	return read_sysfs_line(directory, "phys_port_name", name, sizeof(name)) &&
	       strstr(name, "pf");
}

static void append(struct statistic **list, const char *directory, const char *address,
		   enum statistic_kind kind)
{
	uint64_t counts;

	while (*list)
		list = &(*list)->next;
	*list = allocate(1, sizeof(**list));
	snprintf((*list)->address, sizeof((*list)->address), "%s", address);
	(*list)->directory = format_string("%s", directory);
	(*list)->kind = kind;
	(*list)->switched_off = read_count(directory, "queue/iostats", &counts) && !counts;
	(*list)->valid = true;
}

/*
 * Keeps the search within one PCI function. Symlinks lead to other functions, such as VFs, and so
 * does the pci* directory below a VMD function.
 */
static int is_own_directory(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && entry->d_name[0] != '.' &&
	       strncmp(entry->d_name, "pci", 3) != 0;
}

/*
 * Appends the interfaces and disks below @directory. The search is recursive because drivers put
 * them at different depths: net/eth0, nvme/nvme0/nvme0n1, host0/.../block/sda. With NVMe multipath,
 * the visible disk is below no PCI function, but each controller has a hidden disk that has
 * statistics.
 */
static void search(struct statistic **list, const char *directory, /* NOLINT(misc-no-recursion) */
		   const char *address, unsigned int depth)
{
	bool is_disk = has_entry(directory, "stat") && has_entry(directory, "queue");
	struct dirent **entries = NULL;
	int count;

	if (is_disk || has_entry(directory, "statistics/rx_bytes")) {
		if (!is_representor(directory))
			append(list, directory, address,
			       is_disk ? STATISTIC_DISK : STATISTIC_INTERFACE);
		return;
	}
	count = depth < MAX_DEPTH ? scandir(directory, &entries, is_own_directory, versionsort) : 0;
	for (int i = 0; i < count; i++) {
		char *path = format_string("%s/%s", directory, entries[i]->d_name);

		search(list, path, address, depth + 1);
		free(path);
		free(entries[i]);
	}
	free(entries);
}

void statistics_find(struct statistic **list, const char *sysfs, const char *address)
{
	char *directory = format_string("%s/%s", sysfs, address);

	search(list, directory, address, 0);
	free(directory);
}

void statistics_find_rdma(struct statistic **list, const char *sysfs, const char *address)
{
	char *pattern = format_string("%s/%s/infiniband/*/ports/*/counters", sysfs, address);
	glob_t found = { 0 };

	if (!glob(pattern, 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			*strrchr(found.gl_pathv[i], '/') = '\0';
			append(list, found.gl_pathv[i], address, STATISTIC_RDMA);
		}
	}
	globfree(&found);
	free(pattern);
}

void text_statistic_name(struct text *text, const struct statistic *statistic)
{
	static const char digits[] = "0123456789", rdma[] = "/infiniband/";
	const char *name = basename(statistic->directory);

	if (statistic->kind == STATISTIC_RDMA) {
		name = strstr(statistic->directory, rdma) + strlen(rdma);
		text_bytes(text, name, strcspn(name, "/"));
		return;
	}
	/* With NVMe multipath, nvme4c7n1 is controller 7's hidden path to the disk nvme4n1. */
	if (statistic->kind == STATISTIC_DISK && strncmp(name, "nvme", 4) == 0) {
		const char *rest = name + 4 + strspn(name + 4, digits);

		text_bytes(text, name, rest - name);
		name = *rest == 'c' ? rest + 1 + strspn(rest + 1, digits) : rest;
	}
	text_add(text, name);
}

void statistics_free(struct statistic *list)
{
	while (list) {
		struct statistic *next = list->next;

		free(list->directory);
		free(list);
		list = next;
	}
}
