/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the parts of the regions share. */
#ifndef PCMON_REGION_H
#define PCMON_REGION_H

#include <linux/perf_event.h>
#include <pthread.h>

#include "internal.h"
#include "pcmon_regions.h"

#define REGION_PMU_ROOT "/sys/bus/event_source/devices"
#define REGION_NOT_COUNTED UINT64_MAX

/* region_events.c: from names to perf's encodings. */

struct region_event {
	char name[128];
	uint64_t config[3];
	uint32_t type;
	bool user_only;
	bool fell_back; /* user_only, though the name does not say so */
};

/* @events has room for PCMON_REGION_MAX_EVENTS. Returns how many there are. */
int region_events_parse(const char *list, const char *pmu_root, struct region_event *events);

/* region_group.c: events that are on the counters together. */

struct region_plan {
	struct region_event events[PCMON_REGION_MAX_EVENTS];
	uint64_t groups[PCMON_REGION_MAX_EVENTS]; /* each a bit an event */
	unsigned int event_count, group_count;
	bool user_only;
};

/* What a read() of a group gives. */
struct region_reading {
	uint64_t count, enabled_ns, running_ns;
	uint64_t values[PCMON_REGION_MAX_EVENTS];
};

struct region_member {
	const volatile struct perf_event_mmap_page *page; /* or NULL */
	uint32_t seen; /* the page's sequence number */
	unsigned int column;
	int fd;
};

struct region_group {
	struct region_member members[PCMON_REGION_MAX_EVENTS]; /* software events come last */
	unsigned int count, hardware_count;
	bool mapped;
};

int region_plan_make(struct region_plan *plan, const char *events);
/* For the calling thread, and stopped. */
int region_group_open(struct region_group *group, const struct region_plan *plan, uint64_t events);
void region_group_map(struct region_group *group);
void region_group_close(struct region_group *group, bool forked);
bool region_group_switch(const struct region_group *group, bool on);
bool region_group_read(const struct region_group *group, struct region_reading *reading);

/* region_file.c: the CSV. */

struct region_row {
	char name[PCMON_REGION_MAX_NAME + 1];
	uint64_t start_ns, duration_ns;
	uint64_t counts[]; /* one an event */
};

struct region_rows {
	char *data;
	size_t count, row_size;
};

static inline struct region_row *region_row_at(const struct region_rows *rows, size_t index)
{
	return (struct region_row *)(rows->data + index * rows->row_size);
}

struct region_file {
	pthread_mutex_t lock; /* guards all below, and keeps lines whole */
	int fd, error;
	unsigned int event_count;
	size_t length;
	char text[65536];
};

int region_file_open(struct region_file *file, const char *path, const struct region_plan *plan);
/* Once a write has failed, nothing more is written, and these fail. */
int region_file_write(struct region_file *file, int thread, const struct region_rows *rows);
int region_file_close(struct region_file *file);

/* region_meter.c: one thread's counters and rows. */

struct region_meter;

int region_meter_new(const struct region_plan *plan, struct region_file *file, uint64_t origin_ns,
		     struct region_meter **result);
void region_meter_free(struct region_meter *meter, bool forked);
int region_meter_begin(struct region_meter *meter, const char *name);
int region_meter_end(struct region_meter *meter);
bool region_meter_busy(const struct region_meter *meter);
int region_meter_flush(struct region_meter *meter);

#endif
