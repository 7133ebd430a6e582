// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the boxes of the last-level cache. Their MSRs are known, so the only question is how many a
 * socket has. struct cpudb_cha_probe lists the ways to learn that.
 */

#include <linux/bitfield.h>
#include <asm/processor.h>

#include "hw/inventory.h"
#include "cha.h"
#include "discovery.h"
#include "ubox.h"

#define CPUID_CACHES 4
#define CPUID_CACHE_LEVEL GENMASK(7, 5)
#define LAST_CACHE_INDEX 3
#define SETS_A_SLICE 2048

/* Returns the number of cores in a package. CPUID counts the offline ones too. */
static unsigned int cores_a_package(void)
{
	unsigned int eax, threads_a_core, threads_a_package, ecx, edx;

	cpuid_count(CPUID_TOPOLOGY, 0, &eax, &threads_a_core, &ecx, &edx);
	cpuid_count(CPUID_TOPOLOGY, 1, &eax, &threads_a_package, &ecx, &edx);
	return (u16)threads_a_core ? (u16)threads_a_package / (u16)threads_a_core : 0;
}

/* Some CPUs keep the slices of cores that are disabled. Only the size of the cache shows those. */
static unsigned int slices_by_cache_size(void)
{
	unsigned int eax, ebx, last_set, edx;

	cpuid_count(CPUID_CACHES, LAST_CACHE_INDEX, &eax, &ebx, &last_set, &edx);
	return FIELD_GET(CPUID_CACHE_LEVEL, eax) == 3 ? (last_set + 1) / SETS_A_SLICE : 0;
}

/* Counts the bits in the capability registers. Returns 0 if they cannot be read. */
static unsigned int count_by_capid(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	const struct cpudb_cha_probe *cha = &probe->cha;
	struct pci_dev *dev;
	u32 low, high = 0;
	bool failed;

	dev = pcmon_next_function(probe->ubox, socket->package, cha->capid_device, NULL);
	failed = !dev || pci_read_config_dword(dev, cha->capid_offset, &low) ||
		 pci_read_config_dword(dev, cha->capid_offset + 4, &high) ||
		 (low & high) == U32_MAX;
	pci_dev_put(dev);
	return failed ? 0 : hweight64(((u64)high << 32 | low) & cha->capid_mask);
}

/* Counts up to the last box that can be read, so that a faulty one before it is still included. */
static unsigned int count_by_trying(struct pcmon_socket *socket,
				    const struct cpudb_box_probe *probe)
{
	const struct cpudb_cha_probe *cha = &probe->cha;
	unsigned int count = cha->boxes->count;
	u64 control;

	while (count &&
	       pcmon_socket_read_msr(socket, cpudb_box_msr(cha->boxes, count - 1), &control))
		count--;
	return count;
}

/*
 * Counts the boxes in the discovery tables. Boxes are numbered without gaps, so a list with a gap
 * has lost entries, and gives 0.
 */
static int count_by_discovery(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	const struct cpudb_cha_probe *cha = &probe->cha;
	DECLARE_BITMAP(listed, CPUDB_MAX_RANGE_BOXES);
	unsigned int count;
	int err;

	err = pcmon_discover_range(socket, probe, CPUDB_UNIT_CHA, cha->boxes, listed);
	if (err)
		return err;
	count = bitmap_weight(listed, cha->boxes->count);
	return bitmap_full(listed, count) ? count : 0;
}

/* Returns the number of boxes, or 0 if nothing tells it, or a negative error. */
static int count_boxes(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	const struct cpudb_cha_probe *cha = &probe->cha;
	unsigned int count = 0;
	u64 value;

	if (cha->count_msr && !pcmon_socket_read_msr(socket, cha->count_msr, &value))
		count = value & cha->count_mask;
	if (!count && cha->capid_device)
		count = count_by_capid(socket, probe);
	if (!count && cha->discovered)
		return count_by_discovery(socket, probe);
	if (!count && cha->by_cpuid)
		count = slices_by_cache_size();
	if (cha->by_cpuid)
		return max(count, cores_a_package());
	if (cha->try_all)
		return count_by_trying(socket, probe);
	return min_t(unsigned int, count, INT_MAX);
}

int pcmon_cha_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	const struct cpudb_cha_probe *cha = &probe->cha;
	int index, count = count_boxes(socket, probe);

	if (count < 0)
		return count;

	/* A sum over only some of the boxes would be wrong, so add all of them or none. */
	if (!count || !cpudb_box_msr(cha->boxes, count - 1)) {
		pr_warn_once("cannot tell how many %s boxes socket %u has\n", probe->type->name,
			     socket->package);
		return 0;
	}
	for (index = 0; index < count; index++) {
		struct pcmon_box *box =
			pcmon_box_add(socket, probe->type, index, cpudb_box_msr(cha->boxes, index));

		if (!box)
			return -ENOMEM;
		/* No document promises that a slice without a core has a working box. */
		box->may_be_absent = cha->try_all || (cha->by_cpuid && index >= cores_a_package());
	}
	return 0;
}
