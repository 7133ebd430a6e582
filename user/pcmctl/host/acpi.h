/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells from the firmware's ACPI tables that a machine lacks some kind of hardware. */
#ifndef PCMCTL_HOST_ACPI_H
#define PCMCTL_HOST_ACPI_H

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

#define ACPI_TABLES "/sys/firmware/acpi/tables/"
#define ACPI_NVDIMMS ACPI_TABLES "NFIT"
#define ACPI_CXL ACPI_TABLES "CEDT"

/* A container may hide all the tables, so a missing one counts only if the DSDT is visible. */
static inline bool acpi_lacks(const char *table)
{
	return !access(ACPI_TABLES "DSDT", F_OK) && access(table, F_OK) && errno == ENOENT;
}

#endif
