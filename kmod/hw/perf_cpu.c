// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf programs the uncore from each socket's first online CPU, and moves only when that CPU goes
 * offline. Its choice therefore depends on past hotplug events. No exported function tells it, so
 * it is read from sysfs.
 */

#include <linux/fs.h>
#include <linux/slab.h>

#include "perf_cpu.h"

/* perf uses the same CPUs for all its uncore PMUs, and every Xeon has one of these two PMUs. */
static const char *const mask_files[] = {
	"/sys/bus/event_source/devices/uncore_cha_0/cpumask",
	"/sys/bus/event_source/devices/uncore_cbox_0/cpumask",
};

static bool read_mask(const char *path, struct cpumask *cpus)
{
	struct file *file = filp_open(path, O_RDONLY, 0);
	loff_t position = 0;
	bool found;
	char *text;

	if (IS_ERR(file))
		return false;
	text = kzalloc(PAGE_SIZE, GFP_KERNEL);
	found = text && kernel_read(file, text, PAGE_SIZE - 1, &position) > 0 &&
		!cpulist_parse(text, cpus);
	kfree(text);
	filp_close(file, NULL);
	return found;
}

void pcmon_find_perf_cpus(struct cpumask *cpus)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(mask_files); i++)
		if (read_mask(mask_files[i], cpus))
			return;
	cpumask_clear(cpus);
}
