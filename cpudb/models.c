// SPDX-License-Identifier: GPL-2.0-only

#include <asm/cpu_device_id.h>

#include "hw/intel/generations.h"

/* By number, since the kernel's names for models have changed. */
#define MODEL(model, generation) X86_MATCH_VENDOR_FAM_MODEL(INTEL, 6, model, &(generation))

static const struct x86_cpu_id models[] = {
	MODEL(0x2d, pcmon_snb),	   MODEL(0x3e, pcmon_ivb),
	MODEL(0x3f, pcmon_hsx),	   MODEL(0x4f, pcmon_bdx),
	MODEL(0x56, pcmon_bdx_de), MODEL(0x55, pcmon_skx),
	MODEL(0x6a, pcmon_icx),	   MODEL(0x6c, pcmon_icx_d),
	MODEL(0x86, pcmon_snr),	   MODEL(0x8f, pcmon_spr),
	MODEL(0xcf, pcmon_emr),	   MODEL(0xad, pcmon_gnr),
	MODEL(0xae, pcmon_gnr_d),  MODEL(0xaf, pcmon_srf),
	MODEL(0x97, pcmon_adl),	   MODEL(0x9a, pcmon_adl),
	MODEL(0xb7, pcmon_adl),	   MODEL(0xba, pcmon_adl),
	MODEL(0xbf, pcmon_adl),	   {},
};

const struct cpudb_model *pcmon_match_cpu(void)
{
	const struct x86_cpu_id *id = x86_match_cpu(models);
	const struct cpudb_model *generation = id ? (const void *)id->driver_data : NULL;

	if (generation && boot_cpu_data.x86_stepping < generation->first_stepping)
		return generation->early;
	return generation;
}
