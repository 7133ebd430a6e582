// SPDX-License-Identifier: GPL-2.0-only
/* Prints which core, caches and package each CPU has, in PCM's layout. See pcm_raw_topology.h. */
#include <limits.h>

#include "pcm_raw_topology.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/parse.h"

#define UNKNOWN (-1)

/* What several CPUs can share. */
enum level {
	CORE,
	TILE, /* the cores that share an L2 cache */
	L3,
	LEVELS,
};

struct place {
	const struct cpu *cpu;
	int ids[LEVELS];
};

static int cache_id(const char *devices, const struct cpu *cpu, unsigned int index)
{
	char *directory =
		format_string("%s/system/cpu/cpu%u/cache/index%u", devices, cpu->number, index);
	char line[32];
	uint64_t id;
	bool known = read_sysfs_line(directory, "id", line, sizeof(line)) &&
		     parse_unsigned(line, INT_MAX, &id);

	free(directory);
	return known ? (int)id : UNKNOWN;
}

static bool share(const struct place *a, const struct place *b, enum level level)
{
	return a->cpu->socket == b->cpu->socket && a->ids[level] == b->ids[level] &&
	       (level != CORE || a->cpu->die == b->cpu->die);
}

/* Returns how many CPUs before the one at @index share that level with it. */
static size_t rank(const struct place *places, size_t index, enum level level)
{
	size_t count = 0;

	for (size_t i = 0; i < index; i++)
		count += share(&places[i], &places[index], level);
	return count;
}

static void add_processors(struct text *text, const struct place *places, size_t count)
{
	static const char *const headings[] = {
		"OS_Processor", "Thread_Id", "Core_Id", "Tile_Id", "Package_Id", "Core_Type",
	};
	/* These are PCM's words. Its type of a CPU that is not a hybrid is "invalid". */
	static const char *const types[] = {
		[CORE_UNIFORM] = "invalid",
		[CORE_PERFORMANCE] = "Core",
		[CORE_EFFICIENT] = "Atom",
		[CORE_LOW_POWER] = "Atom",
	};

	text_add(text, "\n=====  Processor topology  =====\n");
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		text_printf(text, "%-16s", headings[i]);
	text_add(text, "Native_CPU_Model\n");
	for (size_t i = 0; i < count; i++)
		text_printf(text, "%-16u%-16zu%-16d%-16d%-16u%-16s%-16d\n", places[i].cpu->number,
			    rank(places, i, CORE), places[i].ids[CORE], places[i].ids[TILE],
			    places[i].cpu->socket, types[places[i].cpu->kind], UNKNOWN);
}

static void add_packages(struct text *text, const struct place *places, size_t count)
{
	text_add(text,
		 "=====  Placement on packages  =====\nPackage Id.    Core Id.     Processors\n");
	for (size_t first = 0; first < count; first++) {
		unsigned int socket = places[first].cpu->socket;
		size_t i = 0;

		while (places[i].cpu->socket != socket)
			i++;
		if (i != first)
			continue;
		text_printf(text, "%-15u", socket);
		for (; i < count; i++)
			if (places[i].cpu->socket == socket && !rank(places, i, CORE))
				text_printf(text, "%s%d", i == first ? "" : ",",
					    places[i].ids[CORE]);
		text_char(text, '\n');
	}
}

/* Adds the CPUs that share each core or cache, as in "(0,2)(1,3)". */
static void add_sharing(struct text *text, const struct place *places, size_t count,
			enum level level)
{
	for (size_t first = 0; first < count; first++) {
		if (rank(places, first, level))
			continue;
		for (size_t i = first; i < count; i++)
			if (share(&places[first], &places[i], level))
				text_printf(text, "%c%u", i == first ? '(' : ',',
					    places[i].cpu->number);
		text_char(text, ')');
	}
	text_char(text, '\n');
}

void pcm_raw_add_topology(struct text *text, const struct cpus *cpus, const char *devices)
{
	static const char *const labels[LEVELS] = {
		[CORE] = "Core       ",
		[TILE] = "Tile / L2$ ",
		[L3] = "L3$ ",
	};
	struct place *places = allocate(cpus->count, sizeof(*places));

	for (size_t i = 0; i < cpus->count; i++) {
		places[i].cpu = &cpus->items[i];
		places[i].ids[CORE] = (int)cpus->items[i].core;
		places[i].ids[TILE] = cache_id(devices, &cpus->items[i], 2);
		places[i].ids[L3] = cache_id(devices, &cpus->items[i], 3);
	}
	add_processors(text, places, cpus->count);
	add_packages(text, places, cpus->count);
	text_add(text, "\n=====  Core/Tile sharing  =====\nLevel      Processors\n");
	for (enum level level = 0; level < LEVELS; level++) {
		text_add(text, labels[level]);
		add_sharing(text, places, cpus->count, level);
	}
	text_char(text, '\n');
	free(places);
}
