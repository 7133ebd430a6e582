// SPDX-License-Identifier: GPL-2.0-only

#include <asm/cpu_device_id.h>

#include "generations.h"

/* By number, since the kernel's names for models have changed. */
#define XEON(model, generation) X86_MATCH_VENDOR_FAM_MODEL(INTEL, 6, model, &(generation))

static const struct x86_cpu_id models[] = {
	XEON(0x2d, pcmon_snb),	 XEON(0x3e, pcmon_ivb),	   XEON(0x3f, pcmon_hsx),
	XEON(0x4f, pcmon_bdx),	 XEON(0x56, pcmon_bdx_de), XEON(0x55, pcmon_skx),
	XEON(0x6a, pcmon_icx),	 XEON(0x6c, pcmon_icx_d),  XEON(0x86, pcmon_snr),
	XEON(0x8f, pcmon_spr),	 XEON(0xcf, pcmon_emr),	   XEON(0xad, pcmon_gnr),
	XEON(0xae, pcmon_gnr_d), XEON(0xaf, pcmon_srf),	   {},
};

const struct pcmon_generation *pcmon_match_cpu(void)
{
	const struct x86_cpu_id *id = x86_match_cpu(models);

	return id ? (const struct pcmon_generation *)id->driver_data : NULL;
}
