// SPDX-License-Identifier: GPL-2.0-only
/* Reads a made-up resctrl file system. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "host/resctrl.h"
#include "made_up_sysfs.h"
#include "util/memory.h"

#define ROOT "resctrl"

/* Two caches, of which the first has two CPUs. */
static struct resctrl_cpu cpus[] = {
	{ .number = 0, .cache = 0, .first_of_cache = true },
	{ .number = 1, .cache = 0 },
	{ .number = 2, .cache = 11, .first_of_cache = true },
};

TestSuite(resctrl, .init = sysfs_set_up, .fini = sysfs_tear_down);

static void put_file(const char *group, const char *name, const char *text)
{
	put_bytes(format_string(ROOT "%s/%s", group, name), text, strlen(text));
}

/* The second cache has ten times the first one's bytes. Each has a sub-NUMA node with all of them. */
static void put_group(const char *group, const char *cpu_list, const char *tasks, int bytes)
{
	static const char *const folders[] = { "mon_L3_00", "mon_L3_00/mon_sub_L3_00", "mon_L3_11",
					       "mon_L3_11/mon_sub_L3_01" };
	static const char *const events[] = { "llc_occupancy", "mbm_local_bytes",
					      "mbm_total_bytes" };

	put_file(group, "cpus_list", cpu_list);
	put_file(group, "tasks", tasks);
	for (size_t folder = 0; folder < ARRAY_SIZE(folders); folder++) {
		for (int event = 0; event < RESCTRL_EVENTS; event++) {
			char name[80], number[32];

			snprintf(name, sizeof(name), "mon_data/%s/%s", folders[folder],
				 events[event]);
			snprintf(number, sizeof(number), "%d\n",
				 bytes * (event + 1) * (folder < 2 ? 1 : 10));
			put_file(group, name, number);
		}
	}
}

/* Reads again, and returns the local bytes of the first cache since the last read. */
static double local_bytes(void)
{
	struct resctrl_reading before = cpus[0].whole;

	resctrl_read(ROOT, cpus, ARRAY_SIZE(cpus));
	return resctrl_difference(&before, &cpus[0].whole, RESCTRL_LOCAL);
}

Test(resctrl, each_byte_is_in_the_sum_once)
{
	put_group("", "0\n", "1\n", 1000);
	put_group("/mon_groups/web", "\n", "7\n", 300);
	put_group("/.batch", "1-2\n", "", 50);
	put_group("/.batch/mon_groups/job", "2\n", "", 20);
	put_group("/locked", "1\n", "", 4);
	put_file("/locked", "mode", "pseudo-locked\n");
	put_file("/info", "last_cmd_status", "ok\n");
	resctrl_read(ROOT, cpus, ARRAY_SIZE(cpus));
	cr_expect_eq(cpus[0].whole.bytes[RESCTRL_OCCUPANCY], 1050);
	cr_expect_eq(cpus[1].whole.bytes[RESCTRL_OCCUPANCY], 0);
	cr_expect_eq(cpus[2].whole.bytes[RESCTRL_TOTAL], 31500);
	cr_expect(!cpus[0].own.groups && !cpus[1].own.groups && cpus[2].own.groups);
	cr_expect_eq(cpus[2].own.bytes[RESCTRL_LOCAL], 400);
}

Test(resctrl, a_count_is_unknown_while_groups_change_or_fail)
{
	cr_expect(isnan(local_bytes()));
	put_group("", "0-2\n", "1\n", 1000);
	put_group("/mon_groups/web", "\n", "7\n", 10);
	cr_expect(isnan(local_bytes()));
	put_group("", "0-2\n", "1\n", 1500);
	cr_expect_eq(local_bytes(), 1000);

	/* The root's count loses a removed group's bytes, even if it still grows. */
	cr_assert(!rename(ROOT "/mon_groups/web", "removed"));
	put_group("", "0-2\n", "1\n", 1990);
	cr_expect(isnan(local_bytes()));
	cr_expect_eq(local_bytes(), 0);
	put_group("", "0-2\n", "1\n", 5);
	cr_expect(isnan(local_bytes()));

	put_file("", "mon_data/mon_L3_00/mbm_local_bytes", "Unavailable\n");
	put_file("", "mon_data/mon_L3_11/llc_occupancy", "Error\n");
	cr_expect(isnan(local_bytes()) && isnan(cpus[2].whole.bytes[RESCTRL_OCCUPANCY]));
	cr_expect_eq(cpus[0].whole.bytes[RESCTRL_OCCUPANCY], 5);
	put_group("", "0-2\n", "1\n", 6);
	cr_expect(isnan(local_bytes()));
	put_group("", "0-2\n", "1\n", 8);
	cr_expect_eq(local_bytes(), 4);
}
