/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* The way into the database: finds a CPU's tables by the numbers that CPUID gives. */
#ifndef CPUDB_MODELS_H
#define CPUDB_MODELS_H

#include "cpudb.h"

/**
 * struct cpudb_cpuid - the Intel CPUs that one model's tables describe
 * @family: Their family.
 * @number: Their model number.
 * @first_stepping: Their lowest stepping. The entry with the highest one that fits a CPU applies.
 * @model: The tables. NULL ends the list.
 */
struct cpudb_cpuid {
	uint8_t family;
	uint8_t number;
	uint8_t first_stepping;
	const struct cpudb_model *model;
};

extern const struct cpudb_cpuid cpudb_cpuids[];

/* The caller must have checked that the CPU is Intel's. Returns NULL if the CPU is unknown. */
const struct cpudb_model *cpudb_find_model(unsigned int family, unsigned int number,
					   unsigned int stepping);

#endif
