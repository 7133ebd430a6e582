/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the CPU's own PCI functions, and tells which socket each belongs to. */
#ifndef PCMON_UBOX_H
#define PCMON_UBOX_H

#include <linux/pci.h>

#include "cpudb/box_probe.h"
#include "cpudb/pci.h"

/* Returns the root bus of the stack with this id, or a negative error if the socket lacks it. */
int pcmon_msm_bus(struct pci_dev *msm, unsigned int id);

/* Returns a function's physical package id, or a negative error. @ubox may always be NULL. */
int pcmon_package_of(const struct cpudb_ubox *ubox, struct pci_dev *dev);

/* Iterates, like pci_get_device(), over the Intel functions with this id on one package. */
struct pci_dev *pcmon_next_function(const struct cpudb_ubox *ubox, u32 package, u16 device,
				    struct pci_dev *from);

/* Reads a config register of the package's first function with this id. */
int pcmon_read_function(const struct cpudb_ubox *ubox, u32 package, u16 device, int offset,
			u32 *value);

/* Reads a config register. A value of all ones is an error, since a failed read gives that. */
static inline int pcmon_read_config(struct pci_dev *dev, int offset, u32 *value)
{
	return pci_read_config_dword(dev, offset, value) || *value == U32_MAX ? -EIO : 0;
}

#endif
