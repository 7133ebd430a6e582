/* SPDX-License-Identifier: GPL-2.0-only */
/* Which socket a PCI bus belongs to. */
#ifndef PCMON_UBOX_H
#define PCMON_UBOX_H

#include <linux/pci.h>

/* From Ice Lake on, each stack has this function on its root bus. */
#define MESH2IIO_DEVICE 0x09a2
#define SAD_CONTROL_CFG 0x3f4

/* From Sapphire Rapids on, this function lists its socket's root buses. */
#define MSM_DEVICE 0x09a6
#define MSM_BUS_IDS 32

/* The function, one on each socket, that holds the socket's node id and the map of all nodes. */
struct pcmon_ubox {
	u16 device;
	u16 node_id; /* config offsets */
	u16 node_map;
	bool leads; /* it is on the first of its socket's buses; if not, */
	u8 buses_after; /* this many come after its own */
};

/* Returns the number of the bus with this id, or a negative error if the socket has none. */
int pcmon_msm_bus(struct pci_dev *msm, unsigned int id);

/* Returns a physical package id, or a negative error. */
int pcmon_package_of(const struct pcmon_ubox *ubox, struct pci_dev *dev);

/* Iterates, like pci_get_device(), over the Intel functions with this id on one package. */
struct pci_dev *pcmon_next_function(const struct pcmon_ubox *ubox, u32 package, u16 device,
				    struct pci_dev *from);
int pcmon_read_function(const struct pcmon_ubox *ubox, u32 package, u16 device, int offset,
			u32 *value);

/* All ones is how a failed read looks. */
static inline int pcmon_read_config(struct pci_dev *dev, int offset, u32 *value)
{
	return pci_read_config_dword(dev, offset, value) || *value == U32_MAX ? -EIO : 0;
}

#endif
