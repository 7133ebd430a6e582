// SPDX-License-Identifier: GPL-2.0-only
/* Says which of PCM's environment variables are not followed. See pcm_environment.h. */
#include <string.h>

#include "pcm_environment.h"
#include "util/message.h"

#define SEE_BOXES "'pcmctl topology' shows the boxes"
#define ALL_BOXES "the boxes are always found in the same way"
#define NO_RDT "the cache occupancy and the bandwidth of RDT are not counted"

/*
 * PCM's other variables change only how it reaches the same counts, as PCM_NO_PERF does, or ask for
 * what these programs do anyway, as PCM_KEEP_NMI_WATCHDOG, PCM_NO_RDT and PCM_QUIET do.
 */
static const struct {
	const char *name, *instead;
	bool is_level; /* any positive number switches it on, and not only 1 */
} variables[] = {
	{ .name = "PCM_NO_MSR", .instead = "'pcmctl compat --backend perf' reads through perf" },
	{ .name = "PCM_USE_RESCTRL", .instead = NO_RDT },
	{ .name = "PCM_ENFORCE_MBM", .instead = NO_RDT },
	{ .name = "PCM_NO_UNCORE_PMU_DISCOVERY", .instead = ALL_BOXES },
	{ .name = "PCM_NO_IMC_DISCOVERY", .instead = ALL_BOXES },
	{ .name = "PCM_NO_UPILL_DISCOVERY", .instead = ALL_BOXES },
	{ .name = "PCM_PRINT_UNCORE_PMU_DISCOVERY", .instead = SEE_BOXES },
	{ .name = "PCM_DEBUG_PMU_DISCOVERY", .instead = SEE_BOXES },
	{ .name = "PCM_PRINT_TOPOLOGY", .instead = "pcm-raw's -edp prints PCM's table of CPUs" },
	{ .name = "PCM_DEBUG_LEVEL",
	  .instead = "there are no debug messages, but 'pcmctl doctor' checks the machine",
	  .is_level = true },
};

void pcm_environment_note(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i].name) ?: "";

		if (variables[i].is_level ? strtol(value, NULL, 10) > 0 : strcmp(value, "1") == 0)
			note("%s is ignored: %s", variables[i].name, variables[i].instead);
	}
}
