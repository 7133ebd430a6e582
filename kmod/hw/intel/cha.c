// SPDX-License-Identifier: GPL-2.0-only
/* What the cache's metrics mean, and how many boxes a socket has. */

#include <linux/bitfield.h>
#include <asm/processor.h>

#include "cha.h"

#define CPUID_CACHES 4
#define CPUID_CACHE_LEVEL GENMASK(7, 5)
#define LAST_CACHE_INDEX 3
#define SETS_A_SLICE 2048

#define REQUESTS(name, group, meaning)                               \
	{                                                            \
		name, group, "requests", meaning, PCMON_SCOPE_SOCKET \
	}
#define OUTCOMES(name, group, meaning)                                                        \
	{                                                                                     \
		[CHA_ALL] = REQUESTS(name, group, meaning),                                   \
		[CHA_HIT] = REQUESTS(name "_hit", group, meaning ", and hits the cache"),     \
		[CHA_MISS] = REQUESTS(name "_miss", group, meaning ", and misses the cache"), \
	}

/* The groups "ddio_read" and "ddio_write" make up the estimates of bytes, at 64 a request. */
const struct cpudb_metric pcmon_cha_metrics[][CHA_OUTCOMES] = {
	[CHA_pcieprd] = OUTCOMES("pcieprd", "ddio_read", "a device reads part of a line, uncached"),
	[CHA_pcierdcur] = OUTCOMES("pcierdcur", "ddio_read", "a device reads a line"),
	[CHA_pciensrd] =
		OUTCOMES("pciensrd", "ddio_read", "a device reads a line without snooping"),
	[CHA_pciewilf] =
		OUTCOMES("pciewilf", "ddio_write", "a device writes a line without allocating it"),
	[CHA_pcieitom] =
		OUTCOMES("pcieitom", "ddio_write", "a device writes a line, allocating it"),
	[CHA_pcienswr] = OUTCOMES("pcienswr", "ddio_write",
				  "a device writes part of a line without snooping"),
	[CHA_pcienswrf] =
		OUTCOMES("pcienswrf", "ddio_write", "a device writes a line without snooping"),
	[CHA_pcirdcur] = OUTCOMES("pcirdcur", "ddio_read", "a device reads a line, or part of one"),
	[CHA_itom] = OUTCOMES("itom", "ddio_write", "a device writes a line"),
	[CHA_itomcachenear] =
		OUTCOMES("itomcachenear", "ddio_write", "a device writes part of a line"),
	[CHA_rfo] = OUTCOMES("rfo", "ddio_write", "a device writes part of a line"),
	[CHA_rfo_unsummed] = OUTCOMES("rfo", "ddio_other", "a device takes ownership of a line"),
	[CHA_crd] = OUTCOMES("crd", "ddio_other", "a device reads a line as code"),
	[CHA_drd] = OUTCOMES("drd", "ddio_other", "a device reads a line as data"),
	[CHA_prd] = OUTCOMES("prd", "ddio_other", "the CPU reads a device"),
	[CHA_ucrdf] = OUTCOMES("ucrdf", "ddio_other", "the CPU reads a device or uncached memory"),
	[CHA_wil] = OUTCOMES("wil", "ddio_other", "the CPU writes a device"),
	[CHA_wcil] = OUTCOMES("wcil", "ddio_other",
			      "the CPU streams part of a line to a device or memory"),
	[CHA_wcilf] =
		OUTCOMES("wcilf", "ddio_other", "the CPU streams a line to a device or memory"),
};

const struct cpudb_constraint pcmon_cha_constraints[] = {
	PCMON_EVENT_CONSTRAINT(CHA_INGRESS_OCCUPANCY, 0x1),
	PCMON_EVENT_CONSTRAINT(CHA_TOR_OCCUPANCY, 0x1),
	{},
};

/* From CPUID, which counts offline cores too. */
static unsigned int cores_a_package(void)
{
	unsigned int eax, threads_a_core, threads_a_package, ecx, edx;

	cpuid_count(CPUID_TOPOLOGY, 0, &eax, &threads_a_core, &ecx, &edx);
	cpuid_count(CPUID_TOPOLOGY, 1, &eax, &threads_a_package, &ecx, &edx);
	return (u16)threads_a_core ? (u16)threads_a_package / (u16)threads_a_core : 0;
}

/* Some parts keep the slices of cores that are fused off, and only the cache's size shows those. */
static unsigned int slices_by_cache_size(void)
{
	unsigned int eax, ebx, last_set, edx;

	cpuid_count(CPUID_CACHES, LAST_CACHE_INDEX, &eax, &ebx, &last_set, &edx);
	return FIELD_GET(CPUID_CACHE_LEVEL, eax) == 3 ? (last_set + 1) / SETS_A_SLICE : 0;
}

static unsigned int count_by_capid(struct pcmon_socket *socket, const struct pcmon_cha_set *cha)
{
	struct pci_dev *dev;
	u32 low, high = 0;
	bool failed;

	dev = pcmon_next_function(cha->ubox, socket->package, cha->capid_device, NULL);
	failed = !dev || pci_read_config_dword(dev, cha->capid_offset, &low) ||
		 pci_read_config_dword(dev, cha->capid_offset + 4, &high) ||
		 (low & high) == U32_MAX;
	pci_dev_put(dev);
	return failed ? 0 : hweight64(((u64)high << 32 | low) & cha->capid_mask);
}

/* Up to the last box that answers, so that a broken one before it is not taken for absent. */
static unsigned int count_by_trying(struct pcmon_socket *socket, const struct pcmon_cha_set *cha)
{
	unsigned int count = cha->boxes->count;
	u64 control;

	while (count &&
	       pcmon_socket_read_msr(socket, pcmon_run_address(cha->boxes, count - 1), &control))
		count--;
	return count;
}

/* The boxes are numbered without gaps, so a list that has one has lost entries. */
static int count_by_discovery(struct pcmon_socket *socket, const struct pcmon_cha_set *cha)
{
	DECLARE_BITMAP(listed, PCMON_MAX_RUN);
	unsigned int count;
	int err;

	err = pcmon_discover_run(socket, cha->ubox, PCMON_UNIT_CHA, cha->set.type, cha->boxes,
				 listed);
	if (err)
		return err;
	count = bitmap_weight(listed, cha->boxes->count);
	return bitmap_full(listed, count) ? count : 0;
}

/* Returns 0 if no source tells, or a negative error. */
static int count_boxes(struct pcmon_socket *socket, const struct pcmon_cha_set *cha)
{
	unsigned int count = 0;
	u64 value;

	if (cha->count_msr && !pcmon_socket_read_msr(socket, cha->count_msr, &value))
		count = value & cha->count_mask;
	if (!count && cha->capid_device)
		count = count_by_capid(socket, cha);
	if (!count && cha->discovered)
		return count_by_discovery(socket, cha);
	if (cha->by_cpuid)
		return max(count ?: slices_by_cache_size(), cores_a_package());
	if (cha->try_all)
		return count_by_trying(socket, cha);
	return min_t(unsigned int, count, INT_MAX);
}

int pcmon_cha_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	const struct pcmon_cha_set *cha = container_of(set, struct pcmon_cha_set, set);
	int index, count = count_boxes(socket, cha);

	if (count < 0)
		return count;

	/* Some of the boxes would give a wrong sum, so count all of them or none. */
	if (!count || !pcmon_run_address(cha->boxes, count - 1)) {
		pr_warn_once("cannot tell how many %s boxes socket %u has\n", set->type->name,
			     socket->package);
		return 0;
	}
	for (index = 0; index < count; index++) {
		struct pcmon_box *box = pcmon_box_add(socket, set->type, index,
						      pcmon_run_address(cha->boxes, index));

		if (!box)
			return -ENOMEM;
		/* No source says that a slice without a core has a box that answers. */
		box->may_be_absent = cha->try_all || (cha->by_cpuid && index >= cores_a_package());
	}
	return 0;
}
