// SPDX-License-Identifier: GPL-2.0-only
/* The tables of processors that pcm-raw prints for -edp. */
#include <criterion/criterion.h>

#include "compat/pcm_raw_topology.h"
#include "made_up_sysfs.h"
#include "util/memory.h"

Test(pcm_raw_topology, threads_tiles_and_packages, .init = sysfs_set_up, .fini = sysfs_tear_down)
{
	/* CPU 3 is offline, and cores 0 and 4 of the first socket share an L2 cache. */
	struct cpu items[] = {
		{ .number = 0, .socket = 0, .core = 0 },
		{ .number = 1, .socket = 1, .core = 0 },
		{ .number = 2, .socket = 0, .core = 4 },
		{ .number = 4, .socket = 0, .core = 0 },
	};
	const struct cpus cpus = { .items = items, .count = ARRAY_SIZE(items) };
	struct text text = { 0 };

	for (size_t i = 0; i < cpus.count; i++) {
		char *path = format_string("%s/system/cpu/cpu%u/cache/index2/id", sysfs_root,
					   items[i].number);

		make_parents(path);
		put_bytes(path, items[i].socket ? "7\n" : "5\n", 2);
	}
	pcm_raw_add_topology(&text, &cpus, sysfs_root);
	cr_expect(strstr(text_string(&text),
			 "\n4               1               0               5               0   "));
	cr_expect(strstr(text.data, "Processors\n0              0,4\n1              0\n\n"));
	cr_expect(strstr(text.data, "Core       (0,4)(1)(2)\nTile / L2$ (0,2,4)(1)\n"));
	text_free(&text);
}
