// SPDX-License-Identifier: GPL-2.0-only
/* The ways to reach a box's registers. Each fails quietly where the register does not exist. */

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
