// SPDX-License-Identifier: GPL-2.0-only
/* Finds the uncore's dies in sysfs, and reads their clocks. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "uncore_dies.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/parse.h"

#define DIE_FOLDERS "system/cpu/intel_uncore_frequency/uncore[0-9]*"

static bool read_number(const char *directory, const char *name, uint64_t *number)
{
	char line[32];

	return read_sysfs_line(directory, name, line, sizeof(line)) &&
	       parse_unsigned(line, INT_MAX, number);
}

/* Linux has a folder for each cluster of a die. The first cluster stands for the die. */
static void add_die(struct uncore_dies *dies, const char *directory)
{
	struct uncore_die die = { .socket = -1 };
	uint64_t number;

	if (read_number(directory, "fabric_cluster_id", &number) && number != 0)
		return;
	if (read_number(directory, "package_id", &number))
		die.socket = (int)number;
	for (size_t i = 0; i < dies->count; i++)
		die.position += dies->items[i].socket == die.socket;
	read_sysfs_line(directory, "agent_types", die.agents, sizeof(die.agents));
	die.directory = format_string("%s", directory);
	dies->items = reallocate(dies->items, dies->count + 1, sizeof(die));
	dies->items[dies->count++] = die;
	if (die.position >= dies->per_socket)
		dies->per_socket = die.position + 1;
}

void uncore_dies_find(struct uncore_dies *dies, const char *devices)
{
	glob_t folders;

	*dies = (struct uncore_dies){ 0 };
	find_paths(devices, DIE_FOLDERS, &folders);
	for (size_t i = 0; i < folders.gl_pathc; i++)
		add_die(dies, folders.gl_pathv[i]);
	globfree(&folders);
	/* Without the sockets' ids, each socket is taken to have as many dies as the others. */
	if (dies->count && dies->items[0].socket < 0)
		dies->per_socket /= count_sockets(devices) ?: 1;
	if (dies->per_socket > MAX_UNCORE_DIES)
		dies->per_socket = MAX_UNCORE_DIES;
}

void uncore_dies_release(struct uncore_dies *dies)
{
	for (size_t i = 0; i < dies->count; i++)
		free(dies->items[i].directory);
	free(dies->items);
	*dies = (struct uncore_dies){ 0 };
}

double uncore_die_gigahertz(const struct uncore_dies *dies, unsigned int socket,
			    unsigned int position)
{
	for (size_t i = 0; i < dies->count; i++) {
		const struct uncore_die *die = &dies->items[i];
		uint64_t kilohertz;

		if (die->socket == (int)socket && die->position == position &&
		    read_number(die->directory, "current_freq_khz", &kilohertz))
			return (double)kilohertz / 1e6;
	}
	return NAN;
}

const char *uncore_die_agents(const struct uncore_dies *dies, unsigned int position)
{
	for (size_t i = 0; i < dies->count; i++)
		if (dies->items[i].position == position)
			return dies->items[i].agents;
	return "";
}
