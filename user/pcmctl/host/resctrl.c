// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the monitoring files of resctrl. Its root and the folders in that are control groups, and
 * each of those has monitoring groups in mon_groups/. A control group's files include its
 * monitoring groups, and a cache's files include its sub-NUMA nodes.
 */
#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "resctrl.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/parse.h"

#define FEATURES_BYTES 4096
#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static const char *const event_names[RESCTRL_EVENTS] = {
	[RESCTRL_OCCUPANCY] = "llc_occupancy",
	[RESCTRL_LOCAL] = "mbm_local_bytes",
	[RESCTRL_TOTAL] = "mbm_total_bytes",
};

/* One pass through the groups. @groups identifies all that it has met. */
struct walk {
	struct resctrl_cpu *cpus;
	size_t count;
	uint64_t groups;
};

bool resctrl_is_mounted(const char *root)
{
	return has_entry(root, "mon_data");
}

bool resctrl_has_event(const char *root, enum resctrl_event event)
{
	char *path = format_string("%s/info/L3_MON/mon_features", root);
	struct text features = { 0 };
	bool found = !text_read_file(&features, path, FEATURES_BYTES) &&
		     strstr(text_string(&features), event_names[event]);

	text_free(&features);
	free(path);
	return found;
}

struct resctrl_cpu *resctrl_make_cpus(const struct cpus *cpus, const char *devices)
{
	struct resctrl_cpu *made = allocate(cpus->count, sizeof(*made));

	for (size_t i = 0; i < cpus->count; i++) {
		made[i].number = cpus->items[i].number;
		made[i].cache = cpu_cache_id(devices, &cpus->items[i], 3);
		made[i].first_of_cache = true;
		for (size_t other = 0; other < i; other++)
			made[i].first_of_cache &=
				made[other].cache != made[i].cache ||
				cpus->items[other].socket != cpus->items[i].socket;
	}
	return made;
}

/* In place of a number, a file may have "Unavailable" or "Error". */
static void add_files(struct resctrl_reading *reading, const char *group, int cache)
{
	for (size_t event = 0; event < RESCTRL_EVENTS; event++) {
		char name[64], line[32];
		uint64_t bytes;

		snprintf(name, sizeof(name), "mon_data/mon_L3_%02d/%s", cache, event_names[event]);
		if (read_sysfs_line(group, name, line, sizeof(line)) &&
		    parse_unsigned(line, UINT64_MAX, &bytes))
			reading->bytes[event] += (double)bytes;
		else
			reading->bytes[event] = NAN;
	}
}

/*
 * Returns a number for the group, or 0 if it monitors nothing. A group that is made again or moved
 * gets another number. A pseudo-locked group keeps its files, but has given up its counters.
 */
static uint64_t identify(const char *group)
{
	char *path = format_string("%s/mon_data", group), mode[32];
	uint64_t number = 0;
	struct stat folder;

	read_sysfs_line(group, "mode", mode, sizeof(mode));
	if (!strstr(mode, "pseudo") && !stat(path, &folder)) {
		number = folder.st_ino;
		for (const char *letter = group; *letter; letter++)
			number = (number ^ (number >> 32) ^ (unsigned char)*letter) * HASH_FACTOR;
	}
	free(path);
	return number;
}

/* A group's tasks are counted wherever they run, so a group that has any is not one CPU's. */
static struct resctrl_cpu *find_owner(const struct walk *walk, const char *group)
{
	char line[32];
	uint64_t number;

	if (!read_sysfs_line(group, "cpus_list", line, sizeof(line)) ||
	    !parse_unsigned(line, UINT_MAX, &number) ||
	    read_sysfs_line(group, "tasks", line, sizeof(line)))
		return NULL;
	for (size_t i = 0; i < walk->count; i++)
		if (walk->cpus[i].number == number)
			return &walk->cpus[i];
	return NULL;
}

/* Returns whether @group monitors anything. */
static bool read_group(struct walk *walk, const char *group)
{
	uint64_t number = identify(group);
	struct resctrl_cpu *owner = number ? find_owner(walk, group) : NULL;

	walk->groups += number;
	if (owner) {
		owner->own = (struct resctrl_reading){ .groups = number };
		add_files(&owner->own, group, owner->cache);
	}
	return number;
}

/* Calls @visit for each folder in @parent. A group's name may have any character, or start with a dot. */
static void for_each_folder(struct walk *walk, const char *parent,
			    void (*visit)(struct walk *walk, const char *group))
{
	DIR *directory = opendir(parent);

	for (struct dirent *entry; directory && (entry = readdir(directory));) {
		char *group;

		if (entry->d_type != DT_DIR || strcmp(entry->d_name, ".") == 0 ||
		    strcmp(entry->d_name, "..") == 0)
			continue;
		group = format_string("%s/%s", parent, entry->d_name);
		visit(walk, group);
		free(group);
	}
	if (directory)
		closedir(directory);
}

static void read_monitoring_group(struct walk *walk, const char *group)
{
	read_group(walk, group);
}

static void read_control_group(struct walk *walk, const char *group)
{
	char *children;

	if (!read_group(walk, group))
		return;
	for (size_t i = 0; i < walk->count; i++)
		if (walk->cpus[i].first_of_cache)
			add_files(&walk->cpus[i].whole, group, walk->cpus[i].cache);
	children = format_string("%s/mon_groups", group);
	for_each_folder(walk, children, read_monitoring_group);
	free(children);
}

void resctrl_read(const char *root, struct resctrl_cpu *cpus, size_t count)
{
	struct walk walk = { .cpus = cpus, .count = count };

	for (size_t i = 0; i < count; i++) {
		cpus[i].own = (struct resctrl_reading){ 0 };
		cpus[i].whole = (struct resctrl_reading){ 0 };
	}
	if (!resctrl_is_mounted(root))
		return;
	read_control_group(&walk, root);
	for_each_folder(&walk, root, read_control_group);
	for (size_t i = 0; i < count; i++)
		cpus[i].whole.groups = walk.groups;
}

/* A group that is removed takes its count out of the sum. */
double resctrl_difference(const struct resctrl_reading *before, const struct resctrl_reading *now,
			  enum resctrl_event event)
{
	double bytes = now->bytes[event] - before->bytes[event];

	return now->groups && now->groups == before->groups && bytes >= 0 ? bytes : NAN;
}
