/* SPDX-License-Identifier: GPL-2.0-only */
/* The settings of a PCI function that sysfs has no file for, from its config space. */
#ifndef PCMCTL_HOST_PCI_CONFIG_H
#define PCMCTL_HOST_PCI_CONFIG_H

#include "util/base.h"

/* What came of reading something from sysfs. A recording stores these numbers. */
enum reading {
	READING_FAILED, /* a file is unreadable or malformed, or was not read */
	READING_ABSENT, /* the function has no such thing */
	READING_DONE,
};

/**
 * struct pci_settings - a function's sizes and its ACS control
 * @sizes: Whether the next four are known. A function that is not PCI Express has none.
 * @payload: Its Max Payload Size in bytes.
 * @max_payload: The largest that it supports.
 * @read_request: Its Max Read Request Size in bytes.
 * @tags: How many reads it may have in flight.
 * @acs: Whether @redirects is known.
 * @redirects: 1 if ACS sends peer traffic at this port up to the CPU, and otherwise 0.
 */
struct pci_settings {
	enum reading sizes;
	uint32_t payload, max_payload, read_request, tags;
	enum reading acs;
	uint32_t redirects;
};

/*
 * Reads the settings of the function that has this @directory in sysfs. That needs CAP_SYS_ADMIN,
 * and wakes the function if it is suspended.
 */
struct pci_settings pci_read_settings(const char *directory);

#endif
