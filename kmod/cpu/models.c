// SPDX-License-Identifier: GPL-2.0-only

#include <asm/cpu_device_id.h>

#include "generations.h"

/* By number, since the kernel's names for models have changed. */
#define XEON(model, generation) X86_MATCH_VENDOR_FAM_MODEL(INTEL, 6, model, &(generation))

static const struct x86_cpu_id models[] = {
	XEON(0x55, pcmon_skx),
	XEON(0x6a, pcmon_icx),
	{},
};

const struct pcmon_generation *pcmon_match_cpu(void)
{
	const struct x86_cpu_id *id = x86_match_cpu(models);

	return id ? (const struct pcmon_generation *)id->driver_data : NULL;
}
