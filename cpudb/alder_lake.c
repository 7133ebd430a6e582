// SPDX-License-Identifier: GPL-2.0-only
/* Alder Lake and Raptor Lake, the desktop and mobile CPUs: memory and power only. */

#include "hw/intel/generations.h"
#include "hw/intel/imc.h"
#include "hw/intel/power.h"

#define MCHBAR 0x48
#define MCHBAR_ENABLED BIT(0)
#define CONTROLLERS 2
#define FIRST_READS 0xd858
#define CONTROLLER_STEP 0x10000

/* The counters run free, so each "event" is just the counter that has it. */
static const struct cpudb_event imc_events[] = {
	{ &pcmon_memory_read, .config = 1, .counters = BIT(0), .scale = 64 },
	{ &pcmon_memory_write, .config = 2, .counters = BIT(1), .scale = 64 },
	{},
};

static const struct cpudb_box_type imc = {
	.name = "imc",
	.scope = PCMON_SCOPE_CHANNEL,
	.access = CPUDB_ACCESS_MMIO,
	.layout = { .counters = 2, .width = 64, .count_step = 0xd8a0 - FIRST_READS },
	.rate_bits = 38,
	.events = imc_events,
};

static int probe_imcs(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	struct pci_dev *host = pci_get_domain_bus_and_slot(0, 0, 0);
	unsigned int i;
	u32 low, high;
	int err = 0;
	bool found;

	found = host && !pcmon_read_config(host, MCHBAR, &low) &&
		!pcmon_read_config(host, MCHBAR + 4, &high) && low & MCHBAR_ENABLED;
	pci_dev_put(host);
	for (i = 0; found && !err && i < CONTROLLERS; i++)
		err = pcmon_imc_add(socket, set->type, i,
				    ((u64)high << 32 | (low & GENMASK(31, 12))) + FIRST_READS +
					    i * CONTROLLER_STEP,
				    false);
	return err;
}

static const struct cpudb_box_probe imcs = { &imc, probe_imcs };

const struct cpudb_model pcmon_adl = {
	"Alder Lake or Raptor Lake",
	{ &imcs, &pcmon_package_energy.set, &pcmon_pp0_energy.set, &pcmon_pp1_energy.set,
	  &pcmon_dram_energy.set, &pcmon_thermal_headroom.set, &pcmon_package_c2.set,
	  &pcmon_package_c3.set, &pcmon_package_c6.set, &pcmon_package_c8.set,
	  &pcmon_package_c10.set },
};
