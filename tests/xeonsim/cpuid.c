// SPDX-License-Identifier: GPL-2.0-only
/* QEMU's L3 cache has a fixed size. Up to Broadwell, a real one's size tells how many slices it has. */
#include <linux/bitfield.h>
#include <asm/processor.h>
#ifdef SIM_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#include "cpuid.h"
#include "machine.h"

#ifdef CONFIG_PARAVIRT_XXL

#define CACHE_LEAF 4
#define CACHE_LEVEL GENMASK(7, 5)

static void model_cpuid(unsigned int *eax, unsigned int *ebx, unsigned int *ecx, unsigned int *edx)
{
	unsigned int leaf = *eax;

	native_cpuid(eax, ebx, ecx, edx);
	if (leaf == CACHE_LEAF && FIELD_GET(CACHE_LEVEL, *eax) == 3)
		*ecx = sim_machine.cache_slices * sim_machine.cpu_model->sets_a_slice - 1;
}

void sim_cpuid_intercept(void)
{
	if (sim_machine.cpu_model && sim_machine.cpu_model->sets_a_slice)
		pv_ops.cpu.cpuid = model_cpuid;
}

#else

void sim_cpuid_intercept(void)
{
}

#endif
