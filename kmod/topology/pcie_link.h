/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the state of PCIe links from config space, in process context. It wakes no device. */
#ifndef PCMON_PCIE_LINK_H
#define PCMON_PCIE_LINK_H

#include <linux/pci.h>

/**
 * struct pcmon_link_mode - how fast a link runs, or can run
 * @speed: MT/s on each lane, or 0 if that is unknown.
 * @width: The number of lanes.
 */
struct pcmon_link_mode {
	u32 speed;
	u32 width;
};

/* Whether the function is directly below a root port or a switch's downstream port. */
bool pcmon_is_lower_end(struct pci_dev *dev);
/* The best mode that this end of a link supports. It is zero if @dev is no end, or is suspended. */
struct pcmon_link_mode pcmon_link_ability(struct pci_dev *dev);

/*
 * Reads the mode in which the link above @dev has trained, with one config read. Returns false if
 * the link is switched off or cannot be read.
 */
bool pcmon_link_trained(struct pci_dev *dev, struct pcmon_link_mode *trained);
/* The Max Payload Size of the link above @dev in bytes, or 0 if it is unknown. */
u32 pcmon_link_payload(struct pci_dev *dev);

#endif
