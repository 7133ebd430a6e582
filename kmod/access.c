// SPDX-License-Identifier: GPL-2.0-only
/* The ways to reach a box's registers. Each fails quietly where the register does not exist. */

#include <linux/io.h>
#include <linux/mm.h>

#include "machine.h"

static int msr_read(const struct pcmon_box *box, u32 offset, unsigned int bytes, u64 *value)
{
	box->socket->sampler.stats.accesses++;
	return rdmsrq_safe(box->address + offset, value) || *value == U64_MAX ? -EIO : 0;
}

static int msr_write(const struct pcmon_box *box, u32 offset, unsigned int bytes, u64 value)
{
	box->socket->sampler.stats.accesses++;
	return wrmsrq_safe(box->address + offset, value) ? -EIO : 0;
}

const struct pcmon_access pcmon_msr_access = {
	.read = msr_read,
	.write = msr_write,
	.most_accesses = PCMON_VISIT_COUNT_READS + PCMON_VISIT_OTHER_ACCESSES,
};

void __iomem *pcmon_map_registers(u64 address, size_t size)
{
	/* A corrupt address must not alias RAM, or make ioremap() warn. */
	if ((address | (address + size)) >> boot_cpu_data.x86_phys_bits ||
	    region_intersects(address, size, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) !=
		    REGION_DISJOINT)
		return IOMEM_ERR_PTR(-EINVAL);
	return ioremap(address, size) ?: IOMEM_ERR_PTR(-ENOMEM);
}
